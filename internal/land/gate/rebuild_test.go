package gate_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

const generate = "mkdir gen && cp a gen/copy"

func TestRebuildHoldsNoStepSurvivesARestartAndLeavesCIItsTime(t *testing.T) {
	m, policy := newMachine(t), byChecks(1)
	wait, open := m.latch()
	policy.Regenerate = rebuiltBy(wait + "; " + generate)
	g := m.open(policy)
	m.step(g, 1)
	started, first := m.now, m.candidate(1)
	if !m.step(g, 1).Busy || m.folders() != "" {
		t.Fatalf("while it is rebuilt, the remote has %q", m.folders())
	}
	g.Close()
	if m.checkouts() != 0 {
		t.Error("Close left a checkout")
	}

	g = m.open(policy)
	m.step(g, 1)
	restarted := m.now
	m.now = m.now.Add(2 * policy.Gate.Timeout)
	open()
	m.next(g)
	candidate := m.candidate(1)
	if candidate == first || m.remote.Run("show", string(candidate)+":gen/copy") != "a" {
		t.Fatal("the pushed candidate is not the rebuilt one")
	}
	commit, err := m.mirror.Git().ReadCommit(t.Context(), candidate)
	testkit.Must(t, err)
	if !slices.Equal(commit.Parents, []object.ID{m.tips[0].Commit}) {
		t.Errorf("its parents are %v", commit.Parents)
	}
	m.board.states[candidate] = ci.Pending
	if finished := m.step(g, 1).Finished; len(finished) > 0 {
		t.Fatalf("the rebuild used up CI's time: %+v", finished)
	}
	m.board.states[candidate] = ci.Success
	if got := m.step(g, 1); got.Land != 1 || got.Run.Tested != commit.Tree || !got.Run.Started.Equal(started) || !got.Run.Begun().Equal(restarted) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatFollowsARebuild(t *testing.T) {
	tested := byCommand("test -e gen/copy").Gate
	for name, c := range map[string]struct {
		gate               *config.Gate
		waivedAt, waivedBy bool // its start, and its end
	}{
		"the gate's command":     {tested, false, false},
		"a waiver":               {tested, true, true},
		"a waiver that was lost": {tested, true, false},
		"no gate":                {nil, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			g := m.open(&config.Repo{Gate: c.gate, Regenerate: rebuiltBy(generate)})
			m.tips[0].Waived, m.tips[1].Waived = c.gate == nil, c.waivedAt
			m.step(g, 1)
			m.tips[1].Waived = c.waivedBy
			got := m.next(g)
			if got.Land == 0 {
				got = m.next(g)
			}
			if run := got.Run; got.Land != 1 || run.Tested == run.Tree || run.Rebuilding || run.Waived != c.waivedBy || (len(got.Finished) == 0) != c.waivedBy {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestFailedRebuildEndsTheRunAndKeepsItsLog(t *testing.T) {
	m, policy := newMachine(t), byChecks(1)
	policy.Regenerate = rebuiltBy("test ! -e a || { seq 5000; false; }")
	run := m.firstRun(policy)
	if run.Result != gate.Red || run.What != "A regenerate command failed" || run.URL != "log 1" || !strings.HasPrefix(m.shelf.logs[0], "1\n2\n") {
		t.Errorf("got %s, %q at %q", run.Result, run.What, run.URL)
	}
}

func TestStaleRebuildIsStopped(t *testing.T) {
	m, policy := newMachine(t), byChecks(1)
	forever, _ := m.latch()
	policy.Regenerate = rebuiltBy(forever)
	g := m.open(policy)
	await := func(checkouts int) {
		t.Helper()
		for limit := time.Now().Add(time.Minute); m.checkouts() != checkouts; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(limit) {
				t.Fatalf("there are %d checkouts, want %d", m.checkouts(), checkouts)
			}
		}
	}
	m.step(g, 1)
	await(1)
	m.step(g, 0)
	await(0)
	_, err := g.Search(t.Context(), m.tips)
	testkit.Must(t, err)
	await(1)
	testkit.Must(t, g.Reset(t.Context()))
	await(0)
}
