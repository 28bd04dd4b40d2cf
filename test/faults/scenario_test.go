//go:build linux

package faults

import (
	"slices"
	"testing"
	"time"

	"landbot/test/world"
)

const (
	checksGate  = "{checks: [" + gateCheck + "], slots: 2}"
	commandGate = `{command: "test ! -e src/broken", slots: 2}`
)

// scenario is one repository's life. Each blow falls on a wave of READY lines, of which at least
// one must land.
type scenario struct {
	onGitHub      bool // otherwise on Gitea
	gate          string
	watch         bool
	desk          bool          // the first epic of each wave then has a finding and a question
	poll          time.Duration // default: 2s
	replicas      bool          // two, on PostgreSQL; otherwise one, on SQLite
	smallDisk     bool
	errorRate     int // percent of calls to the forge
	webhookFaults bool
	blows         []blow
	others        []fate // epics beyond each wave's first
}

// wave is the epics that say READY under one blow. The first is one that lands.
type wave []*epic

func (sc scenario) policy() world.YAML {
	policy := world.YAML{"gate": sc.gate, "fence": "[src/fenced/]"}
	if sc.watch {
		policy["watch"] = "{checks: [" + watchCheck + "], revert: true}"
	}
	if sc.desk {
		policy["desk"] = "{file_issues: true}"
	}
	return policy
}

func (sc scenario) play(t *testing.T, u *suite) {
	s := newStage(t, u, sc)
	waves, last := s.plan(sc), s.newEpic(lands)
	s.pushBranches(append(slices.Concat(waves...), last))
	s.startAll()
	s.proxy.errorRate.Store(int64(sc.errorRate))
	s.relay.faulty.Store(sc.webhookFaults)
	for i, blow := range sc.blows {
		for _, e := range waves[i] {
			s.Open(&e.Epic)
		}
		blow(s, waves[i])
	}
	s.awaitOutcomes()
	s.audit(last)
}

func (s *stage) plan(sc scenario) []wave {
	waves := make([]wave, len(sc.blows))
	for i := range waves {
		first := s.newEpic(lands)
		first.asks = sc.desk
		waves[i] = wave{first}
	}
	for _, fate := range sc.others {
		at := s.dice.below(max(1, len(waves)-1)) // so that a later blow finds it there
		waves[at] = append(waves[at], s.newEpic(fate))
	}
	return waves
}
