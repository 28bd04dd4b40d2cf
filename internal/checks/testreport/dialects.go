package testreport

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"landbot/internal/lazy"
)

// JUnit XML has no standard, and a runner's own name in it can be configured away. So the dialects
// are told apart by the shape of their names.
var (
	goSubtest      = lazy.Regexp(`^((?:Test|Fuzz|Benchmark)[\pL\pN_]*)/`)
	withParameters = lazy.Regexp(`^([\pL\pN_]+)\[`)
	scriptEndings  = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"}
)

// junitCase is a testcase element, which is not always a test.
type junitCase struct {
	class, name     string
	status          Status
	message, output string
}

// junitSuite turns the cases of one suite into tests and breakages.
type junitSuite struct {
	name  string
	tally *tally
	// testMain is gotestsum's case for a package that failed outside its tests.
	testMain *junitCase
	failed   *part // the last test that did
}

func (s *junitSuite) add(c junitCase) error {
	result := part{group: cmp.Or(c.class, s.name), name: c.name, status: c.status, output: c.output}
	switch {
	case c.name == "" && c.status == Failed:
		return s.tally.addBreakage(result.group, c.output)
	case c.name == "", c.message == "collection skipped": // pytest was interrupted, or skipped a whole module
		return nil
	case s.isScript():
		// Here a name is free text, and so is never taken apart. Vitest gives a file's own failure the file's name.
		if c.status == Failed && strings.HasSuffix("/"+s.name, "/"+c.name) {
			return s.tally.addBreakage(result.group, c.output)
		}
	case c.message == "collection failure", c.class == "pytest" && c.message == "internal error":
		return s.tally.addBreakage(Test{Group: c.class, Name: c.name}.ID(), c.output)
	case c.name == "TestMain" && c.status == Failed:
		s.testMain = &c
		return nil
	default:
		result.name, result.subtest = parentOf(c.name)
	}
	if c.status == Failed {
		s.failed = &result
	}
	return s.tally.add(result)
}

// isScript reports whether the suite is a file of JavaScript or its kin, as each of vitest's is.
func (s *junitSuite) isScript() bool { return slices.Contains(scriptEndings, path.Ext(s.name)) }

func parentOf(name string) (parent string, subtest bool) {
	if match := goSubtest().FindStringSubmatch(name); match != nil {
		return match[1], true
	}
	if match := withParameters().FindStringSubmatch(name); match != nil && strings.HasSuffix(name, "]") {
		return match[1], false
	}
	return name, false
}

// end settles TestMain. After a time-out it stands beside the test that hung, and holds that test's panic.
func (s *junitSuite) end() error {
	switch {
	case s.testMain == nil:
		return nil
	case s.failed == nil:
		return s.tally.addBreakage(s.name, s.testMain.output)
	}
	s.failed.output = s.testMain.output
	return s.tally.add(*s.failed)
}
