# Go builds this many packages, and runs this many test binaries, at once. Several suites start a
# Gitea, a PostgreSQL or a browser, so more than one for each core only slows them all.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN | awk '{print ($$1 > 4 ? 4 : $$1)}')
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The packages that decide. Each folder includes those under it.
MUTATED ?= ./internal/checks ./internal/life ./internal/queue ./internal/land/terms ./internal/land/gate/gatestate ./internal/land/merging/resolve
# The packages whose own tests run goroutines against each other.
RACED = $(addprefix landbot/internal/,bot/loop store store/replica server/notify forge/github land/secrets land/gate land/sandbox)
# Stories that run the whole service in the test's process, here only on the GitHub fake.
RACED_STORIES = WholeLifeOfAnEpic|TwoGreenEpicsThatClash|LandingThatBreaksMain|EachBranchHasItsOwnLander|LateDoubledAndReordered
TESTED ?= ./...
# The versions of git that landbot is held to, without the machine's own, which the whole suite uses.
GITS ?= $(filter-out $(shell git --version | grep -o '2\.[0-9]*' | head -1),2.39 2.43 newest)
GIT_FACING = $(addprefix ./internal/,git/... land land/guard land/ledger land/merging land/secrets record/audit record/hook bot/collisions)

WITH_TEST_TOOLS = scripts/with-tools gitea helm bwrap actionlint --
# lint runs go vet. Most tests keep little in memory, where the default GOGC collects all the time.
TEST = GOGC=400 $(WITH_TEST_TOOLS) scripts/test -vet=off -p $(JOBS) -timeout 15m

.PHONY: build test race gits ci mutate lint lint-chart bench soak ghes dist clean

build:
	scripts/build '$(VERSION)' bin

test:
	$(TEST) $(TESTED)

race:
	$(TEST) -race $(RACED)
	$(TEST) -race -run '$(RACED_STORIES)' -skip /gitea ./test/stories

gits:
	for version in $(GITS); do scripts/with-git $$version env $(TEST) $(GIT_FACING) || exit; done

# What has run under the race detector does not run again without it. Those packages mostly wait,
# so they run beside the rest.
ci: lint lint-chart
	$(WITH_TEST_TOOLS) scripts/with-programs $(MAKE) -j2 test race gits TESTED='$(filter-out $(RACED),$(shell go list ./...))'

mutate:
	scripts/with-tools gremlins -- scripts/mutate 90 $(MUTATED)

# golangci-lint caches findings by content, with their paths. Those of a checkout that has since been
# deleted lose their nolint comments and fail the run, so each checkout has a cache of its own.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	go build ./...
	go vet -tags bench,soak ./...
	scripts/with-tools golangci-lint -- golangci-lint run --allow-serial-runners --build-tags bench,soak ./...

lint-chart:
	scripts/with-tools helm -- helm lint --strict charts/landbot

# Those that time nothing run first, in two lanes: one mostly waits, and the other computes. The
# timed ones then have the machine to themselves.
BENCH_WAITING = Counts|Day|Collisions$$
BENCH_COMPUTING = Corpus|GuardsFalseAlarms|WaitAgainstBaselines|IdlePolls
BENCH = go test -tags bench -vet=off -run '^$$' -benchtime 1x -p 1 -timeout 30m -v
# Only the packages that have benchmarks, since each of the others would cost a link.
benched = $(sort $(dir $(shell grep -rlE --include='*_test.go' --exclude-dir=testdata '^func Benchmark($1)' ./internal ./test)))

.PHONY: bench-waiting bench-computing bench-timed

bench:
	scripts/build devel bin/bench
	LANDBOT_TEST_PROGRAMS='$(CURDIR)/bin/bench' $(WITH_TEST_TOOLS) scripts/with-tools pytest node vitest -- sh -c \
		'$(MAKE) -k -j2 -O bench-waiting bench-computing; counted=$$?; $(MAKE) bench-timed && exit $$counted'

bench-waiting:
	$(BENCH) -bench '$(BENCH_WAITING)' ./test/bench

bench-computing:
	$(BENCH) -bench '$(BENCH_COMPUTING)' $(call benched,$(BENCH_COMPUTING))

bench-timed:
	$(BENCH) -bench . -skip '$(BENCH_WAITING)|$(BENCH_COMPUTING)' $(call benched,)

soak:
	$(WITH_TEST_TOOLS) go test -tags soak -run Soak -timeout 90m -v ./test/faults

ghes:
	packaging/ghes/build.sh dist

dist:
	scripts/dist '$(VERSION)' dist $(PLATFORMS)

clean:
	rm -rf bin dist
