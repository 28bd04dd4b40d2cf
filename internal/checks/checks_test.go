package checks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

func added(path string) object.Change {
	return object.Change{Path: path, OldMode: object.ModeAbsent, NewMode: object.ModeFile}
}

// passing is a READY that needs no evidence, and adds these paths with src/ for its scope.
func passing(changes ...object.Change) Facts {
	sha := object.ID(strings.Repeat("a", 40))
	return Facts{
		Epic: "wc-3", SHA: sha, Base: "main", Pull: Pull{Base: "main", Branch: "work"}, Head: HeadFacts{Known: true, Live: sha},
		Policy: Policy{Layout: Layout{"handoff", "runs"}, Rule: &scope.Scope{Paths: scope.MustSet("src/")}},
		Work:   Work{Changes: changes}, Merge: MergeFacts{Changes: changes},
	}
}

func TestOnlyNewRegularRunFilesAreAlwaysAllowed(t *testing.T) {
	for change, want := range map[object.Change]Verdict{
		added("runs/run-1.json"):     Pass,
		added("runs/sub/run-1.json"): Refused,
		{Path: "runs/run-1.json", OldMode: object.ModeFile, NewMode: object.ModeFile}:   Refused,
		{Path: "runs/run-1.json", OldMode: object.ModeFile, NewMode: object.ModeAbsent}: Refused,
		{Path: "runs/run-1.json", OldMode: object.ModeAbsent, NewMode: "120000"}:        Refused,
	} {
		if got := VerdictOf(Judge(passing(change))); got != want {
			t.Errorf("%+v: %s, want %s", change, got, want)
		}
	}
}

func TestPathThatNoCloneCanHoldIsRefused(t *testing.T) {
	for _, path := range []string{"src/.GIT/config", "src/../ci/run"} {
		if got := Deciding(Judge(passing(added(path)))); !slices.Contains(got, Merge) {
			t.Errorf("%s is refused by %v", path, got)
		}
	}
}

func TestOnlyAFailedCheckRefuses(t *testing.T) {
	for state, want := range map[ci.State]Verdict{
		ci.Success: Pass, ci.Failure: Refused, ci.Missing: Waiting, ci.Pending: Waiting, ci.Skipped: Waiting, ci.Errored: Waiting,
	} {
		facts := passing(added("src/a"))
		facts.CI = []ci.Result{{Name: "test", State: state}}
		if got := VerdictOf(Judge(facts)); got != want {
			t.Errorf("%s: %s, want %s", state, got, want)
		}
	}
}

func TestFixQuotesAPathForTheShell(t *testing.T) {
	finding := Judge(passing(added("it's $(here)")))[0]
	if !strings.Contains(finding.Fix, `git rm -- 'it'\''s $(here)'`) {
		t.Errorf("the fix is %s", finding.Fix)
	}
}

func TestFindingsAreCappedAndCounted(t *testing.T) {
	var changes []object.Change
	for i := range MaxFindings + 50 {
		changes = append(changes, added(fmt.Sprint("vault/", i)))
	}
	findings := Judge(passing(changes...))
	if len(findings) != MaxFindings+1 || !strings.HasPrefix(findings[MaxFindings].Message, "50 more") {
		t.Errorf("%d findings, ending in %+v", len(findings), findings[len(findings)-1])
	}
}
