//go:build linux

package faults

import "testing"

// Faults that never reach the forge are played on the fake, which costs far less than Gitea.
var scenarios = map[string]scenario{
	"kills": {
		blows:  []blow{aim(landing, killedBefore), aim(replying, killedAfter), killTwice},
		others: []fate{outOfScope, cancelled},
	},
	"kills behind a gate": {
		gate:   checksGate,
		blows:  []blow{aim(proposing, killedBefore), aim(landing, killedAfter), killAtRandom},
		others: []fate{breaksGate},
	},
	"webhooks dropped, doubled and reordered": {
		webhookFaults: true,
		blows:         []blow{(*stage).say},
		others:        []fate{lands, outOfScope, cancelled},
	},
	"forge errors and lost answers": {
		errorRate: 6,
		blows:     []blow{aim(landing, lostAnswer), aim(replying, lostAnswer), aim(replying, doneLate)},
		others:    []fate{outOfScope},
	},
	"PostgreSQL restarts and a replica dies": {
		onGitHub: true, replicas: true, gate: checksGate,
		blows:  []blow{restartPostgres, loseReplica},
		others: []fate{breaksGate},
	},
	"the disk fills up": {
		onGitHub: true, smallDisk: true, gate: commandGate,
		blows:  []blow{(*stage).say, fillDisk},
		others: []fate{breaksGate},
	},
	"database and mirrors deleted": {
		blows:  []blow{forgetMidPush, forgetAtRest},
		others: []fate{outOfScope, cancelled},
	},
	"mirror damaged": {
		onGitHub: true,
		blows:    []blow{loseObject, corruptObject, leaveLock, junkFolder},
	},
	"the watch and the desk": {
		watch: true, desk: true,
		blows: []blow{breakMain(killedBefore), aim(filing, doneLatest)},
	},
	"the watch and the desk behind a gate, on GitHub": {
		onGitHub: true, gate: checksGate, watch: true, desk: true, errorRate: 3,
		blows:  []blow{breakMain(killedAfter), aim(filing, killedAfter)},
		others: []fate{lands},
	},
	"lines withdrawn unheard, on GitHub": {
		onGitHub: true, gate: checksGate,
		blows: []blow{cancelUnheard, deleteReady, deleteApproval},
	},
}

// usualSeed is fixed, so that every run of the short version plays the same plan.
const usualSeed = 1

func TestEveryReadyEndsOnce(t *testing.T) {
	u := newSuite(t, usualSeed)
	t.Cleanup(func() { t.Log("\n", u.tally) })
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario.play(t, u)
		})
	}
}
