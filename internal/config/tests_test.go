package config

import (
	"fmt"
	"strings"
	"testing"
)

const gated = plain + "    gate: {command: go test -json ./... > r.json, reports: r.json}\n"

func TestEachMistakeInTestsOrGuardsGetsOneError(t *testing.T) {
	for text, want := range map[string]string{
		plain + "    tests: true":  "3: repos[0].tests: needs a gate",
		gated + "    tests: maybe": "4: repos[0].tests: must be true or false",
		gated + "    tests: [a/]":  "4: repos[0].tests: must hold keys",

		gated + "    tests: {path: a}":                                           "4: repos[0].tests.path: unknown key; the nearest valid key is paths",
		gated + "    tests: {paths: []}":                                         "4: repos[0].tests.paths: is empty",
		gated + "    tests: {paths: }":                                           "4: repos[0].tests.paths: is empty",
		gated + "    tests: {paths: [../a]}":                                     "4: repos[0].tests.paths[0]: pattern",
		gated + "    tests: {edits: never}":                                      "4: repos[0].tests.edits: must be free or approve",
		gated + "    tests: {red_first: 1}":                                      "4: repos[0].tests.red_first: must be true or false",
		gated + "    rules: {paths: a, tests: false}":                            "4: repos[0].rules.tests: has no effect, since this entry has no tests",
		gated + "    rules: {paths: a, red_first: true}":                         "4: repos[0].rules.red_first: has no effect, since",
		gated + "    tests:\n    rules: {paths: a, tests: no, red_first: yes}":   "5: repos[0].rules.red_first: has no effect with tests: false",
		plain + "    regenerate: {paths: a, command: b}\n    gate:\n    tests:":  "5: repos[0].tests: needs a gate",
		hosted + "    gate: {checks: ci, reports: r.xml}":                        "6: repos[0].gate.reports: needs command",
		plain + "    gate: {command: a, reports: [../r.xml, r.xml]}":             "3: repos[0].gate.reports[0]: pattern",
		plain + "    gate: {command: a, quarantine: toy.TestA}":                  "3: repos[0].gate.quarantine: needs reports",
		plain + "    gate: {command: a, reports: r, quarantine: [toy.TestA,'']}": "3: repos[0].gate.quarantine[1]: is empty",

		plain + "    guards: all":                                   "3: repos[0].guards: must be true or false",
		plain + "    guards: [undo]":                                "3: repos[0].guards: must hold keys",
		plain + "    guards: {file: true}":                          "3: repos[0].guards.file: unknown key; the nearest valid key is files",
		plain + "    guards: {max_file_size: 1MiB}":                 "3: repos[0].guards.max_file_size: needs files: true",
		plain + "    guards: {files: true, max_file_size: 0}":       "3: repos[0].guards.max_file_size: must be a size",
		plain + "    guards: {files: true, max_file_size: -1MiB}":   "3: repos[0].guards.max_file_size: must be a size",
		plain + "    guards: {files: true, max_file_size: big}":     "3: repos[0].guards.max_file_size: must be a size",
		plain + "    guards: {files: true, max_file_size: '1,5MB'}": "3: repos[0].guards.max_file_size: must be a size",
		plain + "    guards: {files: true, max_file_size: 9EiB}":    "3: repos[0].guards.max_file_size: must be a size",
	} {
		_, err := parse(text)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "c.yaml:"+want) || strings.Contains(got, "\n") {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestGuardsAreOnAsWritten(t *testing.T) {
	both := Guards{Undo: true, Files: true, MaxFileSize: 5 << 20}
	for written, want := range map[string]Guards{
		"true": both, "On": both, "{}": both, "": both, "false": {}, "{undo: true}": {Undo: true},
		"{files: true, max_file_size: 1.5 mib}": {Files: true, MaxFileSize: 3 << 19},
		"{files: true, max_file_size: 2000}":    {Files: true, MaxFileSize: 2000},
	} {
		if got := mustParse(t, plain+"    guards: "+written).Repos[0].Guards; got != want {
			t.Errorf("guards: %s gave %+v", written, got)
		}
	}
}

func TestARuleTakesRedFirstFromItsEntry(t *testing.T) {
	repo := mustParse(t, gated+"    tests: {red_first: true, edits: Approve}\n"+
		"    rules: [{paths: a}, {paths: a, red_first: false}, {paths: a, tests: false}]").Repos[0]
	var got [3][2]bool
	for i, rule := range repo.Rules {
		got[i] = [2]bool{rule.RedFirst, rule.NoTests}
	}
	if got != [3][2]bool{{true, false}, {false, false}, {false, true}} || !repo.Tests.ApproveEdits {
		t.Errorf("got %v under %+v", got, repo.Tests)
	}
	flagged, err := repo.WithFlags([]string{"src/"}, nil)
	if err != nil || !flagged.Rules[0].RedFirst {
		t.Errorf("--scope drops red_first: %+v, %v", flagged, err)
	}
}

func TestTheUsualTestPaths(t *testing.T) {
	paths := mustParse(t, gated+"    tests: true").Repos[0].Tests.Paths
	const tests = `add_test.go internal/a/export_test.go internal/a/testdata/fuzz/FuzzA/1 test/e2e/helper.go
		tests/test_a.py tests/data/a.json src/pkg/tests/__init__.py test_a.py pkg/a_test.py app/tests.py conftest.py src/conftest.py
		pytest.ini .pytest.ini pytest.toml
		a.test.js src/a.test.ts src/A.test.tsx src/A.spec.jsx src/a.spec.mts lib/a.test.cjs src/__tests__/a.js src/__mocks__/fs.js
		src/__snapshots__/a.test.ts.snap vitest.config.mts packages/a/vitest.config.ts vitest.workspace.json vitest.setup.ts
		jest.config.js jest.setup.js src/setupTests.ts .mocharc.yml
		spec/a_spec.rb src/test/java/ATest.java`
	const others = `go.mod go.sum go.work pyproject.toml setup.py setup.cfg uv.lock poetry.lock requirements.txt requirements-test.txt
		requirements.test.txt test-requirements.txt test_requirements.txt package.json package-lock.json pnpm-lock.yaml yarn.lock
		Cargo.toml Gemfile pom.xml
		add.go latest.go testing.go internal/testutil/a.go contest/a.py src/latest_a.py src/jest.ts src/attest.js vite.config.ts
		openapi.spec.yaml app.spec docs/testing.md README.md Makefile`
	for list, want := range map[string]bool{tests: true, others: false} {
		for path := range strings.FieldsSeq(list) {
			if paths.Match(path) != want {
				t.Errorf("%s: a test path is %t", path, !want)
			}
		}
	}
}

func TestEachNewKeyChangesTheDigestOnlyWhenItIsOn(t *testing.T) {
	digest := func(text string) string { return mustParse(t, text).Repos[0].Digest }
	if digest(gated+"    tests: false\n    guards: false") != digest(gated) {
		t.Error("keys that are off change the digest")
	}
	quarantined := func(tests string) string { return strings.Replace(gated, "}", ", quarantine: "+tests+"}", 1) }
	if digest(quarantined("[a, b]")) != digest(quarantined("[b, a]")) {
		t.Error("the order of quarantine changes the digest")
	}
	seen := map[string]string{}
	for _, text := range []string{
		gated, strings.Replace(gated, ", reports: r.json", "", 1), quarantined("a"),
		gated + "    guards: true", gated + "    guards: {files: true}", gated + "    guards: {files: true, max_file_size: 1MB}",
		gated + "    tests:", gated + "    tests: {paths: a}", gated + "    tests: {red_first: true}", gated + "    tests: {edits: approve}",
		gated + "    tests:\n    rules: {paths: a}", gated + "    tests:\n    rules: {paths: a, tests: false}",
		gated + "    tests:\n    rules: {paths: a, red_first: true}",
	} {
		if twin := seen[digest(text)]; twin != "" {
			t.Errorf("%q shares its digest with %q", text, twin)
		}
		seen[digest(text)] = text
	}
}
