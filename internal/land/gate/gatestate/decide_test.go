package gatestate

import (
	"cmp"
	"slices"
	"testing"

	"landbot/internal/queue"
)

type story struct {
	runs, chain, suspects string
	redMain               string // the run that showed it
	rules                 Rules  // one slot, if none are given
	twist                 func(*Chain)
	want                  string
	left                  string // the runs afterwards, if they change
}

func play(t *testing.T, stories map[string]story) {
	t.Helper()
	for name, c := range stories {
		s, chain := stateOf(c.runs).suspecting(c.suspects), chainOf(c.chain, c.suspects)
		if c.redMain != "" {
			s.RedMain = new(runOf(c.redMain))
		}
		if c.twist != nil {
			c.twist(&chain)
		}
		c.rules.Slots = max(1, c.rules.Slots)
		if got := told(s.Decide(c.rules, chain, at(100)), s); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if got, want := s.shown(), cmp.Or(c.left, c.runs); got != want {
			t.Errorf("%s: the runs are %q, want %q", name, got, want)
		}
	}
}

func untested(c *Chain) { c.Tips[0].Waived = true }
func partial(c *Chain)  { c.Partial = true }

func TestBlameNeedsAFreshAlibi(t *testing.T) {
	play(t, map[string]story{
		"an old green makes only a suspect": {runs: "m:green@1 ma:red@2", chain: "ab", want: "suspect a, rebuild"},
		"so does a time-out":                {runs: "m:green@1 ma:hung@2", chain: "a", want: "suspect a, rebuild"},
		"a green begun with the failure convicts": {
			runs: "m:green@2 ma:red@2", chain: "a", want: "refuse a for ma:red@2, rebuild", left: "m:green@2",
		},
		"the last failure is the one that counts": {
			runs: "ma:red@1 m:green@2 ma:red@3", chain: "a", rules: Rules{Retries: 1}, want: "suspect a, rebuild",
		},
		"an unknown main is tested first":   {runs: "ma:red@2", chain: "ab", want: "test m"},
		"the rest go on":                    {runs: "m:green@1 ma:red@2", suspects: "a", chain: "b", want: "suspect a, test mb"},
		"with nothing else, main is tested": {runs: "m:green@1 ma:red@2", suspects: "a", want: "suspect a, test m"},
		"main's new green convicts": {
			runs: "ma:red@2 m:green@3", suspects: "a", want: "refuse a for ma:red@2", left: "m:green@3",
		},
		"so does a prefix's, which also lands": {
			runs: "m:green@1 ma:red@2 mbc:green@3", suspects: "a", chain: "bc",
			want: "refuse a for ma:red@2, land 2 on mbc:green@3", left: "m:green@1 mbc:green@3",
		},
		"a remembered green lands and convicts nobody": {
			runs: "mb:green@0 m:green@1 ma:red@2", suspects: "a", chain: "b", want: "suspect a, land 1 on mb:green@0",
		},
		"each suspect needs an alibi of its own": {
			runs: "ma:red@2 m:green@3 mb:red@4", suspects: "ab", want: "refuse a for ma:red@2, suspect b, test m", left: "m:green@3 mb:red@4",
		},
		"one is convicted as the next is suspected": {
			runs: "ma:red@2 m:green@3 mb:red@4", suspects: "a", chain: "b",
			want: "refuse a for ma:red@2, suspect b, rebuild", left: "m:green@3 mb:red@4",
		},
		"a tree that holds the suspect is no alibi": {
			runs: "m:green@1 ma:red@2 mbc:green@3", suspects: "a", chain: "bc",
			twist: func(c *Chain) { c.Tips[1].Brings = []string{"a"} }, want: "suspect a, land 2 on mbc:green@3",
		},
		"nor is a waived one": {
			runs: "m:green@1 ma:red@2 mb:waived@3", suspects: "a", chain: "B", want: "suspect a, land 1 on mb:waived@3",
		},
		"unless there are no tests": {
			runs: "m:waived@1 ma:red@2 mb:waived@3", suspects: "a", chain: "B", twist: untested,
			want: "refuse a for ma:red@2, land 1 on mb:waived@3", left: "m:waived@1 mb:waived@3",
		},
		"when main fails, the suspect regains its place": {runs: "ma:red@2 m:red@3", suspects: "a", chain: "b", want: "rebuild"},
		"and when main has moved": {
			runs: "n:green@3 ma:red@2", suspects: "a", twist: func(c *Chain) { c.Tips[0].Tree = "n" }, want: "rebuild",
		},
		"and when its merge has changed": {
			runs: "m:green@3 ma:red@2", suspects: "a", twist: func(c *Chain) { c.Suspects[0].Tree = "other" }, want: "rebuild",
		},
		"a suspect that is withdrawn is forgotten": {
			runs: "m:green@3 ma:red@2", suspects: "a", twist: func(c *Chain) { c.Suspects = nil }, left: "m:green@3",
		},
		"main's run then ends": {
			runs: "m:green@1 ma:red@2 m:running@3", suspects: "a", twist: func(c *Chain) { c.Suspects = nil }, left: "m:green@1",
		},
	})
}

func TestInAFixedChainOnlyMainIsAnAlibi(t *testing.T) {
	fixed := Rules{Fixed: true, Slots: 2}
	play(t, map[string]story{
		"main is tested again, and nothing else": {
			runs: "m:green@1 ma:red@2 mab:running@2", chain: "ab", rules: fixed, want: "test m", left: "m:green@1 ma:red@2",
		},
		"its run goes on": {runs: "m:green@1 ma:red@2 m:running@3", chain: "ab", rules: fixed},
		"and convicts":    {runs: "ma:red@2 m:green@3", chain: "ab", rules: fixed, want: "refuse a for ma:red@2, rebuild", left: "m:green@3"},
	})
}

func TestRedMain(t *testing.T) {
	play(t, map[string]story{
		"nobody is blamed, and a fix is sought": {runs: "ma:red@2 m:red@3", chain: "ab", want: "main is red by m:red@3, test mab"},
		"it stays red while it is tested again": {redMain: "m:red@3", chain: "a", want: "main is red by m:red@3, test ma"},
		"a fix lands":                           {runs: "m:red@3 ma:green@4", redMain: "m:red@3", chain: "a", want: "land 1 on ma:green@4"},
		"a main that has moved is not red":      {redMain: "old:red@3", runs: "ma:running@1", chain: "a"},
		"when it recovers, earlier failures are void": {
			runs: "ma:red@4 mab:running@4 m:green@5", redMain: "m:red@3", chain: "ab", want: "test mab", left: "m:green@5",
		},
		"also when a landing shows that": {
			runs: "ma:red@4 m:green@5", redMain: "old:red@3", chain: "a", want: "test ma", left: "m:green@5",
		},
		"but not those begun with its green run": {
			runs: "ma:red@5 m:green@5", redMain: "m:red@3", chain: "a", want: "refuse a for ma:red@5, rebuild", left: "m:green@5",
		},
		"nor earlier greens": {runs: "ma:green@4 m:green@5", redMain: "m:red@3", chain: "a", want: "land 1 on ma:green@4"},
	})
}

func TestRunsWithoutAVerdictBlameNobody(t *testing.T) {
	play(t, map[string]story{
		"the next try waits a moment": {runs: "m:green@1 ma:silent@96", chain: "a", want: "wait"},
		"and no longer":               {runs: "m:green@1 ma:silent@95", chain: "a", want: "test ma"},
		"after three, the merge is set aside with its tries back": {
			runs: "m:green@1 ma:silent@2 ma:silent@3 ma:stalled@4 mab:silent@4", chain: "ab",
			want: "set 1 aside for ma:stalled@4, rebuild", left: "m:green@1 mab:silent@4",
		},
		"so is one that main cannot judge": {
			runs: "ma:red@1 m:silent@2 m:silent@3 m:stalled@4", chain: "a", want: "set 1 aside for m:stalled@4, rebuild", left: "ma:red@1",
		},
		"and one that hides the fix for a red main": {
			runs: "m:red@1 ma:silent@2 ma:silent@3 ma:silent@4", redMain: "m:red@1", chain: "a",
			want: "set 1 aside for ma:silent@4, rebuild", left: "m:red@1",
		},
	})
}

func TestStartsAndStops(t *testing.T) {
	play(t, map[string]story{
		"a doomed run stops": {
			runs: "m:green@1 mab:red@2 mabc:red@1 mabc:running@2", chain: "abc", want: "test ma", left: "m:green@1 mab:red@2 mabc:red@1",
		},
		"two prefixes with one tree get one run": {
			chain: "ab", rules: Rules{Slots: 2}, twist: func(c *Chain) { c.Tips[2].Tree = "ma" }, want: "test ma",
		},
		"the waived front goes first":               {chain: "ABc", want: "waive mab"},
		"also when it is the whole chain":           {chain: "A", runs: "m:running@1", want: "waive ma"},
		"a tree that was seen to fail is tested":    {runs: "m:green@1 ma:red@2", chain: "A", rules: Rules{Retries: 1}, want: "test ma"},
		"unless there are no tests":                 {runs: "m:waived@1 ma:red@2", chain: "A", rules: Rules{Retries: 1}, twist: untested, want: "waive ma"},
		"an empty chain on a new main costs no run": {},
	})
}

func TestPartialChainOnlyLands(t *testing.T) {
	play(t, map[string]story{
		"a green prefix lands":        {runs: "ma:green@1 mab:running@1", chain: "a", twist: partial, want: "land 1 on ma:green@1"},
		"nothing starts":              {chain: "a", twist: partial},
		"nothing stops":               {runs: "m:green@1 mab:red@1 mabc:running@1", chain: "abc", twist: partial},
		"nobody is blamed":            {runs: "ma:red@1 m:green@2", chain: "a", twist: partial},
		"a red main stays red":        {runs: "m:red@1", redMain: "m:red@1", chain: "a", twist: partial, want: "main is red by m:red@1"},
		"no landing ends a suspicion": {runs: "m:green@1 ma:red@2 mb:green@3", suspects: "a", chain: "b", twist: partial, want: "suspect a"},
	})
}

func TestOnlyConvictionsAndTestedLandingsMakeHistory(t *testing.T) {
	s := stateOf("m:green@1 ma:red@2 mb:red@0").suspecting("ab")
	s.Decide(Rules{Slots: 1}, chainOf("", "ab"), at(3))
	s.Landed(runOf("mc:waived@3"), make([]string, 5))
	s.Landed(runOf("md:green@3"), make([]string, 2))
	if want := (queue.History{}).Observe(0, 1).Observe(2, 0); s.History != want {
		t.Errorf("got %+v, want %+v", s.History, want)
	}
}

func TestWhoStaysOutOfTheChain(t *testing.T) {
	for name, c := range map[string]struct {
		runs   string
		policy string
		main   Tip
		want   []string
	}{
		"the suspects":            {"m:green@1 ma:red@2 mb:red@3", "", Tip{Tree: "m"}, []string{"a", "b"}},
		"none on another main":    {"n:green@1 m:green@1 ma:red@2 mb:red@3", "", Tip{Tree: "n"}, nil},
		"none once main failed":   {"ma:red@2 mb:red@3 m:red@4", "", Tip{Tree: "m"}, nil},
		"none under a new policy": {"m:green@1 ma:red@2 mb:red@3", "new", Tip{Tree: "m"}, nil},
	} {
		if got := stateOf(c.runs).suspecting("ab").Suspected(Rules{Policy: c.policy}, c.main); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
