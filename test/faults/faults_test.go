//go:build linux

package faults

import "testing"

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
		replicas: true, gate: checksGate,
		blows:  []blow{restartPostgres, loseReplica},
		others: []fate{breaksGate},
	},
	"the disk fills up": {
		smallDisk: true, gate: commandGate,
		blows:  []blow{(*stage).say, fillDisk},
		others: []fate{breaksGate},
	},
	"database and mirrors deleted": {
		blows:  []blow{forgetMidPush, forgetAtRest},
		others: []fate{outOfScope, cancelled},
	},
	"mirror damaged": {
		blows: []blow{loseObject, corruptObject, leaveLock, junkFolder},
	},
}

func TestEveryReadyEndsOnce(t *testing.T) {
	gitea, happened := startGitea(t), newTally()
	t.Cleanup(func() { t.Log("\n", happened) })
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario.play(t, gitea, happened)
		})
	}
}
