package config

import (
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v4"

	"landbot/internal/protocol/scope"
)

const defaultMaxFileSize = 5 << 20

// usualTestPaths is where projects keep tests, and the files that only tell a runner which to run.
// It holds no dependency manifest: new code could not be built with main's. The endings after
// .test and .spec leave out such files as requirements.test.txt and openapi.spec.yaml.
var usualTestPaths = []string{
	"**/test", "**/tests", "**/testdata", "**/__tests__", "**/__snapshots__", "**/__mocks__",
	"*_test.go", "*_spec.rb", "*.test.sh",
	"*_test.py", "**/test_*.py", "**/tests.py", "**/conftest.py", "*pytest.ini", "*pytest.toml",
	"*.test.*js", "*.test.*ts", "*.test.*sx", "*.spec.*js", "*.spec.*ts", "*.spec.*sx",
	"**/vitest.*.*", "**/jest.*.*", "**/setupTests.*", "**/.mocharc.*",
}

// Tests is the check that an epic has not bent the tests that judge it.
type Tests struct {
	Paths        scope.Set
	RedFirst     bool // unless a rule says otherwise
	ApproveEdits bool // edits: approve
}

// Guards are the checks on the change itself.
type Guards struct {
	Undo        bool
	Files       bool
	MaxFileSize int64 // in bytes; set with Files
}

// switched reads a section that may also be written as true or false.
func (v value) switched() (_ *section, on bool) {
	if v.present() && v.node.Kind == yaml.ScalarNode {
		on, v.node = v.flag(false), nil
		return v.section(), on
	}
	return v.section(), v.written()
}

func readTests(v value) *Tests {
	s, on := v.switched()
	if !on {
		return nil
	}
	defer s.finish()
	tests := &Tests{
		Paths: s.get("paths").paths(), RedFirst: s.get("red_first").flag(false),
		ApproveEdits: s.get("edits").oneOf("free", "approve") == "approve",
	}
	switch paths := s.get("paths"); {
	case !paths.written():
		tests.Paths = scope.MustSet(usualTestPaths...)
	case !paths.present() || paths.node.Kind == yaml.SequenceNode && len(paths.node.Content) == 0:
		paths.fail("is empty; list where the tests are, or leave it out for the usual places")
	}
	return tests
}

// readRuleTests reads how a rule departs from the repository's tests.
func readRuleTests(s *section, tests *Tests, rule *Rule) {
	if tests == nil {
		s.forbid("has no effect, since this entry has no tests; add tests: true beside its gate", "tests", "red_first")
		return
	}
	rule.NoTests = !s.get("tests").flag(true)
	if rule.NoTests {
		s.forbid("has no effect with tests: false", "red_first")
		return
	}
	rule.RedFirst = s.get("red_first").flag(tests.RedFirst)
}

func readGuards(v value) Guards {
	s, on := v.switched()
	defer s.finish()
	all := on && len(s.keys) == 0
	guards := Guards{Undo: s.get("undo").flag(all), Files: s.get("files").flag(all)}
	if !guards.Files {
		s.forbid("needs files: true beside it", "max_file_size")
		return guards
	}
	guards.MaxFileSize = s.get("max_file_size").size(defaultMaxFileSize)
	return guards
}

// size reads a number of bytes.
func (v value) size(fallback int64) int64 {
	text := v.text("")
	if text == "" {
		return fallback
	}
	size, err := humanize.ParseBytes(text)
	// The library drops commas, and would read 1,5MiB as 15MiB.
	if err != nil || size == 0 || size > math.MaxInt64 || strings.Contains(text, ",") {
		v.fail("must be a size above zero, such as 500KiB or 5MiB")
		return fallback
	}
	return int64(size)
}
