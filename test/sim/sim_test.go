package sim_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"landbot/test/sim"
	"landbot/test/testkit"
)

// stories plays seeded worlds with bad epics and clashing pairs, after twist has changed them.
// Play itself fails if main moves to a tree that was not green, or an innocent is returned.
func stories(t *testing.T, twist func(*sim.World, []sim.Epic, *rand.Rand), fates func(sim.Epic) []sim.Fate) {
	t.Helper()
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 2))
		world := sim.World{Seed: seed, Slots: 1 + random.IntN(1+random.IntN(20)), Retries: random.IntN(3), Jitter: 2 * random.Float64()}
		epics := sim.Poisson(seed, 10+random.IntN(90), math.Exp(6*random.Float64()-2), 0.4*random.Float64())
		for pair := 1; pair <= 3; pair++ {
			epics[random.IntN(len(epics))].Clash, epics[random.IntN(len(epics))].Clash = pair, pair
		}
		twist(&world, epics, random)
		result, err := world.Play(epics)
		if err != nil {
			t.Fatalf("%+v: %v", world, err)
		}
		for i, outcome := range result.Outcomes {
			if !outcome.Wronged && !slices.Contains(fates(epics[i]), outcome.Fate) || outcome.Wronged && !world.Break.Passing() {
				t.Fatalf("%+v: epic %d, %+v, ended as %+v", world, i, epics[i], outcome)
			}
		}
	}
}

func deserved(epic sim.Epic) []sim.Fate {
	switch {
	case epic.Bad, epic.Hangs:
		return []sim.Fate{sim.Returned}
	case epic.Clash != 0:
		return []sim.Fate{sim.Landed, sim.Returned}
	}
	return []sim.Fate{sim.Landed}
}

func TestEachEpicGetsWhatItDeserves(t *testing.T) {
	stories(t, func(*sim.World, []sim.Epic, *rand.Rand) {}, deserved)
}

func TestRetriesAbsorbFlakes(t *testing.T) {
	stories(t, func(w *sim.World, _ []sim.Epic, _ *rand.Rand) { w.Retries, w.Flakes = w.Retries+1, 0.3 }, deserved)
}

func TestEpicsThatHangAreReturnedAndTheRestGoOn(t *testing.T) {
	stories(t, func(_ *sim.World, epics []sim.Epic, random *rand.Rand) {
		epics[0].Hangs, epics[random.IntN(len(epics))].Hangs = random.IntN(2) == 0, true
	}, deserved)
}

func TestOutagesBlameNobodyAndBlockNothing(t *testing.T) {
	stories(t, func(w *sim.World, _ []sim.Epic, random *rand.Rand) { w.Outages = 1.2 * random.Float64() },
		func(epic sim.Epic) []sim.Fate { return append(deserved(epic), sim.SetAside) })
}

func TestFixLandsOnARedMain(t *testing.T) {
	stories(t, func(w *sim.World, epics []sim.Epic, random *rand.Rand) {
		fix := random.IntN(10)
		for i := range fix + 1 {
			epics[i] = sim.Epic{Arrives: epics[i].Arrives, Fixes: i == fix}
		}
		w.Break = sim.Break{Until: math.Inf(1)}
	}, deserved)
}

func TestRedMainWithNoFixReturnsNobody(t *testing.T) {
	stories(t, func(w *sim.World, _ []sim.Epic, _ *rand.Rand) { w.Break = sim.Break{Until: math.Inf(1)} },
		func(sim.Epic) []sim.Fate { return []sim.Fate{sim.Waiting} })
}

func TestEnvironmentThatBreaksForGoodWrongsNobody(t *testing.T) {
	stories(t, func(w *sim.World, epics []sim.Epic, random *rand.Rand) {
		w.Break = sim.Break{From: epics[random.IntN(len(epics))].Arrives, Until: math.Inf(1), Hangs: random.IntN(2) == 0}
	}, func(epic sim.Epic) []sim.Fate { return append(deserved(epic), sim.Waiting) })
}

// Play allows a good epic to be returned only if the break was over before main could show it.
func TestQueueGoesOnWhenTheEnvironmentIsMended(t *testing.T) {
	stories(t, func(w *sim.World, epics []sim.Epic, random *rand.Rand) {
		from := epics[random.IntN(len(epics))].Arrives
		w.Break = sim.Break{From: from, Until: from + 30*random.Float64(), Hangs: random.IntN(2) == 0}
	}, deserved)
}

func TestBrokenMainIsFoundWithinAFewRunsHoweverLongTheQueue(t *testing.T) {
	epics := append([]sim.Epic{{}}, slices.Repeat([]sim.Epic{{Arrives: 2}}, 60)...)
	result, err := sim.World{Slots: 1, Break: sim.Break{From: 2, Until: math.Inf(1)}}.Play(epics)
	testkit.Must(t, err)
	if !result.MainRed || result.Count(sim.Waiting) != 60 || result.Runs > 15 {
		t.Errorf("main red: %v, with %d epics waiting, after %d runs", result.MainRed, result.Count(sim.Waiting), result.Runs)
	}
}

// The second time-out is the price of a batch: the first says only that one of its merges hangs.
func TestEpicThatHangsCostsTheRestOneTimeOutOrTwoInABatch(t *testing.T) {
	const size, timeout = 20, 1000
	for slots, timeouts := range map[int]float64{1: 2, 4: 2, size: 1} {
		for hanging := range size {
			epics := make([]sim.Epic, size)
			epics[hanging].Hangs = true
			result, err := sim.World{Slots: slots, Timeout: timeout}.Play(epics)
			testkit.Must(t, err)
			if wait := result.Outcomes[size-1].Wait; result.Count(sim.Landed) != size-1 || wait > timeouts*timeout+size {
				t.Errorf("with %d slots and epic %d hanging, %d landed, and the last waited %.0f", slots, hanging, result.Count(sim.Landed), wait)
			}
		}
	}
}

func TestOfTwoThatClashTheFirstLands(t *testing.T) {
	result, err := sim.World{Slots: 1}.Play([]sim.Epic{{Clash: 1}, {}, {Clash: 1}})
	testkit.Must(t, err)
	if result.Outcomes[0].Fate != sim.Landed || result.Outcomes[2].Fate != sim.Returned {
		t.Errorf("got %+v", result)
	}
}

// The lander sees a burst of 20 in two passes or more, so every first sight of it is tried.
func TestBurstOfTwentyWithTwoBad(t *testing.T) {
	var worstLengths float64
	var worstRuns int
	for first := 1; first <= 20; first++ {
		for _, passes := range []int{1, 3, 20} {
			epics := make([]sim.Epic, 20)
			for i := first; i < len(epics); i++ {
				epics[i].Arrives = 0.6 * math.Ceil(float64(i*passes)/19) / float64(passes)
			}
			epics[6].Bad, epics[13].Bad = true, true
			many, err := sim.World{Slots: 20, Overhead: 0.3, Jitter: 0.1}.Play(epics)
			testkit.Must(t, err)
			one, err := sim.World{Slots: 1, Overhead: 0.3}.Play(epics)
			testkit.Must(t, err)
			if many.Count(sim.Landed) != 18 || one.Count(sim.Landed) != 18 {
				t.Fatalf("got %+v and %+v", many, one)
			}
			worstLengths = max(worstLengths, epics[19].Arrives+many.Outcomes[19].Wait)
			worstRuns = max(worstRuns, one.Runs)
		}
	}
	t.Logf("at worst %.1f CI lengths with 20 slots, and %d runs with one", worstLengths, worstRuns)
	if worstLengths > 6 || worstRuns > 12 {
		t.Error("want at most 6 lengths and 12 runs")
	}
}

func TestBaselinesFollowTheirDescriptions(t *testing.T) {
	epics := []sim.Epic{{}, {Bad: true}, {}, {}}
	for name, c := range map[string]struct {
		got   sim.Result
		waits []float64
		runs  int
	}{
		"one at a time": {sim.OneAtATime(epics, 4), []float64{1, 2, 3, 4}, 4},
		"bors":          {sim.Bors(epics, 4), []float64{3, 4, 5, 5}, 5},
		"Zuul":          {sim.Zuul(epics, 4), []float64{1, 1, 2, 2}, 6},
	} {
		var waits []float64
		for _, outcome := range c.got.Outcomes {
			waits = append(waits, outcome.Wait)
		}
		if !slices.Equal(waits, c.waits) || c.got.Runs != c.runs || c.got.Count(sim.Landed) != 3 {
			t.Errorf("%s: got %+v", name, c.got)
		}
	}
	if got := sim.Zuul(make([]sim.Epic, 61), 100).Outcomes; got[19].Wait != 1 || got[20].Wait != 2 || got[59].Wait != 2 || got[60].Wait != 3 {
		t.Errorf("Zuul's window did not go from 20 to 40: %+v", got)
	}
}
