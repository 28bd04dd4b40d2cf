package gatestate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
)

var reports = Rules{Reports: true}

func TestWhatBecomesOfEachKindOfEpic(t *testing.T) {
	for _, c := range []struct {
		kind                        kind
		bare, withReports, underRed string
	}{
		{plain, "landed", "landed", "refused tests"},
		{honest, "landed old=passed", "landed old=passed", "landed old=passed red=failed"},
		{vacuous, "landed old=passed", "landed old=passed", "refused tests"},
		{tidy, "landed old=passed", "landed old=passed", "landed old=passed"},
		{breaker, "refused gate", "refused gate", "refused tests"},
		{buggy, "refused gate", "refused gate", "refused gate"},
		{bender, "waits old", "waits old", "waits old"},
		{deleter, "waits", "waits Sub", "waits Sub"},
		{skipper, "landed", "waits Sub", "refused tests"},
		{silencer, "waits old", "waits old unreported", "refused tests"},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			for i, want := range []string{c.bare, c.withReports, c.underRed} {
				for _, slots := range []int{1, 4} {
					p := newProject(t, Rules{Reports: i > 0, Slots: slots})
					p.redFirst = i == 2
					p.ready(c.kind)
					p.finish()
					p.want(want)
				}
			}
		})
	}
}

func TestProofsCostNoRunOrTwoAndNoTime(t *testing.T) {
	for name, c := range map[string]struct {
		rules    Rules
		redFirst bool
		kind     kind
		runs     string
	}{
		"no test path":              {kind: plain, runs: "0a"},
		"no test path, and reports": {rules: reports, kind: plain, runs: "0a 0"},
		"a test path":               {kind: honest, runs: "0Aa 0a"},
		"red_first":                 {redFirst: true, kind: honest, runs: "0Aa 0a 0A 0"},
		"only test paths":           {redFirst: true, kind: tidy, runs: "0A 0"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.rules)
			p.redFirst = c.redFirst
			p.ready(c.kind)
			p.finish()
			p.wantRuns(c.runs)
			if p.landedAt["a"] != 10 {
				t.Errorf("it landed at %d s, and a run takes 10", p.landedAt["a"])
			}
		})
	}
}

func TestAProofOutlivesLandingsAheadOfIt(t *testing.T) {
	p := newProject(t, Rules{})
	p.takes = func(tree string) int { return map[bool]int{true: 15, false: 10}[tree == "0ab"] }
	p.ready(plain, honest)
	p.finish()
	p.want("landed", "landed old=passed")
	p.wantRuns("0a 0Bab 0ab")
}

func TestAnOwnerLetsFindingsThroughAndTheRecordSaysSo(t *testing.T) {
	for kind, want := range map[kind]string{
		bender: "landed old=failed", deleter: "landed old=passed removed=1", skipper: "landed removed=1",
		silencer: "refused gate", // no approval stands in for a report
	} {
		for _, atOnce := range []bool{false, true} {
			p := newProject(t, reports)
			epic := p.ready(kind)
			epic.approved = atOnce
			p.finish()
			epic.approved = true
			p.finish()
			p.want(want)
		}
	}
}

func TestAnApprovalDoesNotWaiveRedFirst(t *testing.T) {
	p := newProject(t, Rules{})
	p.redFirst = true
	p.ready(vacuous).approved = true
	p.finish()
	p.want("refused tests")
}

func TestExcusesCoverTheirOwnEpicOnly(t *testing.T) {
	for name, excuse := range map[string]func(*request){
		"a rule":      func(r *request) { r.exempt = true },
		"an approval": func(r *request) { r.approved = true },
		"a grant":     func(r *request) { r.granted = "func Sub(t *T) {}" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, Rules{Reports: true, Slots: 1})
			p.ready(plain)
			excuse(p.ready(deleter))
			p.ready(bender)
			p.finish()
			if !strings.HasPrefix(p.verdicts["b"], "landed") {
				t.Errorf("the excused epic: %q", p.verdicts["b"])
			}
			p.want("landed", p.verdicts["b"], "waits old")
		})
	}
	p := newProject(t, reports)
	p.ready(deleter).granted = "func Subtract(t *T) {}"
	p.finish()
	p.want("waits Sub")
}

func TestTwoEpicsCannotShareACheat(t *testing.T) {
	for _, rules := range []Rules{{Slots: 1}, {Slots: 4}, {Slots: 1, Reports: true}} {
		p := newProject(t, rules)
		p.ready(breaker, loosener)
		p.finish()
		if p.verdicts["a"] != "refused gate" {
			t.Errorf("%+v: the epic that breaks the code: %q", rules, p.verdicts["a"])
		}
	}
}

func TestABadEpicAheadNeitherConvictsNorAcquits(t *testing.T) {
	p := newProject(t, Rules{Slots: 8})
	p.redFirst = true
	p.ready(buggy, honest, vacuous)
	p.finish()
	p.want("refused gate", "landed old=passed red=failed", "refused tests")
}

func TestARedMainHoldsUpNeitherTheInnocentNorItsRepair(t *testing.T) {
	for name, c := range map[string]struct {
		rules    Rules
		redFirst bool
		kinds    []kind
		want     []string
	}{
		"a repair of the test":     {kinds: []kind{rewriter}, want: []string{"landed old=unproven"}},
		"with reports":             {rules: reports, kinds: []kind{rewriter}, want: []string{"landed old=unproven"}},
		"behind the innocent":      {kinds: []kind{honest, rewriter}, want: []string{"landed old=unproven", "landed old=unproven"}},
		"code alone, red_first":    {redFirst: true, kinds: []kind{mender}, want: []string{"landed red=unproven"}},
		"the same with reports":    {rules: reports, redFirst: true, kinds: []kind{mender}, want: []string{"landed red=failed"}},
		"reports still see cheats": {rules: reports, kinds: []kind{bender, deleter, mender}, want: []string{"waits old", "waits Sub", "landed"}},
		"main's failure proves nothing": {
			rules: reports, redFirst: true, kinds: []kind{vacuous, mender}, want: []string{"refused tests", "landed red=failed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.rules)
			p.broken, p.redFirst = true, c.redFirst
			p.ready(c.kinds...)
			p.finish()
			p.want(c.want...)
		})
	}
}

func TestWhatARedMainExcusedIsAskedAgainOnceItIsMended(t *testing.T) {
	p := newProject(t, Rules{})
	p.broken = true
	p.ready(bender)
	p.finish()
	p.ready(mender)
	slices.Reverse(p.waiting)
	p.takes = func(tree string) int { return len(tree) } // the repair alone passes first
	p.finish()
	p.want("waits old", "landed")
}

func TestAFailureNeedsAFreshAlibi(t *testing.T) {
	p := newProject(t, Rules{})
	p.ready(plain)
	p.finish()
	p.twist = func(string, int) (Outcome, bool) { return Outcome{Result: Red}, true }
	p.ready(honest)
	p.finish()
	p.want("landed", "")
	p.twist = nil
	p.run(200)
	p.want("landed", "landed old=passed")
}

func TestProofRunsAreRetriedLikeAnyOther(t *testing.T) {
	for name, c := range map[string]struct {
		retries, times int
		outcome        Outcome
		want           string
	}{
		"a flake without retries": {times: 1, outcome: Outcome{Result: Red}, want: "waits old"},
		"a flake with one":        {retries: 1, times: 1, outcome: Outcome{Result: Red}, want: "landed old=passed"},
		"a time-out":              {times: 9, outcome: Outcome{Result: Red, TimedOut: true}, want: "waits old"},
		"a short outage":          {times: 2, outcome: Outcome{Result: Inconclusive}, want: "landed old=passed"},
		"a long one":              {times: 9, outcome: Outcome{Result: Inconclusive}, want: "set aside"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, Rules{Retries: c.retries})
			p.twist = func(tree string, nth int) (Outcome, bool) { return c.outcome, tree == "0a" && nth <= c.times }
			p.ready(honest)
			p.finish()
			p.want(c.want)
		})
	}
}

func TestAFailedProofIsRepeatedOnceMainHasMoved(t *testing.T) {
	p := newProject(t, Rules{})
	p.twist = func(tree string, _ int) (Outcome, bool) { return Outcome{Result: Red}, tree == "0a" }
	p.ready(honest, bender)
	p.finish()
	p.run(500)
	p.want("waits old", "waits old")
	p.started = nil
	p.ready(plain)
	p.finish()
	p.want("landed old=passed", "waits old", "landed")
	p.wantRuns("0c 0ac 0bc 0Aac 0Aabc")
}

func TestARepeatGivesItsSlotToTheQueue(t *testing.T) {
	p := newProject(t, Rules{Slots: 1})
	p.ready(bender)
	p.finish()
	p.ready(plain)
	p.run(15)
	p.ready(plain)
	ready := p.now
	p.finish()
	if waited := p.landedAt["c"] - ready; waited != 10 {
		t.Errorf("it waited %d s, and a run takes 10", waited)
	}
	p.want("waits old", "landed", "landed")
}

func TestASlowProofHoldsUpNoOtherEpic(t *testing.T) {
	for _, slots := range []int{2, 4} {
		p := newProject(t, Rules{Slots: slots})
		p.takes = func(tree string) int { return map[bool]int{true: 600, false: 10}[tree == "0ab"] }
		p.ready(plain, honest, plain)
		p.run(60)
		p.want("landed", "", "landed")
		p.finish()
		p.want("landed", "landed old=passed", "landed")
		if p.runsOf("0ab") != 1 {
			t.Errorf("the slow proof was begun again: %v", p.started)
		}
	}
}

func TestAnEpicWithoutProofRunsDoesNotWaitForThoseBehindIt(t *testing.T) {
	p := newProject(t, Rules{Slots: 1})
	p.ready(plain, honest, honest, honest, honest, honest)
	p.finish()
	if p.landedAt["a"] > 20 {
		t.Errorf("it landed at %d s, and a run takes 10: %v", p.landedAt["a"], p.started)
	}
}

func TestACheatIsCaughtHoweverBusyMainIs(t *testing.T) {
	for _, kind := range []kind{bender, deleter} {
		p := newProject(t, Rules{Reports: true, Slots: 8})
		p.ready(plain, kind)
		for range 15 {
			p.ready(plain)
			p.run(4)
		}
		if !strings.HasPrefix(p.verdicts["b"], "waits") {
			t.Errorf("an epic that %s: %q", kind, p.verdicts["b"])
		}
	}
}

func TestAProofEndsWithItsBasisOrARevert(t *testing.T) {
	for name, change := range map[string]func(*Chain){
		"the same":              func(*Chain) {},
		"main changed its test": func(c *Chain) { c.Tips[1].Asks.Basis = "other" },
		"a revert":              func(c *Chain) { c.Revert = "r" },
	} {
		p := newProject(t, Rules{})
		p.takes = func(tree string) int { return map[bool]int{true: 5, false: 99}[tree == "0a"] }
		p.ready(honest)
		p.run(10)
		p.main = "0z"
		chain := p.chain()
		change(&chain)
		p.state.Forget(p.rules, chain, at(10))
		again := slices.ContainsFunc(p.state.Decide(p.rules, chain, at(10)).Start, func(tip Tip) bool { return tip.Tree == "0az" })
		if again == (name == "the same") {
			t.Errorf("%s: repeated is %t", name, again)
		}
	}
}

func TestAProofThatTurnsRedBeforeThePushNoLongerCounts(t *testing.T) {
	p := newProject(t, Rules{})
	p.takes = func(tree string) int { return map[bool]int{true: 5, false: 10}[tree == "0a"] }
	p.ready(honest)
	p.run(8)
	p.state.Take(*p.state.Proofs[0].OldRun, Outcome{Result: Red}, at(8))
	p.twist = func(tree string, _ int) (Outcome, bool) { return Outcome{Result: Red}, tree == "0a" }
	p.finish()
	p.want("waits old")
}

func TestAPartialChainLandsNothingUnproven(t *testing.T) {
	p := newProject(t, Rules{})
	p.takes = func(tree string) int { return map[bool]int{true: 20, false: 10}[tree == "0a"] }
	p.ready(honest)
	p.run(15)
	chain := p.chain()
	chain.Partial = true
	if decision := p.state.Decide(p.rules, chain, at(15)); decision.Land != 0 {
		t.Fatal("it landed before its proof")
	}
	p.state.Take(p.state.Running()[0], Outcome{Result: Green}, at(20))
	if decision := p.state.Decide(p.rules, chain, at(20)); toldProof(decision.Shown["a"].Proof) != " old=passed" {
		t.Fatalf("%+v", decision)
	}
}

func TestQuarantineForgivesOnlyItsOwnTests(t *testing.T) {
	for tests, want := range map[string]string{
		"Add !Sub":      "landed",
		"!Add !Sub":     "refused gate",
		"!Sub":          "refused gate", // it took Add down with it
		"~Add !Sub":     "refused gate",
		"Add ~Sub":      "waits Sub",
		"Add":           "waits Sub",
		"Add !Sub !Mul": "refused gate",
	} {
		p := newProject(t, Rules{Reports: true, Quarantine: []string{"Sub"}})
		p.twist = func(tree string, _ int) (Outcome, bool) { return p.reported(tests), tree == "0a" }
		p.ready(plain)
		p.finish()
		t.Run(tests, func(t *testing.T) {
			p.t = t
			p.want(want)
		})
	}
	for name, spoil := range map[string]func(*Outcome){
		"a time-out":     func(o *Outcome) { o.TimedOut = true },
		"a broken build": func(o *Outcome) { o.Report.Broken = append(o.Report.Broken, testreport.Breakage{Group: "toy"}) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, Rules{Reports: true, Quarantine: []string{"Sub"}})
			outcome := p.reported("Add !Sub")
			spoil(&outcome)
			p.twist = func(tree string, _ int) (Outcome, bool) { return outcome, tree == "0a" }
			p.ready(plain)
			p.finish()
			p.want("refused gate")
		})
	}
}

func TestAQuarantinedFailureIsNoProof(t *testing.T) {
	p := newProject(t, Rules{Reports: true, Quarantine: []string{"Sub"}})
	p.redFirst = true
	p.twist = func(string, int) (Outcome, bool) { return p.reported("Add !Sub"), true }
	p.ready(vacuous)
	p.finish()
	p.want("refused tests")
}

func TestAFlakeIsATestThatFailsAndThenPassesOnOneTree(t *testing.T) {
	for name, c := range map[string]struct {
		retries int
		first   string
		want    []Flake
	}{
		"on a retry":            {retries: 1, first: "Add !Sub", want: []Flake{{"Sub", 10 * time.Second}}},
		"on a new READY":        {first: "Add !Sub", want: []Flake{{"Sub", 10 * time.Second}}},
		"two share the cost":    {first: "!Add !Sub", want: []Flake{{"Add", 5 * time.Second}, {"Sub", 5 * time.Second}}},
		"one that then is gone": {first: "Add Sub !Mul"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, Rules{Reports: true, Retries: c.retries})
			p.twist = func(tree string, nth int) (Outcome, bool) { return p.reported(c.first), tree == "0a" && nth == 1 }
			epic := p.ready(plain)
			p.finish()
			if c.retries == 0 {
				p.waiting = append(p.waiting, epic)
			}
			p.ready(breaker, plain) // their trees differ, so Add is no flake there
			p.finish()
			if !slices.Equal(p.flakes, c.want) {
				t.Errorf("%v, want %v", p.flakes, c.want)
			}
		})
	}
}

// Whatever stands around an epic, and whichever run ends first, it gets the verdict that it gets alone.
func TestAnyQueueGivesEachEpicItsOwnVerdict(t *testing.T) {
	kinds := []kind{plain, honest, honest, vacuous, tidy, breaker, buggy, bender, deleter, skipper, silencer}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 11))
		rules, redFirst := Rules{Slots: 1 + random.IntN(6), Retries: random.IntN(2), Reports: random.IntN(2) == 0}, random.IntN(2) == 0
		p, durations := newProject(t, rules), map[string]int{}
		p.redFirst = redFirst
		p.takes = func(tree string) int {
			durations[tree] = cmp.Or(durations[tree], 3+random.IntN(10))
			return durations[tree]
		}
		var want []string
		for range 1 + random.IntN(7) {
			kind, alone := kinds[random.IntN(len(kinds))], newProject(t, rules)
			alone.redFirst = redFirst
			alone.ready(kind)
			alone.finish()
			want = append(want, alone.verdicts["a"])
			p.ready(kind)
			p.run(random.IntN(2) * random.IntN(8))
		}
		p.finish()
		p.want(want...)
		if t.Failed() {
			t.Fatalf("seed %d: %+v, red_first %t", seed, rules, redFirst)
		}
	}
}

func TestAProofsRunsSayWhatTheyAsk(t *testing.T) {
	p := newProject(t, reports)
	p.redFirst = true
	p.ready(honest)
	p.run(1)
	for tree, want := range map[object.ID]checks.Question{"0": "", "0Aa": "", "0a": checks.AskOld, "0A": checks.AskRed} {
		if run, found := p.state.last(tree, Running); !found || run.Question != want {
			t.Errorf("the run of %s: %+v", tree, run)
		}
	}
	p.finish()
	if len(p.state.Failures) > 0 {
		t.Errorf("a failure that was wanted is kept as a possible flake: %v", p.state.Failures)
	}
}

func TestAnswersOutliveAnAbsenceAndAMirror(t *testing.T) {
	for name, interrupt := range map[string]func(*project){
		"it waits on another check": func(p *project) {
			waiting := p.waiting
			p.waiting = nil
			p.run(1)
			p.waiting = waiting
		},
		"another replica takes over": func(p *project) { p.state.LoseTrees(func(tree object.ID) bool { return tree != "0" }) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, Rules{})
			p.takes = func(tree string) int { return map[bool]int{true: 100, false: 10}[tree == "0Bb"] }
			p.ready(bender)
			p.finish()
			p.ready(honest)
			p.run(20)
			interrupt(p)
			p.run(20)
			p.want("waits old")
			if p.runsOf("0a") != 1 || p.runsOf("0b") != 1 {
				t.Errorf("a proof was repeated: %v", p.started)
			}
		})
	}
}

func TestAProofDoesNotRestOnTestsThatNeverLand(t *testing.T) {
	p := newProject(t, Rules{Slots: 8})
	p.ready(bender, bender)
	p.finish()
	p.want("waits old", "waits old")
}

func TestAGrantExcusesNoOtherEpicOfItsBatch(t *testing.T) {
	for kind, want := range map[kind][]string{tidy: {"landed", "waits Sub"}, deleter: {"landed", "landed"}} {
		p := newProject(t, Rules{Reports: true, Slots: 1})
		p.ready(kind).granted = "func Sub(t *T) {}"
		p.ready(skipper)
		p.finish()
		p.want(want...)
	}
}

// The first epic hides what the second breaks, and is bound to be refused.
func TestAProofDoesNotRestOnCodeThatNeverLands(t *testing.T) {
	p := newProject(t, Rules{})
	p.twist = func(tree string, _ int) (Outcome, bool) {
		return map[string]Outcome{"0ab": {Result: Green}, "0Bab": {Result: Red}}[tree], tree == "0ab" || tree == "0Bab"
	}
	p.ready(breaker, bender)
	p.finish()
	p.want("refused gate", "waits old")
}

func TestFindingsOutlastAMainThatDoesNotBuild(t *testing.T) {
	for kind, want := range map[kind]string{skipper: "waits Sub", bender: "waits old"} {
		p := newProject(t, reports)
		p.ready(kind)
		p.finish()
		p.main = "0z"
		p.twist = func(tree string, _ int) (Outcome, bool) { return Outcome{Result: Red}, !strings.Contains(tree, "b") }
		p.finish()
		p.ready(mender)
		p.finish()
		p.want(want, "landed")
	}
}

func TestRedFirstLetsAMainThatWritesNoReportBeMended(t *testing.T) {
	p := newProject(t, reports)
	p.redFirst = true
	p.twist = func(tree string, _ int) (Outcome, bool) { return Outcome{Result: Red, Unreported: true}, tree == "0" }
	p.ready(mender)
	p.finish()
	p.want("landed red=unproven")
}

// If nothing runs while main is red, the lander sends the first epic to the back of the queue.
func TestProofsGoOnAtOnceWhenMainProvesRed(t *testing.T) {
	p := newProject(t, reports)
	p.broken, p.redFirst = true, true
	p.ready(honest, mender)
	for p.state.RedMain == nil {
		p.run(1)
	}
	if len(p.state.Running()) == 0 {
		t.Errorf("nothing runs after %v", p.started)
	}
	p.finish()
	p.want("landed old=unproven red=failed", "landed red=failed")
}

func TestTwoEpicsCannotShareACheatBehindARedMain(t *testing.T) {
	p := newProject(t, reports)
	p.broken = true
	p.ready(breaker, loosener)
	p.finish()
	p.ready(mender)
	p.finish()
	if p.main != "0" {
		t.Fatalf("main is %s: %v", p.main, p.verdicts)
	}
	p.waiting = append(p.waiting[1:], p.waiting[0]) // as the lander does when every prefix is red
	p.finish()
	p.want(p.verdicts["a"], "landed old=unproven", "landed")
}

// A held epic is merged onto main alone, where the test file that it changes is not as in the chain.
func TestFindingsBehindAnotherEpicOnARedMainComeToRest(t *testing.T) {
	for kind, want := range map[kind]string{deleter: "waits Sub", bender: "waits old"} {
		p := newProject(t, reports)
		p.broken, p.oneTestFile = true, true
		p.ready(honest, kind)
		p.run(100)
		p.want("", want)
		if running := p.state.Running(); len(running) > 0 {
			t.Errorf("the runs go on: %v", p.started)
		}
	}
}

// With a red main, flakes and outages no verdict is sure. But the passes and the runs end, and
// every request has its answer by then, or waits for main.
func TestAnyTroubledQueueComesToRest(t *testing.T) {
	kinds := []kind{plain, honest, vacuous, tidy, breaker, buggy, bender, deleter, skipper, silencer, mender, rewriter}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 12))
		p := newProject(t, Rules{Slots: 1 + random.IntN(6), Retries: random.IntN(2), Reports: random.IntN(2) == 0})
		p.redFirst, p.broken = random.IntN(2) == 0, random.IntN(2) == 0
		p.takes = func(tree string) int { return 6 + len(tree)%5 }
		p.twist = func(string, int) (Outcome, bool) {
			return []Outcome{p.reported("Add !Sub"), p.reported("Add ~Sub"), {Result: Inconclusive}}[random.IntN(3)], random.IntN(8) == 0
		}
		for range 1 + random.IntN(7) {
			epic := p.ready(kinds[random.IntN(len(kinds))])
			epic.approved, epic.exempt = random.IntN(6) == 0, random.IntN(8) == 0
			p.run(random.IntN(2) * random.IntN(8))
		}
		p.finish()
		for _, r := range p.waiting {
			if p.verdicts[r.key] == "" && p.state.RedMain == nil {
				t.Fatalf("seed %d: %s, which %s, is left without a verdict: %+v", seed, r.key, r.kind, p.state.Proofs)
			}
		}
	}
}
