package queue_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"landbot/internal/queue"
	"landbot/test/testkit"
)

// trees reads main and then the chain, a letter for each tree: . unknown, ~ running, G green,
// R green and running again, f and F one and two failures, h timed out, t, u and T one to three
// runs without a verdict, U three and running.
func trees(letters string, slots, retries int) queue.Snapshot {
	var all []queue.Trial
	for _, letter := range letters {
		all = append(all, map[rune]queue.Trial{
			'.': {}, '~': {Running: true}, 'G': {Green: true}, 'f': {Failures: 1}, 'F': {Failures: 2},
			't': {Inconclusive: 1}, 'T': {Inconclusive: 3}, 'h': {Failures: 1, TimedOut: true}, 'R': {Green: true, Running: true},
			'u': {Inconclusive: 2}, 'U': {Inconclusive: 3, Running: true},
		}[letter])
	}
	return queue.Snapshot{Main: all[0], Chain: all[1:], Slots: slots, Retries: retries}
}

func TestPlans(t *testing.T) {
	for story, c := range map[string]struct {
		given queue.Snapshot
		want  queue.Plan
	}{
		"an empty queue tests nothing":                    {trees(".", 4, 0), queue.Plan{}},
		"main is not tested without a cause":              {trees("..", 4, 0), queue.Plan{Start: []int{1}}},
		"one slot tests a short chain whole":              {trees("G...", 1, 0), queue.Plan{Start: []int{3}}},
		"one slot bisects below a red tree":               {trees("G...f.", 1, 0), queue.Plan{Start: []int{2}}},
		"an arrival leaves runs alone":                    {trees("G~~.", 2, 0), queue.Plan{}},
		"the longest green prefix lands":                  {trees("GG~fG~", 4, 0), queue.Plan{Land: 4}},
		"green lands before anyone is blamed":             {trees("GGf", 4, 0), queue.Plan{Land: 1}},
		"red on green is a suspect":                       {trees("Gf~", 4, 0), queue.Plan{Suspect: 1}},
		"red on unknown is not":                           {trees("G~f", 4, 0), queue.Plan{}},
		"doomed runs give up their slots":                 {trees("G..f~~", 2, 0), queue.Plan{Start: []int{1, 2}, Stop: []int{4, 5}}},
		"a failure is rerun before blame":                 {trees("Gf", 1, 1), queue.Plan{Start: []int{1}}},
		"the last retry settles it":                       {trees("GF", 1, 1), queue.Plan{Suspect: 1}},
		"main is tested before blame":                     {trees(".f.", 1, 0), queue.Plan{Start: []int{0}}},
		"main gets its retries too":                       {trees("fF", 1, 1), queue.Plan{Start: []int{0}}},
		"a red main tests the whole chain first":          {trees("ff...", 2, 0), queue.Plan{MainRed: true, Start: []int{4, 3}}},
		"a red main blames nobody":                        {trees("fff", 2, 0), queue.Plan{MainRed: true}},
		"a run with no verdict is tried again":            {trees("Gt", 1, 0), queue.Plan{Start: []int{1}}},
		"three without a verdict set a merge aside":       {trees("GT.", 1, 0), queue.Plan{Stuck: 1}},
		"but not before main has been tried":              {trees(".T.", 1, 0), queue.Plan{Start: []int{0}}},
		"a main with no verdict convicts nobody":          {trees("Tf", 1, 0), queue.Plan{Stuck: 1}},
		"two without a verdict do not":                    {trees("Gu", 1, 0), queue.Plan{Start: []int{1}}},
		"nor while a fourth is running":                   {trees("GU", 1, 0), queue.Plan{}},
		"main gets a spare slot after no verdict":         {trees(".t", 2, 0), queue.Plan{Start: []int{0, 1}}},
		"but not one that a prefix needs":                 {trees("..f", 1, 0), queue.Plan{Start: []int{1}}},
		"what follows red runs on while main is unknown":  {trees(".f~", 2, 0), queue.Plan{Start: []int{0}}},
		"a time-out on green is a suspect":                {trees("Gh.", 1, 0), queue.Plan{Suspect: 1}},
		"a time-out gets its retries":                     {trees("Gh..", 3, 1), queue.Plan{Start: []int{1}}},
		"below a time-out the search goes from the front": {trees("G.......h.", 2, 0), queue.Plan{Start: []int{1, 2}}},
		"also while it has retries left":                  {trees("G.......h.", 1, 1), queue.Plan{Start: []int{1}}},
		"a red main with no chain is only reported":       {trees("f", 1, 0), queue.Plan{MainRed: true}},
		"a red main leaves full slots alone":              {trees("f.~", 1, 0), queue.Plan{MainRed: true}},
		"a red main tests the first merge last":           {trees("f.f", 2, 0), queue.Plan{MainRed: true, Start: []int{1}}},
		"a red main sets none aside while one runs":       {trees("fT~", 1, 0), queue.Plan{MainRed: true}},
		"a stuck merge cannot hide a main's fix":          {trees("fTT", 1, 0), queue.Plan{MainRed: true, Stuck: 1}},
	} {
		if got := queue.Next(c.given); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", story, got, c.want)
		}
	}
}

func TestPlansWhileSuspectsWaitForAnAlibi(t *testing.T) {
	often := queue.History{}.Observe(0, 100)
	for story, c := range map[string]struct {
		trees           string
		slots, suspects int
		history         queue.History
		want            queue.Plan
	}{
		"with nothing else to test, main is tested": {trees: "G", slots: 1, suspects: 1, want: queue.Plan{Start: []int{0}}},
		"and only once":                              {trees: "R", slots: 2, suspects: 1},
		"its run ends when nobody waits for it":      {trees: "R", slots: 2, want: queue.Plan{Stop: []int{0}}},
		"also beside a chain":                        {trees: "R.", slots: 4, want: queue.Plan{Start: []int{1}, Stop: []int{0}}},
		"but not the first run of an unknown main":   {trees: "~", slots: 1},
		"the rest go on, and main is not tested":     {trees: "G..", slots: 4, suspects: 1, want: queue.Plan{Start: []int{1, 2}}},
		"main gives its slot to an arrival":          {trees: "R.", slots: 1, suspects: 1, want: queue.Plan{Start: []int{1}, Stop: []int{0}}},
		"and keeps it if there is another":           {trees: "R.", slots: 2, suspects: 1, want: queue.Plan{Start: []int{1}}},
		"a second failure gives main a spare slot":   {trees: "G.f", slots: 2, suspects: 1, want: queue.Plan{Start: []int{0, 1}}},
		"which it does not get with no suspect":      {trees: "G.f", slots: 2, want: queue.Plan{Start: []int{1}}},
		"two suspects may be chance":                 {trees: "G.", slots: 1, suspects: 2, want: queue.Plan{Start: []int{1}}},
		"three put main first":                       {trees: "G.", slots: 1, suspects: 3, want: queue.Plan{Start: []int{0}}},
		"the other slots go to the chain":            {trees: "G...", slots: 2, suspects: 3, want: queue.Plan{Start: []int{0, 2}}},
		"a doubted main keeps its slot":              {trees: "R.", slots: 1, suspects: 3},
		"and is not started twice":                   {trees: "R.f", slots: 4, suspects: 3, want: queue.Plan{Start: []int{1}}},
		"but takes none from a run under way":        {trees: "G~", slots: 1, suspects: 3},
		"where most epics are bad, seven are chance": {trees: "G.", slots: 1, suspects: 7, history: often, want: queue.Plan{Start: []int{1}}},
		"and eight never are":                        {trees: "G.", slots: 1, suspects: 8, history: often, want: queue.Plan{Start: []int{0}}},
		"a time-out puts main first":                 {trees: "G.h", slots: 1, suspects: 1, want: queue.Plan{Start: []int{0}}},
		"the next to fail is a suspect too":          {trees: "Gf", slots: 1, suspects: 1, want: queue.Plan{Suspect: 1}},
	} {
		given := trees(c.trees, c.slots, 0)
		given.Suspects, given.History = c.suspects, c.history
		if got := queue.Next(given); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", story, got, c.want)
		}
	}
}

func TestHistoryWeighsTheRecentMost(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
	got := queue.History{Landed: 10, Returned: 4}.Observe(2, 1)
	if kept := 0.995 * 0.995 * 0.995; !near(got.Landed, 10*kept+2) || !near(got.Returned, 4*kept+1) {
		t.Errorf("got %+v", got)
	}
	if fresh, seen := (queue.History{}).FailureRate(), (queue.History{Landed: 6, Returned: 2}).FailureRate(); !near(fresh, 0.08) || !near(seen, 2.96/20) {
		t.Errorf("the rates are %v and %v", fresh, seen)
	}
}

func TestBatchesShrinkAsFailuresGrow(t *testing.T) {
	for returned, want := range map[int]int{0: 64, 10: 7, 50: 1} {
		s := queue.Snapshot{Chain: make([]queue.Trial, 1000), Slots: 1, History: queue.History{}.Observe(100-returned, returned)}
		if got := queue.Next(s).Start; !slices.Equal(got, []int{want}) {
			t.Errorf("with %d%% returned, started %v, want %d", returned, got, want)
		}
	}
}

func TestHistoryForgetsAndSurvivesStorage(t *testing.T) {
	history := queue.History{}.Observe(0, 100)
	for range 1000 {
		history = history.Observe(1, 0)
	}
	stored, err := json.Marshal(history)
	testkit.Must(t, err)
	var loaded queue.History
	testkit.Must(t, json.Unmarshal(stored, &loaded))
	if rate := loaded.FailureRate(); loaded != history || math.IsNaN(rate) || rate > 0.01 {
		t.Errorf("%s gives a failure rate of %v", stored, rate)
	}
}

// A restart or a changed config can leave any state at all, not only those that plans lead to.
func TestAnyStateGetsASoundPlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.StringMatching(`[.~GRfFtTh][.~fFtTh]{0,8}[.~f]{0,80}`).Draw(t, "trees")
		s := trees(letters, rapid.IntRange(1, 20).Draw(t, "slots"), rapid.IntRange(0, 2).Draw(t, "retries"))
		if s.Main.Green {
			s.Suspects = rapid.IntRange(0, 9).Draw(t, "suspects")
		}
		plan := queue.Next(s)
		all, busy := append([]queue.Trial{s.Main}, s.Chain...), -len(plan.Stop)
		for _, trial := range all {
			if trial.Running {
				busy++
			}
		}
		for _, k := range plan.Stop {
			all[k].Running = false
		}
		for _, k := range plan.Start {
			busy++
			if all[k].Running || all[k].Failures > s.Retries || busy > s.Slots {
				t.Fatalf("%+v starts %d", plan, k)
			}
			all[k].Running = true
		}
		if len(s.Chain)+s.Suspects > 0 && busy == 0 && plan.Suspect+plan.Stuck == 0 && !plan.MainRed {
			t.Fatalf("%+v leaves the queue standing", plan)
		}
	})
}
