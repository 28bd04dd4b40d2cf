// Package flakes counts the tests that failed and then passed on one tree. It does no I/O.
package flakes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/protocol/quote"
)

const (
	// Lifetime is how long a flake is remembered after it was last seen.
	Lifetime = 30 * 24 * time.Hour
	// Most is how many are kept for one repository. The cheapest go first, so tests that fail
	// in a crowd, and each bear little of the cost, push out none that matters.
	Most = 200
	// MaxName is how many characters of a test's name are kept.
	MaxName = 500
)

// Flake is what one test has cost on one branch. It is stored, so its JSON names never change.
type Flake struct {
	Branch  string    `json:"branch"`
	Test    string    `json:"test"`
	Times   int       `json:"times"`
	Seconds float64   `json:"cost_seconds"`
	First   time.Time `json:"first_seen"`
	Last    time.Time `json:"last_seen"`
}

// Seen is a single sighting.
func Seen(branch, test string, cost time.Duration, now time.Time) Flake {
	now = now.UTC().Truncate(time.Second)
	return Flake{Branch: branch, Test: quote.Clip(test, MaxName), Times: 1, Seconds: cost.Round(time.Millisecond).Seconds(), First: now, Last: now}
}

// Name is the test's name for a terminal. One that would not show as it is gets quotes and escapes,
// which mean the same in the config.
func (f Flake) Name() string {
	quoted := strconv.Quote(f.Test)
	if quoted != `"`+strings.TrimSpace(f.Test)+`"` {
		return quoted
	}
	return f.Test
}

// Cost is the time that its failures have lost.
func (f Flake) Cost() time.Duration {
	cost := time.Duration(f.Seconds * float64(time.Second))
	if cost < time.Second {
		return cost.Round(time.Millisecond)
	}
	return cost.Round(time.Second)
}

// ByCost puts the most costly first.
func ByCost(a, b Flake) int {
	return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), b.Last.Compare(a.Last), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Branch, b.Branch))
}

// Sum adds up lists of one repository's flakes, by cost and within the limits.
func Sum(now time.Time, lists ...[]Flake) []Flake {
	var sums []Flake
	places := map[[2]string]int{}
	for _, flake := range slices.Concat(lists...) {
		key := [2]string{flake.Branch, flake.Test}
		at, known := places[key]
		switch {
		case now.Sub(flake.Last) > Lifetime:
		case known:
			sums[at] = sums[at].plus(flake)
		default:
			places[key], sums = len(sums), append(sums, flake)
		}
	}
	slices.SortFunc(sums, ByCost)
	return sums[:min(len(sums), Most)]
}

func (f Flake) plus(other Flake) Flake {
	f.Times += other.Times
	f.Seconds += other.Seconds
	if other.First.Before(f.First) {
		f.First = other.First
	}
	if other.Last.After(f.Last) {
		f.Last = other.Last
	}
	return f
}
