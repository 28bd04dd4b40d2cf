//go:build bench

package sim

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"landbot/test/testkit"
)

const (
	arrivals = 1000
	// tolerableWait is the 95th-percentile wait that defines a strategy's capacity.
	tolerableWait = 20
)

func BenchmarkWaitAgainstBaselines(b *testing.B) {
	cells, err := Compare(1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
	testkit.Must(b, err)
	fmt.Print("\n", cells) // b.Log would cut the table short
	mean, worst := cells.Ratios()
	b.ReportMetric(mean, "mean-p95/best-baseline")
	b.ReportMetric(worst, "worst-p95/best-baseline")
	if mean > 0.8 || worst > 1.05 {
		b.Errorf("the wait is %.3f of the best baseline's in the mean and %.3f at worst; want 0.8 and 1.05", mean, worst)
	}
}

// strategy plays epics on some slots.
type strategy func(epics []Epic, slots int) Result

var baselines = []struct {
	name string
	play strategy
}{{"one at a time", OneAtATime}, {"bors", Bors}, {"Zuul", Zuul}}

// Score is how a strategy did, as a mean over the seeds.
type Score struct{ P95, P95WithAlibis, RunsPerLanding float64 }

// Cell compares the planner with the baselines in one setting.
type Cell struct {
	Slots     int
	Bad       float64
	Load      float64 // as a share of the best baseline's capacity
	Rate      float64 // arrivals per CI length
	Baselines []Score
	Planner   Score
}

// best is the index of the baseline with the shortest wait.
func (c Cell) best() int {
	best := 0
	for i, score := range c.Baselines {
		if score.P95 < c.Baselines[best].P95 {
			best = i
		}
	}
	return best
}

// Ratio is the planner's wait over the best baseline's.
func (c Cell) Ratio() float64 { return c.Planner.P95 / c.Baselines[c.best()].P95 }

// Comparison is the cells of all 18 settings.
type Comparison []Cell

// Compare plays the planner and the baselines on the same epics, once for each seed.
func Compare(seeds ...uint64) (Comparison, error) {
	var cells Comparison
	var failure error
	planner := func(epics []Epic, slots int) Result {
		result, err := World{Slots: slots}.Play(epics)
		if err != nil {
			failure = err
		}
		return result
	}
	for _, slots := range []int{1, 4, 16} {
		for _, bad := range []float64{0.02, 0.1, 0.3} {
			setting, capacity := setting{seeds, slots, bad}, 0.0
			for _, baseline := range baselines {
				capacity = max(capacity, setting.capacity(baseline.play))
			}
			for _, load := range []float64{0.3, 0.9} {
				cell := Cell{Slots: slots, Bad: bad, Load: load, Rate: load * capacity}
				for _, baseline := range baselines {
					cell.Baselines = append(cell.Baselines, setting.score(baseline.play, cell.Rate))
				}
				cell.Planner = setting.score(planner, cell.Rate)
				cells = append(cells, cell)
			}
		}
	}
	return cells, failure
}

type setting struct {
	seeds []uint64
	slots int
	bad   float64
}

func (s setting) score(play strategy, rate float64) Score {
	var mean Score
	for _, seed := range s.seeds {
		result := play(Poisson(seed, arrivals, rate, s.bad), s.slots)
		mean.P95 += result.P95InChain() / float64(len(s.seeds))
		mean.P95WithAlibis += result.P95() / float64(len(s.seeds))
		mean.RunsPerLanding += float64(result.Runs) / float64(result.Count(Landed)*len(s.seeds))
	}
	return mean
}

// capacity is the highest rate, to 1%, with a tolerable wait. It comes down from a rate that
// nothing sustains, because a batching strategy's wait does not rise steadily with the rate.
func (s setting) capacity(play strategy) float64 {
	rate := 4 * float64(s.slots+8)
	for s.score(play, rate).P95 > tolerableWait {
		rate /= 1.01
	}
	return rate
}

// Ratios gives the geometric mean and the worst of the cells' ratios.
func (c Comparison) Ratios() (mean, worst float64) {
	for _, cell := range c {
		mean += math.Log(cell.Ratio()) / float64(len(c))
		worst = max(worst, cell.Ratio())
	}
	return math.Exp(mean), worst
}

// String is a Markdown table. Each strategy has its wait, and its runs per landing in brackets.
func (c Comparison) String() string {
	var table strings.Builder
	table.WriteString("| Slots | Bad | Load | Arrivals per length |")
	for _, baseline := range baselines {
		fmt.Fprintf(&table, " %s |", baseline.name)
	}
	table.WriteString(" landbot | Against the best | With alibis |\n" + strings.Repeat("|--:", len(baselines)+7) + "|\n")
	for _, cell := range c {
		fmt.Fprintf(&table, "| %d | %.0f%% | %.0f%% | %.2f |", cell.Slots, 100*cell.Bad, 100*cell.Load, cell.Rate)
		for _, score := range cell.Baselines {
			fmt.Fprintf(&table, " %.2f (%.2f) |", score.P95, score.RunsPerLanding)
		}
		fmt.Fprintf(&table, " %.2f (%.2f) | %+.1f%% | %.2f |\n", cell.Planner.P95, cell.Planner.RunsPerLanding, 100*(cell.Ratio()-1), cell.Planner.P95WithAlibis)
	}
	return table.String()
}
