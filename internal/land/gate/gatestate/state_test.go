package gatestate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/queue"
)

func TestNewestVerdictReplacesWhatContradictsIt(t *testing.T) {
	for _, c := range []struct{ before, added, want string }{
		{"m:green@1 ma:green@1", "m:red@2", "ma:green@1 m:red@2"},
		{"m:red@1", "m:red@2", "m:red@1 m:red@2"},
		{"m:red@1 m:silent@2 ma:red@1", "m:green@3", "ma:red@1 m:green@3"},
		{"m:green@1 m:running@2", "m:green@3", "m:running@2 m:green@3"},
		{"m:green@1", "m:running@2", "m:green@1 m:running@2"},
		{"m:green@1 m:silent@2", "m:silent@3", "m:green@1 m:silent@2 m:silent@3"},
		{"ma:green@1 m:green@1 m:silent@2 m:silent@3", "m:silent@4", "ma:green@1 m:silent@2 m:silent@3 m:silent@4"},
	} {
		s := stateOf(c.before)
		s.Add(runOf(c.added))
		if got := s.shown(); got != c.want {
			t.Errorf("%s and then %s: got %q, want %q", c.before, c.added, got, c.want)
		}
	}
}

func TestTrialsCountEachTreesRuns(t *testing.T) {
	s := stateOf("m:green@1 m:running@2 ma:hung@1 ma:red@2 mab:silent@1 mab:stalled@2 mabc:red@1")
	want := []queue.Trial{{Green: true, Running: true}, {Failures: 2, TimedOut: true}, {Inconclusive: 2}, {Failures: 1}, {}}
	if got := s.Trials(chainOf("abcd", "").Tips); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := s.Running(); len(got) != 1 || got[0].Candidate != "m:running@2" {
		t.Errorf("running: %+v", got)
	}
}

func TestStalledRunIsReportedUntilCIBeginsAnother(t *testing.T) {
	for runs, want := range map[string]bool{
		"m:silent@1": false, "m:stalled@1": true, "m:stalled@1 ma:running@2 mb:silent@2 mc:waived@2": true,
		"m:stalled@1 ma:green@2": false, "m:stalled@1 ma:red@2": false,
		"m:misnamed@1": true, "m:misnamed@1 ma:underway@2": false,
	} {
		var s State
		for text := range strings.FieldsSeq(runs) {
			s.Add(runOf(text))
		}
		if got := s.Stalled != nil; got != want {
			t.Errorf("%s: stalled is %v", runs, got)
		}
	}
	for age, want := range map[int]bool{86400: true, 86401: false} {
		s := State{Stalled: new(runOf("m:stalled@0"))}
		s.Forget(Rules{}, chainOf("", ""), at(age))
		if got := s.Stalled != nil; got != want {
			t.Errorf("after %d s, stalled is %v", age, got)
		}
	}
}

func TestTakeKnowsWhenARunBegan(t *testing.T) {
	for name, c := range map[string]struct {
		run     string
		outcome Outcome
		begun   int
		ended   bool
	}{
		"it goes on":               {"m:running@1", outcomes["running"], 1, false},
		"it ends":                  {"m:running@1", outcomes["red"], 1, true},
		"it has yet to be started": {"m:running@1", Outcome{Result: Running, Unstarted: true}, 9, false},
		"it never began":           {"m:running@1", outcomes["stalled"], 1, true},
		"a green one turned red":   {"m:green@1", outcomes["red"], 9, true},
		"a green one is run again": {"m:green@1", outcomes["running"], 9, false},
	} {
		s := stateOf(c.run + " ma:running@1")
		got := s.Take(s.Runs[0], c.outcome, at(9))
		if !reflect.DeepEqual(got.Outcome, c.outcome) || !got.Begun().Equal(at(c.begun)) || got.Ended.Equal(at(9)) != c.ended || got.Ended.IsZero() == c.ended {
			t.Errorf("%s: got %+v", name, got)
		}
		if want := []Run{runOf("ma:running@1"), got}; !reflect.DeepEqual(s.Runs, want) || s.Stalled != nil && got.Result == Running {
			t.Errorf("%s: the state is %+v", name, s)
		}
	}
}

func TestRestartedFailureNeedsANewerAlibi(t *testing.T) {
	s := stateOf("m:green@1 ma:running@1")
	s.Take(s.Take(s.Runs[1], Outcome{Result: Running, Unstarted: true}, at(5)), outcomes["red"], at(6))
	if got := told(s.Decide(Rules{Slots: 1}, chainOf("a", ""), at(6)), s); got != "suspect a, rebuild" {
		t.Errorf("got %q", got)
	}
}

func TestLandingMakesTheTestedTreeGreen(t *testing.T) {
	s, run := &State{}, runOf("ma:green@1")
	run.Tested = "rebuilt"
	s.Landed(run, make([]string, 1))
	s.Landed(runOf("mb:waived@1"), make([]string, 1))
	if !s.trial("rebuilt").Green || len(s.Runs) != 1 {
		t.Errorf("got %+v", s.Runs)
	}
}

func TestForget(t *testing.T) {
	reverted := func(c *Chain) { c.Revert = "new" }
	for name, c := range map[string]story{
		"all but greens, outside the chain": {runs: "ma:red@1 mx:running@1 my:red@1 mz:green@1", chain: "a", left: "ma:red@1 mz:green@1"},
		"not a suspect's runs":              {runs: "ma:red@1", suspects: "a", left: "ma:red@1"},
		"nothing on a partial chain":        {runs: "mx:running@1 my:red@1", twist: partial, left: "mx:running@1 my:red@1"},
		"all under a new policy":            {runs: "m:green@1 ma:running@1", chain: "a", rules: Rules{Policy: "new"}},
		"every green after a revert":        {runs: "ma:green@1 mx:green@1 mab:running@1", chain: "ab", twist: reverted, left: "mab:running@1"},
		"none for a revert that is known":   {runs: "ma:green@1", twist: func(c *Chain) { c.Revert = "known" }, left: "ma:green@1"},
		"a waiver that no longer holds":     {runs: "m:waived@1 ma:waived@1 mab:waived@1 mx:waived@1", chain: "Ab", left: "ma:waived@1"},
		"the failures after two minutes of red main": {
			runs: "m:red@-21 ma:red@1 mab:silent@1", redMain: "m:red@-21", chain: "ab", left: "mab:silent@1",
		},
		"not sooner":                 {runs: "m:red@-20", redMain: "m:red@-20", left: "m:red@-20"},
		"not while a fix is sought":  {runs: "m:red@-21 ma:running@1", redMain: "m:red@-21", chain: "a", left: "m:red@-21 ma:running@1"},
		"not between main's retries": {runs: "m:red@1", redMain: "m:red@-21", rules: Rules{Retries: 1}, left: "m:red@1"},
	} {
		s, chain := stateOf(c.runs), chainOf(c.chain, c.suspects)
		s.Revert, s.History = "known", queue.History{Landed: 3}
		if c.redMain != "" {
			s.RedMain = new(runOf(c.redMain))
		}
		if c.twist != nil {
			c.twist(&chain)
		}
		s.Forget(c.rules, chain, at(100))
		if got := s.shown(); got != c.left || s.History.Landed != 3 || s.Policy != c.rules.Policy || chain.Revert != "" && s.Revert != chain.Revert {
			t.Errorf("%s: got %q in %+v", name, got, s)
		}
	}
}

func TestOnlyTheNewestGreensOutsideTheChainAreKept(t *testing.T) {
	s := stateOf("m:green@0")
	for i := range 40 {
		s.Add(runOf(fmt.Sprintf("x%d:green@1", i)))
	}
	s.Forget(Rules{}, chainOf("", ""), at(2))
	if len(s.Runs) != 33 || s.Runs[0].Tree != "m" || s.Runs[1].Tree != "x8" {
		t.Errorf("got %s", s.shown())
	}
}

func TestCloneSharesNothingThatChanges(t *testing.T) {
	s := stateOf("m:green@2 ma:red@1").suspecting("a")
	clone := s.Clone()
	s.Decide(Rules{Slots: 1}, chainOf("", ""), at(3))
	s.Drop(func(Run) bool { return true })
	if want := stateOf("m:green@2 ma:red@1").suspecting("a"); !reflect.DeepEqual(&clone, want) {
		t.Errorf("got %+v", clone)
	}
}

func TestFindingQuotesTheOutcome(t *testing.T) {
	got := Outcome{What: "what", URL: "url", Output: "output", Unstarted: true}.Explained()
	if got != (checks.GateRun{What: "what", URL: "url", Output: "output", Unstarted: true}) {
		t.Errorf("got %+v", got)
	}
}

// The first release knew no suspects, restarts or reverts.
const firstRelease = `{"policy":"p","history":{"landed":3,"returned":1},"runs":[
{"tree":"m","tested":"m","candidate":"c0","started":"2026-01-01T10:00:00Z","ended":"2026-01-01T10:05:00Z","result":"green"},
{"tree":"ma","tested":"ma","candidate":"c1","started":"2026-01-01T11:00:00Z","result":"running"},
{"tree":"mab","tested":"mab","candidate":"c2","started":"2026-01-01T10:10:00Z","result":"inconclusive","what":"timed out"}]}`

func TestStateOfTheFirstReleaseGoesOnAndSuspectsSurviveStorage(t *testing.T) {
	load := func(stored []byte) *State {
		s := &State{}
		if err := json.Unmarshal(stored, s); err != nil {
			t.Fatal(err)
		}
		return s
	}
	s, rules := load([]byte(firstRelease)), Rules{Policy: "p", Slots: 1}
	now := s.Runs[1].Started.Add(1)
	s.Forget(rules, chainOf("ab", ""), now)
	if got := told(s.Decide(rules, chainOf("ab", ""), now), s); got != "" || s.shown() != "c0 c1 c2" {
		t.Fatalf("got %q with the runs %s", got, s.shown())
	}
	s.Take(s.Running()[0], outcomes["hung"], now)
	s.Decide(rules, chainOf("ab", ""), now)
	stored, err := json.Marshal(s)
	if again := load(stored); err != nil || !reflect.DeepEqual(again, s) || !slices.Equal(again.Suspected(rules, Tip{Tree: "m"}), []string{"a"}) {
		t.Errorf("stored %s (%v)", stored, err)
	}
}
