package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// leastFileSize is the lowest max_file_size that is likely to be meant.
const leastFileSize = 1 << 10

var manifests = []string{"go.mod", "package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "Gemfile", "pom.xml"}

func (r *Repo) gateWarnings() []string {
	if r.Gate == nil {
		return nil
	}
	var warnings []string
	if r.Tests == nil {
		warnings = append(warnings, "has a gate without tests, so an epic can pass it by deleting or weakening a test; add tests: true")
	}
	// Required checks must be green in any case, so with them the run file decides nothing.
	if r.Gate.WhenStale && len(r.RequiredChecks) == 0 {
		warnings = append(warnings, "when: stale trusts a run file, which anyone can invent, so untested work can skip the gate; "+
			"leave it out, or set required_checks")
	}
	return warnings
}

func (r *Repo) testsWarnings() []string {
	if r.Tests == nil {
		return nil
	}
	var warnings []string
	if r.Gate.Command != "" && r.Gate.Reports.Empty() {
		warnings = append(warnings, "without gate.reports, tests sees a deleted test file, but not a test that is skipped or removed from one")
	}
	for _, script := range sorted(append(scriptsOf(r.Gate.Setup), scriptsOf(r.Gate.Command)...)) {
		if !r.Fence.Match(script) && !r.Tests.Paths.Match(script) {
			warnings = append(warnings, fmt.Sprintf("the gate runs %s, which an epic can rewrite so that it runs no test; list it under fence", script))
		}
	}
	if r.Tests.Paths.Match("any/file") {
		return append(warnings, "tests.paths takes in every file, so the branch's tests never meet the new code; list only the tests")
	}
	for _, manifest := range manifests {
		if r.Tests.Paths.Match(manifest) {
			warnings = append(warnings, fmt.Sprintf("tests.paths takes in %s, so an epic that adds a dependency is tested without it, and waits", manifest))
		}
	}
	return warnings
}

// scriptsOf lists the repository's files that a command plainly runs. It is no shell: it lists
// none for a command that changes folder, or may name another makefile.
func scriptsOf(command string) []string {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
	var scripts []string
	for i, word := range words {
		next := words[min(i+1, len(words)-1)]
		switch {
		case word == "cd" || word == "-C" || word == "-f":
			return nil
		case word == "make":
			scripts = append(scripts, "Makefile")
		case slices.Contains([]string{"npm", "pnpm", "yarn"}, word) && (next == "test" || next == "run"):
			scripts = append(scripts, "package.json")
		case strings.HasSuffix(word, ".sh") && !path.IsAbs(word) && !strings.ContainsAny(word, "*$=~"):
			scripts = append(scripts, path.Clean(word))
		}
	}
	return sorted(scripts)
}

// waiverWarnings finds the rules by which a worker can choose to have less asked of it.
func (r *Repo) waiverWarnings() []string {
	if r.Tests == nil {
		return nil
	}
	var warnings []string
	for i, rule := range r.Rules {
		waiver := ""
		switch {
		case rule.NoTests:
			waiver = "tests: false"
		case r.Tests.RedFirst && !rule.RedFirst:
			waiver = "red_first: false"
		}
		later := slices.IndexFunc(r.Rules[i+1:], func(other Rule) bool {
			return !other.RedFirst && (other.User == "" || strings.EqualFold(other.User, rule.User))
		})
		switch claimed := rule.Epic+rule.Profile != ""; {
		case waiver != "" && claimed:
			warnings = append(warnings, fmt.Sprintf("rules[%d] has %s, which a worker can get by choosing its epic or profile; waive by user alone", i, waiver))
		case waiver != "" && rule.User == "":
			warnings = append(warnings, fmt.Sprintf("rules[%d] has %s and no user, so that holds for every worker that no earlier rule matches", i, waiver))
		case rule.RedFirst && !r.Tests.RedFirst && claimed && later >= 0:
			warnings = append(warnings, fmt.Sprintf("rules[%d] has red_first, which a worker can avoid by choosing an epic or profile "+
				"that falls to rules[%d]", i, i+1+later))
		}
	}
	return warnings
}

func (r *Repo) guardWarnings() []string {
	if r.Guards.Files && r.Guards.MaxFileSize < leastFileSize {
		return []string{fmt.Sprintf("guards.max_file_size is %d bytes, which refuses nearly every file; give a unit, as in 5MiB", r.Guards.MaxFileSize)}
	}
	return nil
}
