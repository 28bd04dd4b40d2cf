package checks

import (
	"strings"
	"testing"
)

func TestAnObstacleWaitsAndNamesTheAdminsTask(t *testing.T) {
	all := answers{
		"landbot's own fault":  {Unchecked(), waits(Retry, "", "on its own side", "keeps trying", "needs an admin")},
		"no branch":            {NoBranch([]string{"main", "trunk"}).Finding, waits(Retry, "", "no branch main or trunk", "needs an admin", "correct branches")},
		"a branch in the way":  {BranchInTheWay("landbot").Finding, waits(Gate, "", "A branch named landbot", "--delete landbot`")},
		"a declined candidate": {CandidateDeclined("GH013").Finding, waits(Gate, "", "declined", "create and delete")},
		"a declined landing":   {PushDeclined("main", "GH013"), waits(Retry, "", "push of this to main", "something in this epic", "needs an admin")},
		"a silent gate":        {GateUndecided(GateRun{What: "It did not start", Unstarted: true}), waits(Gate, "", "needs an admin", "gate.checks")},
	}
	all.match(t)
	for name, answer := range all {
		if answer.got.Admin == "" {
			t.Errorf("%s names no task for an admin", name)
		}
	}
	if got := CandidateDeclined("GH013").Error(); !strings.HasSuffix(got, "tested. GH013") {
		t.Errorf("as an error it reads %q", got)
	}
}
