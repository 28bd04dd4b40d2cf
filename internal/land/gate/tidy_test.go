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

// onDeletion has one of the remote's hooks run a command whenever a push deletes a branch.
func (m *machine) onDeletion(hook, command string) {
	script := "#!/bin/sh\nif grep -q ' 0000000000'; then " + command + "; fi\n"
	testkit.Must(m, os.MkdirAll(filepath.Join(m.remote.Dir, "hooks"), 0o755))
	testkit.Must(m, os.WriteFile(filepath.Join(m.remote.Dir, "hooks", hook), []byte(script), 0o755))
}

func TestSlowDeletionHoldsUpNoStepWhileRunsAreUnderWay(t *testing.T) {
	m := newMachine(t)
	g := m.open(byChecks(2))
	m.step(g, 2)
	wait, open := m.latch()
	m.onDeletion("pre-receive", wait)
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
	wait, open := m.latch()
	m.onDeletion("post-receive", wait)
	_, err := g.Step(t.Context(), gate.Chain{Tips: []gate.Tip{m.tips[0], m.tips[2]}})
	testkit.Must(t, err)
	hasBranch := func() bool { return m.remote.Run("branch", "--points-at", string(first)) != "" }
	for deadline := time.Now().Add(time.Minute); hasBranch(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the stale branch stays")
		}
	}

	m.board.states[first] = ci.Pending
	_, err = g.Confirm(t.Context(), green)
	testkit.Must(t, err)
	defer time.AfterFunc(300*time.Millisecond, open).Stop() // the deletion ends while the step waits for it
	m.step(g, 1)
	if !hasBranch() {
		t.Error("the candidate that is run again has no branch")
	}
}
