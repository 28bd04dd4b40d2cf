// Package sim plays a merge queue against a simulated CI. Time is measured in CI lengths, and the
// same seed gives the same story.
package sim

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Epic is one READY, and the truth about it.
type Epic struct {
	Arrives float64
	Bad     bool
	Hangs   bool // CI times out on any tree that holds it
	Fixes   bool // it makes the tests pass in a broken environment
	Clash   int  // epics that share a number other than 0 are red together
}

// Fate is how an epic ended.
type Fate int

// An epic is Waiting until it gets one of the other fates.
const (
	Waiting Fate = iota
	Landed
	Returned
	SetAside
)

// Outcome is the end of one epic.
type Outcome struct {
	Fate Fate
	Wait float64 // since it arrived
	// Alibi is the end of its wait that a returned epic spent outside the chain, keeping nobody waiting.
	Alibi float64
	// Wronged marks a good epic that was returned within the rules: it failed while the environment
	// was broken, and its alibi ran when that had been mended.
	Wronged bool
}

// Result is the end of a story.
type Result struct {
	Outcomes []Outcome // in the order of the epics
	Runs     int       // started, whether or not they finished
	MainRed  bool      // main was found to be red at some time
}

// Count is the number of epics with a fate.
func (r Result) Count(fate Fate) int {
	n := 0
	for _, outcome := range r.Outcomes {
		if outcome.Fate == fate {
			n++
		}
	}
	return n
}

// P95 is the 95th percentile of the waits, until an epic lands or is returned.
func (r Result) P95() float64 { return r.p95(func(o Outcome) float64 { return o.Wait }) }

// P95InChain is P95 without the waits for an alibi, which a queue that asks for none does not have.
func (r Result) P95InChain() float64 {
	return r.p95(func(o Outcome) float64 { return o.Wait - o.Alibi })
}

func (r Result) p95(wait func(Outcome) float64) float64 {
	var waits []float64
	for _, outcome := range r.Outcomes {
		waits = append(waits, wait(outcome))
	}
	slices.Sort(waits)
	return waits[int(math.Ceil(0.95*float64(len(waits))))-1]
}

// Poisson makes n epics that arrive at random, `rate` per CI length, each bad with chance `bad`.
// With one seed, another rate gives the same epics on a stretched clock.
func Poisson(seed uint64, n int, rate, bad float64) []Epic {
	random := rand.New(rand.NewPCG(seed, 0))
	epics, now := make([]Epic, n), 0.0
	for i := range epics {
		now += random.ExpFloat64() / rate
		epics[i] = Epic{Arrives: now, Bad: random.Float64() < bad}
	}
	return epics
}

// stage is the clock and the queue that every strategy plays on.
type stage struct {
	epics   []Epic // in order of arrival
	now     float64
	arrived int
	waiting []int
	result  Result
}

func newStage(epics []Epic) *stage {
	return &stage{epics: epics, result: Result{Outcomes: make([]Outcome, len(epics))}}
}

// never is the time of an event that is not coming.
var never = math.Inf(1)

// advance moves the clock to the next arrival or to `event`, whichever is first, and reports
// whether there was either.
func (s *stage) advance(event float64) bool {
	if s.arrived < len(s.epics) {
		event = min(event, s.epics[s.arrived].Arrives)
	}
	if event == never {
		return false
	}
	s.moveTo(event)
	return true
}

func (s *stage) moveTo(time float64) {
	s.now = time
	for ; s.arrived < len(s.epics) && s.epics[s.arrived].Arrives <= time; s.arrived++ {
		s.waiting = append(s.waiting, s.arrived)
	}
}

func (s *stage) end(epic int, fate Fate) {
	s.result.Outcomes[epic] = Outcome{Fate: fate, Wait: s.now - s.epics[epic].Arrives}
}
