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

// trees reads main and then the chain, a letter for each tree.
func trees(letters string, slots, retries int) queue.Snapshot {
	var all []queue.Trial
	for _, letter := range letters {
		all = append(all, map[rune]queue.Trial{
			'.': {}, '~': {Running: true}, 'G': {Green: true}, 'f': {Failures: 1}, 'F': {Failures: 2},
			't': {Inconclusive: 1}, 'T': {Inconclusive: 3},
		}[letter])
	}
	return queue.Snapshot{Main: all[0], Chain: all[1:], Slots: slots, Retries: retries}
}

func TestPlans(t *testing.T) {
	for story, c := range map[string]struct {
		given queue.Snapshot
		want  queue.Plan
	}{
		"an empty queue tests nothing":             {trees(".", 4, 0), queue.Plan{}},
		"main is not tested without a cause":       {trees("..", 4, 0), queue.Plan{Start: []int{1}}},
		"one slot tests a short chain whole":       {trees("G...", 1, 0), queue.Plan{Start: []int{3}}},
		"one slot bisects below a red tree":        {trees("G...f.", 1, 0), queue.Plan{Start: []int{2}}},
		"an arrival leaves runs alone":             {trees("G~~.", 2, 0), queue.Plan{}},
		"the longest green prefix lands":           {trees("GG~fG~", 4, 0), queue.Plan{Land: 4}},
		"green lands before anyone is blamed":      {trees("GGf", 4, 0), queue.Plan{Land: 1}},
		"red on green is the culprit":              {trees("Gf~", 4, 0), queue.Plan{Suspect: 1}},
		"red on unknown is not":                    {trees("G~f", 4, 0), queue.Plan{}},
		"doomed runs give up their slots":          {trees("G..f~~", 2, 0), queue.Plan{Start: []int{1, 2}, Stop: []int{4, 5}}},
		"a failure is rerun before blame":          {trees("Gf", 1, 1), queue.Plan{Start: []int{1}}},
		"the last retry settles it":                {trees("GF", 1, 1), queue.Plan{Suspect: 1}},
		"main is tested before blame":              {trees(".f.", 1, 0), queue.Plan{Start: []int{0}}},
		"main gets its retries too":                {trees("fF", 1, 1), queue.Plan{Start: []int{0}}},
		"a red main tests the whole chain first":   {trees("ff...", 2, 0), queue.Plan{MainRed: true, Start: []int{4, 3}}},
		"a red main blames nobody":                 {trees("fff", 2, 0), queue.Plan{MainRed: true}},
		"a time-out is tried again":                {trees("Gt", 1, 0), queue.Plan{Start: []int{1}}},
		"endless time-outs set a merge aside":      {trees("GT.", 1, 0), queue.Plan{Stuck: 1}},
		"but not before main has been tried":       {trees(".T.", 1, 0), queue.Plan{Start: []int{0}}},
		"a main with no verdict convicts nobody":   {trees("Tf", 1, 0), queue.Plan{Stuck: 1}},
		"a hanging merge cannot hide a main's fix": {trees("fTT", 1, 0), queue.Plan{MainRed: true, Stuck: 1}},
	} {
		if got := queue.Next(c.given); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", story, got, c.want)
		}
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
		letters := rapid.StringMatching(`[.~GfFtT][.~fFtT]{0,8}[.~f]{0,80}`).Draw(t, "trees")
		s := trees(letters, rapid.IntRange(1, 20).Draw(t, "slots"), rapid.IntRange(0, 2).Draw(t, "retries"))
		plan := queue.Next(s)
		all, busy := append([]queue.Trial{s.Main}, s.Chain...), -len(plan.Stop)
		for _, trial := range all {
			if trial.Running {
				busy++
			}
		}
		for _, k := range plan.Start {
			busy++
			if all[k].Running || all[k].Failures > s.Retries || busy > s.Slots {
				t.Fatalf("%+v starts %d", plan, k)
			}
			all[k].Running = true
		}
		if len(s.Chain) > 0 && busy == 0 && plan.Suspect+plan.Stuck == 0 && !plan.MainRed {
			t.Fatalf("%+v leaves the queue standing", plan)
		}
	})
}
