package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

// gitFiles decide what a checkout or a merge makes of other files.
var gitFiles = []string{".gitattributes", ".gitignore", ".gitmodules", ".lfsconfig"}

var usualTests = sync.OnceValue(func() scope.Set { return scope.MustSet(usualTestPaths...) })

// IgnoresAny reports whether gate.ignore is in use.
func (r *Repo) IgnoresAny() bool { return r.Gate != nil && !r.Gate.Ignore.Empty() }

// Ignores reports whether no test is taken to read a plain file at this path. Links and submodules
// are never ignored, since they stand for what is elsewhere.
func (r *Repo) Ignores(file string) bool {
	return r.IgnoresAny() && (r.Gate.listsIgnored(file) || r.Evidence.holds(file)) && !r.neverIgnores(file)
}

// IgnoreTerms spells out all that Ignores depends on, but for the paths of regenerate.
func (r *Repo) IgnoreTerms() string {
	return fmt.Sprintf("%q %q %q %q %q", sorted(r.Gate.Ignore.Patterns()), sorted(r.Fence.Patterns()), sorted(r.testPaths().Patterns()),
		r.Evidence.HandoffDir, r.Evidence.RunsDir)
}

// listsIgnored takes *.md to mean files. Otherwise a folder named x.md would hide any code.
func (g *Gate) listsIgnored(file string) bool {
	return g.Ignore.Match(file) && !slices.ContainsFunc(g.Ignore.Patterns(), func(pattern string) bool {
		ending := path.Ext(pattern)
		return ending != "" && ending != path.Base(pattern) && strings.Contains(file, ending+"/")
	})
}

func (e Evidence) holds(file string) bool {
	name, isJSON := strings.CutSuffix(path.Base(file), ".json")
	if !isJSON {
		return false
	}
	_, isEpic := protocol.ParseEpicID(name)
	return path.Dir(file) == e.RunsDir || path.Dir(file) == e.HandoffDir && isEpic
}

func (r *Repo) neverIgnores(file string) bool {
	return r.Fence.Match(file) || r.testPaths().Match(file) || slices.Contains(gitFiles, strings.ToLower(path.Base(file))) ||
		slices.ContainsFunc(r.Regenerate, func(step Regenerate) bool { return step.Paths.Match(file) })
}

// testPaths falls back on the usual places, since tests are read also where nothing checks them.
func (r *Repo) testPaths() scope.Set {
	if r.Tests == nil {
		return usualTests()
	}
	return r.Tests.Paths
}

var (
	ciFiles     = []string{".gitlab-ci.yml", ".drone.yml", ".woodpecker.yml", ".woodpecker/ci.yml", ".circleci/config.yml", "Jenkinsfile"}
	sourceFiles = []string{"src/main.go", "src/main.py", "src/main.js", "src/main.ts", "src/main.rs", "src/main.rb", "src/main.c", "src/Main.java"}
)

func (r *Repo) ignoreWarnings() []string {
	if !r.IgnoresAny() {
		return nil
	}
	if r.Gate.Ignore.Match("any/file") {
		return []string{"gate.ignore takes in every file, so nearly every epic lands untested; list only what no test reads, such as docs/"}
	}
	var warnings []string
	read := slices.Concat(scriptsOf(r.Gate.Setup), scriptsOf(r.Gate.Command), manifests, ciFiles, sourceFiles)
	if at := slices.IndexFunc(read, r.Ignores); at >= 0 {
		warnings = append(warnings, fmt.Sprintf("gate.ignore takes in files such as %s, which a build or a test reads, so a change to them lands untested", read[at]))
	}
	kept := slices.Concat(r.Fence.Patterns(), r.testPaths().Patterns())
	for _, pattern := range r.Gate.Ignore.Patterns() {
		if slices.ContainsFunc(kept, func(outer string) bool { return scope.Covers(outer, pattern) }) {
			warnings = append(warnings, fmt.Sprintf("%s under gate.ignore has no effect, since fenced paths and test paths are never ignored", pattern))
		}
	}
	if r.Evidence.Required && (r.neverIgnores(r.Evidence.HandoffDir+"/a-1.json") || r.neverIgnores(r.Evidence.RunsDir+"/a.json")) {
		warnings = append(warnings, "handoff or run files are fenced, generated or among the test paths, so gate.ignore spares no epic that has them its run")
	}
	return warnings
}
