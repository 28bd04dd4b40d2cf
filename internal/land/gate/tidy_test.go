package gate_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

func TestSlowDeletionHoldsUpNoStepWhileRunsAreUnderWay(t *testing.T) {
	m := newMachine(t)
	g := m.open(byChecks(2))
	m.step(g, 2)
	wait, open := m.latch()
	hook := "#!/bin/sh\ncase $3 in 0000000000*) " + wait + " ;; esac\n"
	testkit.Must(t, os.MkdirAll(filepath.Join(m.remote.Dir, "hooks"), 0o755))
	testkit.Must(t, os.WriteFile(filepath.Join(m.remote.Dir, "hooks", "update"), []byte(hook), 0o755))
	m.step(g, 1)
	m.now = m.now.Add(time.Minute)
	m.step(g, 1)
	m.step(g, 2)
	if got := m.folders(); got != "main main main" {
		t.Fatalf("while a deletion hangs, the branches are in %q", got)
	}
	open()
	testkit.Must(t, g.Reset(t.Context()))
	if m.folders() != "" || g.Untidy() != nil {
		t.Errorf("untidy: %v, with branches in %q", g.Untidy(), m.folders())
	}
}

func TestBranchThatIsWantedAgainOutlivesItsDeletion(t *testing.T) {
	m := newMachine(t)
	g := m.open(byChecks(1))
	m.step(g, 1)
	first := m.candidate(1)
	m.board.states[first] = ci.Success
	green := m.step(g, 1).Run
	_, err := g.Step(t.Context(), gate.Chain{Tips: []gate.Tip{m.tips[0], m.tips[2]}})
	testkit.Must(t, err)

	m.board.states[first] = ci.Pending
	_, err = g.Confirm(t.Context(), green)
	testkit.Must(t, err)
	m.step(g, 1)
	g.Close()
	if m.remote.Run("branch", "--points-at", string(first)) == "" {
		t.Error("the candidate that is run again has no branch")
	}
}
