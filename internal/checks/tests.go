package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

// Question is what a proof asks with a tree that is not to land.
type Question string

// The questions. They are stored and published, so their values never change.
const (
	AskOld Question = "old" // do main's tests pass on the new code?
	AskRed Question = "red" // do the new tests fail without it?
)

// TestPolicy is what the tests check asks of one READY.
type TestPolicy struct {
	Paths        scope.Set
	Granted      []string // the paths that grants name in full
	RedFirst     bool
	ApproveEdits bool
	Reports      bool // runs say how each test ended
	// Ignores, if set, says which plain files no test reads.
	Ignores func(path string) bool
}

func (p TestPolicy) ignores(change object.Change) bool {
	plain := (change.Added() || change.OldMode.IsRegular()) && (change.Deleted() || change.NewMode.IsRegular())
	return p.Ignores != nil && plain && p.Ignores(change.Path)
}

// SortedChanges is a merge's changes as the tests check sees them. Evidence and ignored files
// are in none of the lists.
type SortedChanges struct {
	Tests   []object.Change // to test paths, but for the granted ones
	Granted []object.Change
	Code    []object.Change
}

// SortChanges tells a merge's changes to tests from those to code.
func SortChanges(f Facts, policy TestPolicy) SortedChanges {
	var sorted SortedChanges
	for _, change := range f.Merge.Changes {
		switch {
		case f.Policy.Layout.IsEvidence(change.Path, f.Epic), policy.ignores(change):
		case !policy.Paths.Match(change.Path):
			sorted.Code = append(sorted.Code, change)
		case slices.Contains(policy.Granted, change.Path):
			sorted.Granted = append(sorted.Granted, change)
		default:
			sorted.Tests = append(sorted.Tests, change)
		}
	}
	return sorted
}

// TestEdit is an existing test file that a merge moves, changes or deletes.
type TestEdit struct {
	Path     string
	Now      string // where it is afterwards; empty if it is deleted
	TakesOut bool   // it loses or changes a line, or changes its mode
}

// deletes also covers a new extension, which hides a file from a runner as well as deleting it does.
func (e TestEdit) deletes() bool { return e.Now == "" || path.Ext(e.Now) != path.Ext(e.Path) }

// Edited counts the test files that lose something.
func Edited(edits []TestEdit) int {
	count := 0
	for _, edit := range edits {
		if edit.TakesOut || edit.deletes() {
			count++
		}
	}
	return count
}

// Doubts is what runs showed against an epic's tests. The gate stores it.
type Doubts struct {
	Old        *GateRun   `json:"old,omitempty"`        // the branch's tests do not pass on the new code
	Unreported *GateRun   `json:"unreported,omitempty"` // the merge's run does not say which tests ran
	Lost       []LostTest `json:"lost,omitempty"`       // the first MaxFindings of them
	LostCount  int        `json:"lost_count,omitempty"`
}

// Any reports whether runs showed anything.
func (d Doubts) Any() bool { return d.Old != nil || d.Unreported != nil || d.LostCount > 0 }

// LostTest passes on the branch, and did not run on the merge.
type LostTest struct {
	ID      string `json:"id"`
	Skipped bool   `json:"skipped,omitempty"`
}

// LostTests keeps as many of the tests that were skipped or did not run as findings name.
func LostTests(gone []testreport.Test) []LostTest {
	var lost []LostTest
	for _, test := range gone[:min(len(gone), MaxFindings)] {
		lost = append(lost, LostTest{ID: test.ID(), Skipped: test.Status == testreport.Skipped})
	}
	return lost
}

// DidNotRun says of a run that passed which tests it left out.
func DidNotRun(gone []testreport.Test) string {
	var names []string
	for _, test := range gone {
		names = append(names, test.ID())
	}
	return "These were skipped or did not run: " + listed(names)
}

// BentTests lists what an owner must see before an epic may land with its tests as they are.
func BentTests(f Facts, policy TestPolicy, edits []TestEdit, doubts Doubts) []Finding {
	var findings []Finding
	approve := fmt.Sprintf("If that is meant, wait for an owner to %s; an earlier approval does not count.", approvingTests(f))
	wait := func(finding Finding) {
		finding.Check, finding.Waiting = Tests, true
		findings = append(findings, finding)
	}
	if run := doubts.Old; run != nil {
		wait(Finding{
			URL: run.URL, Output: run.Output,
			Message: fmt.Sprintf("The tests as %[1]s has them do not pass on this code, though they pass on %[1]s. %[2]s.", f.Base, strings.TrimSuffix(run.What, ",")),
			Fix:     fmt.Sprintf("Make the code pass those tests, and %s %s", sayAgain, approve),
		})
	}
	if run := doubts.Unreported; run != nil {
		wait(Finding{
			URL: run.URL, Output: run.Output,
			Message: fmt.Sprintf("%s on the merge, so nothing shows that the tests of %s ran.", run.What, f.Base),
			Fix:     "Make the tests run and write their report, and " + sayAgain + " No approval can take the place of a report.",
		})
	}
	restore := fmt.Sprintf("Put it back as it was, and %s %s", sayAgain, approve)
	for _, skipped := range []bool{false, true} {
		if message := lostTests(f.Base, doubts, skipped); message != "" {
			wait(Finding{Message: message, Fix: restore})
		}
	}
	for _, edit := range edits {
		switch {
		case edit.deletes() && (policy.ApproveEdits || !policy.Reports):
			wait(Finding{Path: edit.Path, Message: fmt.Sprintf("The test file %s is deleted.", shown(edit.Path)), Fix: restore})
		case edit.TakesOut && policy.ApproveEdits:
			wait(Finding{Path: edit.Path, Message: fmt.Sprintf("The test file %s is changed, and not only added to.", shown(edit.Path)), Fix: restore})
		}
	}
	return capped(findings)
}

// approvingTests asks for a signature of its own, since anyone can post again one that was made for the fence.
func approvingTests(f Facts) string {
	return strings.Replace(approving(f), "landbot approve", "landbot approve --tests", 1)
}

// lostTests names the lost tests of one kind, or is empty.
func lostTests(base string, doubts Doubts, skipped bool) string {
	var names []string
	for _, test := range doubts.Lost {
		if test.Skipped == skipped {
			names = append(names, test.ID)
		}
	}
	if len(names) == 0 {
		return ""
	}
	fate := "did not run"
	if skipped {
		fate = "was skipped"
	}
	message := fmt.Sprintf("What passes on %s %s on the merge: %s.", base, fate, listed(names))
	if doubts.LostCount > len(doubts.Lost) {
		message += fmt.Sprintf(" In all, %d tests are lost.", doubts.LostCount)
	}
	return message
}

// ProvesNothing refuses an epic under red_first whose tests do not fail without its change.
func ProvesNothing(base string, policy TestPolicy, changes SortedChanges) Finding {
	finding := Finding{
		Check:   Tests,
		Message: fmt.Sprintf("This epic's tests do not fail on %s without its change, so they do not show that it works.", base),
		Fix:     "Add a test that fails without the change and passes with it. " + recordAnew,
	}
	if len(changes.Tests)+len(changes.Granted) == 0 {
		finding.Message = fmt.Sprintf("This epic changes code and no test, so nothing shows that it works. Tests belong in: %s.",
			strings.Join(policy.Paths.Patterns(), ", "))
	}
	return finding
}
