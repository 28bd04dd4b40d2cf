// Package orders plays random orders of lines, edits, lost webhooks, CI answers and restarts against
// the pure core. Packages life and gatestate take every decision. A small model stands in for the
// forge, the branch and the store, and an oracle that reads only the model's truth judges the result.
package orders

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	orders      = 10_000
	defaultSeed = 1
	seedName    = "LANDBOT_ORDERS_SEED"
)

// cases must each be reached in a run, or the run shows less than it claims.
var cases = []string{
	"a landing", "a landing of several", "a landing on an approval", "a landing on a grant", "a good READY is owed a landing",
	"a refusal by the gate", "a refusal for a lost role", "a merge is set aside", "a green run turned red before the push",
	"the last look found a withdrawal", "the last look found a line gone", "the last look found an admin's cancel",
	"the last look found a text unheard", "an unknown fact kept a place", "a stale webhook", "an edit by an unknown editor",
	"a READY overtaken on arrival", "a crash after the push is made good", "a landing rebuilt from its record",
	"a reply believed after a lost database", "a revert is followed", "a rewind is followed",
}

func seed(t *testing.T) uint64 {
	given := os.Getenv(seedName)
	if given == "" {
		return defaultSeed
	}
	seed, err := strconv.ParseUint(given, 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", seedName, err)
	}
	return seed
}

func TestNothingUncheckedLandsAndNoReadyIsLostOrLandedTwice(t *testing.T) {
	seed, reached := seed(t), map[string]int{}
	for order := range uint64(orders) {
		w := newWorld(seed, order, reached)
		w.play()
		if w.broken == "" {
			continue
		}
		again := newWorld(seed, order, reached)
		again.tracing = true
		again.play()
		t.Fatalf("%s=%d, order %d: %s\n%s", seedName, seed, order, w.broken, strings.Join(again.trace, "\n"))
	}
	for _, name := range cases {
		if reached[name] == 0 {
			t.Errorf("%s=%d: no order reached %q", seedName, seed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%6d  %s", reached[name], name)
	}
}

func TestTheOracleNoticesAMissingSafeguard(t *testing.T) {
	for off, wanted := range map[safeguard][]string{
		rereading: {readyGone, withdrawn, cancelled, unapproved},
		erasing:   {readyGone, unapproved, ungranted},
		following: {untrueAnswer},
	} {
		t.Run(string(off), func(t *testing.T) {
			for order := uint64(0); len(wanted) > 0; order++ {
				if order == orders {
					t.Fatalf("no order shows %q", wanted)
				}
				w := newWorld(defaultSeed, order, map[string]int{})
				w.off = off
				w.play()
				wanted = slices.DeleteFunc(wanted, func(fault string) bool { return strings.HasPrefix(w.broken, fault) })
			}
		})
	}
}

// log adds a line to the trace, which is kept only while a failing order is played again.
func (w *world) log(format string, args ...any) {
	if w.tracing {
		w.trace = append(w.trace, w.now.Format("15:04:05 ")+fmt.Sprintf(format, args...))
	}
}

func (w *world) reach(name string, when bool) {
	if when {
		w.reached[name]++
	}
}
