package testreport

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

// listing reads "a.Add a.Sub:failed b.Mul:skipped".
func listing(text string) *Report {
	report := &Report{}
	for word := range strings.FieldsSeq(text) {
		id, status, _ := strings.Cut(word, ":")
		group, name, _ := strings.Cut(id, ".")
		report.Tests = append(report.Tests, Test{Group: group, Name: name, Status: cmp.Or(Status(status), Passed)})
	}
	return report
}

func TestLostTestsAreThoseThatPassedAndNoLongerDo(t *testing.T) {
	for name, c := range map[string]struct{ before, after, lost string }{
		"nothing changes":              {"a.Add a.Sub", "a.Add a.Sub", ""},
		"new tests lose nothing":       {"a.Mul", "a.Add a.Mul b.Sub", ""},
		"each way to be lost":          {"a.Add a.Mul a.Sub", "a.Add:failed a.Sub:skipped", "a.Add:failed a.Sub:skipped a.Mul:missing"},
		"what did not pass is not":     {"a.Add:failed a.Sub:skipped", "", ""},
		"a move is none":               {"a.Add b.Sub", "b.Add b.Sub", ""},
		"unless it is skipped there":   {"a.Add", "b.Add:skipped", "b.Add:skipped"},
		"a rename is one":              {"a.Add", "a.Plus", "a.Add:missing"},
		"an old namesake is no move":   {"a.Add b.Add", "b.Add", "a.Add:missing"},
		"a loss hides no later one":    {"a.Add a.Sub", "", "a.Add:missing a.Sub:missing"},
		"one arrival excuses one test": {"a.Add b.Add", "c.Add", "b.Add:missing"},
	} {
		if got := Lost(listing(c.before), listing(c.after)); !slices.Equal(got, listing(c.lost).Tests) {
			t.Errorf("%s: %v, want %s", name, got, c.lost)
		}
	}
	if got := Lost(listing("a.Add"), nil); len(got) != 1 || len(Lost(nil, listing("a.Add"))) != 0 {
		t.Errorf("without a report: %v", got)
	}
}

func TestBrokenAnewLeavesOutWhatWasBroken(t *testing.T) {
	before, after := &Report{Broken: []Breakage{{Group: "a", Output: "x"}}}, &Report{Broken: []Breakage{{Group: "a"}, {Group: "b"}}}
	if got := BrokenAnew(before, after); !slices.Equal(got, []Breakage{{Group: "b"}}) || len(after.Broken) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestATestIsDeclaredWhereItsWholeNameStands(t *testing.T) {
	const source = "func TestAdd(t *testing.T) {}\ndef test_sub():\nit('adds (two) numbers', () => {})"
	for name, want := range map[string]bool{
		"TestAdd": true, "test_sub": true, "math > adds (two) numbers": true,
		"TestAd": false, "sub": false, "TestAddMore": false, "adds (two) numbers > more": false, "": false,
	} {
		if got := (Test{Name: name}).DeclaredIn(source); got != want {
			t.Errorf("%q: %t", name, got)
		}
	}
}

func TestANameMayLeaveOutLeadingFolders(t *testing.T) {
	for name, want := range map[string]bool{
		"example.com/acme/toy.TestAdd": true, "acme/toy.TestAdd": true, "toy.TestAdd": true, "oy.TestAdd": false, "TestAdd": false, "toy.Test": false,
	} {
		if got := Listed([]string{"other", name}, "example.com/acme/toy.TestAdd"); got != want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestWithListsTheTestsOfOneStatus(t *testing.T) {
	if got := listing("a.Add a.Mul:failed a.Sub:skipped").With(Failed); !slices.Equal(got, listing("a.Mul:failed").Tests) {
		t.Errorf("got %v", got)
	}
	if got := (*Report)(nil).With(Passed); got != nil {
		t.Errorf("without a report: %v", got)
	}
}
