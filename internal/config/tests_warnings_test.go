package config

import (
	"slices"
	"strings"
	"testing"
)

func TestWarningsAboutTestsAndGuards(t *testing.T) {
	const on, strict = "gate: {checks: ci}; tests: true; ", "gate: {checks: ci}; tests: {red_first: true}; "
	running := func(command string) string { return "tests: true; gate: {reports: r, command: '" + command + "'}; " }
	for keys, want := range map[string]string{ // an empty want is no warning
		"":                   "",
		"gate: {checks: ci}": "a gate without tests",
		on:                   "",

		"tests: true; gate: {checks: ci, when: stale}":                      "when: stale trusts a run file, which anyone can invent",
		"tests: true; gate: {checks: ci, when: stale}; required_checks: ci": "",
		"tests: true; gate: {command: go test}":                             "without gate.reports",

		running("sh ./ci/check.sh"):                "the gate runs ci/check.sh",
		running("sh ./ci/check.sh") + "fence: ci/": "",
		running("tests/run.sh"):                    "",
		running("/opt/run.sh *.sh"):                "",
		running("make && make test"):               "the gate runs Makefile",
		running("cd web && make test"):             "",
		running("npm ci&&npm test"):                "the gate runs package.json",
		running("npm ci && npx vitest run"):        "",

		"gate: {checks: ci}; tests: {paths: '**'}":       "takes in every file",
		"gate: {checks: ci}; tests: {paths: ['*.json']}": "takes in package.json",

		on + "rules: [{user: bob, paths: a, tests: false}, {paths: a}]":                    "",
		on + "rules: [{user: bob, epic: 'doc-*', paths: a, tests: false}]":                 "rules[0] has tests: false, which a worker can get",
		on + "rules: [{user: bob, paths: a}, {paths: a, tests: false}]":                    "rules[1] has tests: false and no user",
		on + "rules: [{profile: docs, paths: a, red_first: false}]":                        "",
		strict + "rules: [{profile: docs, paths: a, red_first: false}]":                    "rules[0] has red_first: false, which a worker can get",
		strict + "rules: [{epic: 'a-*', paths: a}, {user: bob, paths: a, red_first: no}]":  "",
		on + "rules: [{epic: 'fix-*', paths: a, red_first: true}, {paths: a}]":             "rules[0] has red_first, which a worker can avoid",
		on + "rules: [{epic: 'fix-*', paths: a, red_first: true}, {user: dave, paths: a}]": "",
		on + "rules: [{user: bob, paths: a, red_first: true}, {paths: a}]":                 "",

		"guards: {files: true, max_file_size: 5}":    "is 5 bytes",
		"guards: {files: true, max_file_size: 1KiB}": "",
	} {
		entry := hosted + "    " + strings.ReplaceAll(keys, "; ", "\n    ")
		got := slices.DeleteFunc(mustParse(t, entry).Warnings(), func(warning string) bool {
			return strings.Contains(warning, "there are no ") || strings.Contains(warning, "binds nobody")
		})
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%q warns %q, want %q", keys, got, want)
		}
	}
}
