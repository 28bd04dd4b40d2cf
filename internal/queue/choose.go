package queue

import (
	"math"
	"slices"
)

// flakeRate is the assumed chance that a run of a good tree fails or gives no verdict.
const flakeRate = 0.1

// greenOdds gives, for each prefix up to limit, the chance that it is good, in the light of the
// runs so far. Merges are taken to be bad independently, and to spoil every prefix that holds them.
func (s Snapshot) greenOdds(limit int) []float64 {
	rate := s.History.Observe(0, s.Suspects).FailureRate() // a suspect is nearly always bad
	odds := make([]float64, limit+1)
	// First, odds[k] weighs the case that exactly k merges are good before the first bad one.
	weight := 1.0
	for k := range limit {
		odds[k] = weight * rate
		next := s.tree(k + 1)
		weight *= (1 - rate) * math.Pow(flakeRate, float64(next.Failures+next.Inconclusive))
	}
	if !s.spent(limit) {
		odds[limit] = weight
	}
	for k := limit - 1; k >= 0; k-- {
		odds[k] += odds[k+1]
	}
	for k := limit; k >= 0; k-- {
		odds[k] /= odds[0]
	}
	return odds
}

// choosePrefixes fills `free` slots with prefixes up to limit, of which more than that are open.
// Together with those already running they cut the chain into stretches, and their results will
// tell which stretch holds the first bad merge. The best cuts tell the most: they maximise the
// entropy of that answer.
func (s Snapshot) choosePrefixes(limit, free int) []int {
	odds, end := append(s.greenOdds(limit), 0), limit+1

	// best[k][n] is the best way to cut at k, having started n runs up to and including k.
	type cut struct {
		bits     float64
		previous int
	}
	best := make([][]cut, end+1)
	for k := range best {
		best[k] = slices.Repeat([]cut{{bits: math.Inf(-1)}}, free+1)
	}
	best[0][0].bits = 0
	starts := func(k int) int {
		if k == end || s.tree(k).Running {
			return 0
		}
		return 1
	}
	lastRunning := 0 // a running prefix is a cut already, so no stretch spans it
	for k := 1; k <= end; k++ {
		started := starts(k)
		if started == 1 && !s.startable(k) {
			continue
		}
		for previous := lastRunning; previous < k; previous++ {
			bits := entropy(odds[previous] - odds[k])
			for n := started; n <= free; n++ {
				if total := best[previous][n-started].bits + bits; total > best[k][n].bits {
					best[k][n] = cut{total, previous}
				}
			}
		}
		if started == 0 {
			lastRunning = k
		}
	}

	var prefixes []int
	for k, n := end, free; n > 0; {
		if starts(k) == 1 {
			prefixes = append(prefixes, k)
		}
		k, n = best[k][n].previous, n-starts(k)
	}
	slices.Reverse(prefixes)
	return prefixes
}

func entropy(p float64) float64 {
	if p <= 0 {
		return 0
	}
	return -p * math.Log2(p)
}
