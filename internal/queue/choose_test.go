package queue_test

import (
	"math"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"landbot/internal/queue"
)

// information is how much the results of the cuts tell about the first bad merge, in bits. It
// follows the manual's model case by case. Bit k of cuts stands for the prefix of length k+1.
func information(s queue.Snapshot, cuts uint) float64 {
	rate := s.History.Observe(0, s.Suspects).FailureRate()
	stretches, total := map[int]float64{}, 0.0
	for good := 0; good <= len(s.Chain); good++ {
		weight := math.Pow(1-rate, float64(good))
		if good < len(s.Chain) {
			weight *= rate
		}
		for _, trial := range s.Chain[:good] {
			weight *= math.Pow(0.1, float64(trial.Failures+trial.Inconclusive))
			if trial.Failures > s.Retries {
				weight = 0
			}
		}
		stretches[bits.OnesCount(cuts&(1<<good-1))] += weight
		total += weight
	}
	sum := 0.0
	for _, weight := range stretches {
		if weight > 0 {
			sum -= weight / total * math.Log2(weight/total)
		}
	}
	return sum
}

func TestNoOtherChoiceOfPrefixesTellsMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := trees("G"+rapid.StringMatching(`(\.|\.|\.|[.~]|[.~ft]){4,10}[.F]`).Draw(t, "trees"), 0, 1)
		s.History = queue.History{}.Observe(20, rapid.IntRange(0, 20).Draw(t, "returned"))
		var running, open uint
		for k, trial := range s.Chain {
			if trial.Running {
				running |= 1 << k
			} else if trial.Failures <= s.Retries {
				open |= 1 << k
			}
		}
		free := min(rapid.IntRange(1, 3).Draw(t, "free"), bits.OnesCount(open))
		s.Slots = bits.OnesCount(running) + free
		var chosen uint
		for _, k := range queue.Next(s).Start {
			chosen |= 1 << (k - 1)
		}
		if chosen&^open != 0 || bits.OnesCount(chosen) != free {
			t.Fatalf("started %b, for %d of %b", chosen, free, open)
		}
		got := information(s, running|chosen)
		for other := range open + 1 {
			if other&^open == 0 && bits.OnesCount(other) == free && information(s, running|other) > got+1e-9 {
				t.Fatalf("%b tells more than %b", other, chosen)
			}
		}
	})
}

func TestSuspectsShrinkTheBatchBeforeTheyAreRefused(t *testing.T) {
	s := queue.Snapshot{Main: queue.Trial{Green: true}, Chain: make([]queue.Trial, 20), Slots: 1}
	before := queue.Next(s).Start
	s.Suspects = 1
	if after := queue.Next(s).Start; before[0] != 8 || after[0] != 4 {
		t.Errorf("the batch went from %v to %v", before, after)
	}
}
