# Go builds this many packages, and runs this many test binaries, at once. Several suites start a
# Gitea, a PostgreSQL or a browser, so more than one for each core only slows them all.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN | awk '{print ($$1 > 4 ? 4 : $$1)}')
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

WITH_TEST_TOOLS = scripts/with-tools gitea helm bwrap --

.PHONY: build test lint lint-chart bench soak ghes dist clean

build:
	scripts/build '$(VERSION)' bin

test:
	$(WITH_TEST_TOOLS) go test -p $(JOBS) -timeout 15m ./...

lint:
	go build ./...
	go vet -tags bench,soak ./...
	scripts/with-tools golangci-lint -- golangci-lint run --allow-serial-runners --build-tags bench,soak ./...

lint-chart:
	scripts/with-tools helm -- helm lint --strict charts/landbot

bench:
	$(WITH_TEST_TOOLS) go test -tags bench -run '^$$' -bench . -benchtime 1x -p 1 -timeout 60m ./...

soak:
	$(WITH_TEST_TOOLS) go test -tags soak -run Soak -timeout 90m -v ./test/faults

ghes:
	packaging/ghes/build.sh dist

dist:
	scripts/dist '$(VERSION)' dist $(PLATFORMS)

clean:
	rm -rf bin dist
