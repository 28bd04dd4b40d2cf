package checks

import (
	"fmt"
	"slices"
	"testing"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

func TestChangesAreSortedIntoTestsGrantedTestsAndCode(t *testing.T) {
	f := passing()
	changes(&f, edited("src/count"), deleted("tests/a"), edited("tests/b"), added(handoffFile), added(runFile), edited("handoff/wc-4.json"))
	sorted := SortChanges(f, TestPolicy{Paths: scope.MustSet("tests/", "runs/"), Granted: []string{"tests/b", "src/count"}})
	for name, c := range map[string]struct{ got, want []object.Change }{
		"tests":   {sorted.Tests, []object.Change{deleted("tests/a")}},
		"granted": {sorted.Granted, []object.Change{edited("tests/b")}},
		"code":    {sorted.Code, []object.Change{edited("src/count"), edited("handoff/wc-4.json")}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: %v, want %v", name, c.got, c.want)
		}
	}
}

func TestOnlyPlainIgnoredFilesAreNoCode(t *testing.T) {
	policy := TestPolicy{Ignores: scope.MustSet("docs/").Match}
	for change, code := range map[object.Change]int{
		{Path: "docs/a", OldMode: object.ModeAbsent, NewMode: object.ModeFile}:       0,
		{Path: "docs/a", OldMode: object.ModeExecutable, NewMode: object.ModeAbsent}: 0,
		{Path: "docs/a", OldMode: object.ModeFile, NewMode: object.ModeLink}:         1,
		{Path: "docs/a", OldMode: object.ModeSubmodule, NewMode: object.ModeFile}:    1,
		{Path: "src/a", OldMode: object.ModeFile, NewMode: object.ModeFile}:          1,
	} {
		if got := SortChanges(Facts{Merge: MergeFacts{Changes: []object.Change{change}}}, policy); len(got.Code) != code {
			t.Errorf("%v: got %+v", change, got)
		}
	}
}

func TestWhichEditsOfTestsWait(t *testing.T) {
	const file = "tests/add.sh"
	policies := []TestPolicy{{}, {Reports: true}, {ApproveEdits: true}, {ApproveEdits: true, Reports: true}}
	for name, c := range map[string]struct {
		edit   TestEdit
		waits  [4]bool // under each policy
		edited int
	}{
		"lines are added":      {TestEdit{file, file, false}, [4]bool{}, 0},
		"it only moves":        {TestEdit{file, "tests/math/sum.sh", false}, [4]bool{}, 0},
		"a line changes":       {TestEdit{file, file, true}, [4]bool{false, false, true, true}, 1},
		"it is deleted":        {TestEdit{file, "", true}, [4]bool{true, false, true, true}, 1},
		"it is switched off":   {TestEdit{file, file + ".off", false}, [4]bool{true, false, true, true}, 1},
		"it moves and shrinks": {TestEdit{file, "tests/sum.sh", true}, [4]bool{false, false, true, true}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			for i, policy := range policies {
				var want findings
				if c.waits[i] {
					want = findings{waits(Tests, file, "EPIC wc-3 APPROVE "+string(readySHA))}
				}
				want.match(t, BentTests(passing(), policy, []TestEdit{c.edit}, Doubts{}))
			}
			if got := Edited([]TestEdit{c.edit}); got != c.edited {
				t.Errorf("it counts as %d edited", got)
			}
		})
	}
}

func TestDoubtsBecomeFindingsThatWait(t *testing.T) {
	failed := &GateRun{What: "The check ci/test failed", URL: "https://ci.example/1", Output: "want 5"}
	gone := []testreport.Test{{Group: "toy", Name: "TestAdd", Status: testreport.Missing}, {Group: "toy", Name: "TestSub", Status: testreport.Skipped}}
	var many []testreport.Test
	for i := range 150 {
		many = append(many, testreport.Test{Name: fmt.Sprint("T", i), Status: testreport.Missing})
	}
	for name, c := range map[string]struct {
		doubts Doubts
		want   findings
	}{
		"main's tests fail": {Doubts{Old: failed}, findings{waits(Tests, "", "as main has them", "ci/test failed", "APPROVE")}},
		"there is no report": {
			Doubts{Unreported: &GateRun{What: "The gate's command left no report"}}, findings{waits(Tests, "", "left no report", "No approval")},
		},
		"tests are lost": {
			Doubts{Lost: LostTests(gone), LostCount: 2}, findings{waits(Tests, "", "did not run", "toy.TestAdd"), waits(Tests, "", "skipped", "toy.TestSub")},
		},
		"very many are": {Doubts{Lost: LostTests(many), LostCount: 150}, findings{waits(Tests, "", "T11,", "150 tests")}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.match(t, BentTests(passing(), TestPolicy{}, nil, c.doubts))
			if !c.doubts.Any() {
				t.Error("it counts as no doubt")
			}
		})
	}
	f := passing()
	f.Policy.SignedApprovals = true
	got := BentTests(f, TestPolicy{}, nil, Doubts{Old: failed})
	findings{waits(Tests, "", "landbot approve --tests --key")}.match(t, got)
	if got[0].URL != failed.URL || got[0].Output != failed.Output {
		t.Errorf("the run is not quoted: %+v", got[0])
	}
}

func TestRedFirstSaysWhetherATestIsMissingOrWeak(t *testing.T) {
	policy, code := TestPolicy{Paths: scope.MustSet("tests/")}, []object.Change{edited("src/count")}
	findings{refuses(Tests, "", "no test", "tests/")}.match(t, []Finding{ProvesNothing("main", policy, SortedChanges{Code: code})})
	for _, sorted := range []SortedChanges{{Code: code, Tests: code}, {Code: code, Granted: code}} {
		findings{refuses(Tests, "", "do not fail on main")}.match(t, []Finding{ProvesNothing("main", policy, sorted)})
	}
}
