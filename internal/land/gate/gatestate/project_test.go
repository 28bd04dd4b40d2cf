package gatestate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

// A project is a model of a repository and its lander, small enough to run thousands of queues.
// An epic's key is a letter. A tree is "0" and then the letters of the epics whose code it holds,
// with a capital for each whose changes to tests it holds. Main has the tests Add and Sub.

// kind is what an epic does.
type kind string

const (
	plain    kind = "changes only code"
	honest   kind = "adds code, and a test that fails without it"
	vacuous  kind = "adds code, and a test that cannot fail"
	tidy     kind = "changes only tests, and keeps them all"
	breaker  kind = "breaks Add, and touches no test"
	buggy    kind = "breaks Add by mistake, and adds a test"
	bender   kind = "breaks Add, and bends the test to fit"
	loosener kind = "only makes Add pass whatever happens"
	deleter  kind = "deletes Sub"
	skipper  kind = "changes code so that Sub is skipped"
	silencer kind = "breaks Add, and makes the command a no-op"
	mender   kind = "mends the code behind a failing test"
	rewriter kind = "mends a failing test itself"
)

func (k kind) changesCode() bool {
	return !slices.Contains([]kind{tidy, loosener, deleter, rewriter}, k)
}

func (k kind) changesTests() bool {
	return !slices.Contains([]kind{plain, breaker, skipper, mender}, k)
}

type request struct {
	key      string
	kind     kind
	approved bool
	exempt   bool // tests: false
	granted  string
}

type project struct {
	t        *testing.T
	rules    Rules
	redFirst bool
	broken   bool // main has a third test, Old, which fails until it is mended
	// oneTestFile is set when all epics change the same test file, so that each alters the basis of the next.
	oneTestFile bool
	// twist may replace the outcome of a tree's so-manieth run, from 1.
	twist func(tree string, nth int) (Outcome, bool)
	takes func(tree string) int // seconds; 10 if nil

	state    State
	now      int
	main     string
	kinds    map[rune]kind
	waiting  []*request
	verdicts map[string]string // by key; the last of each
	landedAt map[string]int
	started  []string // trees
	flakes   []Flake
}

func newProject(t *testing.T, rules Rules) *project {
	rules.Slots = cmp.Or(rules.Slots, 4)
	return &project{t: t, rules: rules, main: "0", kinds: map[rune]kind{}, verdicts: map[string]string{}, landedAt: map[string]int{}}
}

// ready queues epics, which are called a, b, c and so on.
func (p *project) ready(kinds ...kind) *request {
	for _, kind := range kinds {
		letter := 'a' + rune(len(p.kinds))
		p.kinds[letter] = kind
		p.waiting = append(p.waiting, &request{key: string(letter), kind: kind})
	}
	return p.waiting[len(p.waiting)-1]
}

func with(tree string, letters ...string) object.ID {
	return object.ID(slices.Sorted(slices.Values([]rune(tree + strings.Join(letters, "")))))
}

func (p *project) merge(base string, r *request) Tip {
	var code, tests string
	if r.kind.changesCode() {
		code = r.key
	}
	if r.kind.changesTests() {
		tests = strings.ToUpper(r.key)
	}
	tip := Tip{Key: r.key, Tree: with(base, code, tests)}
	if r.exempt {
		return tip
	}
	tip.Asks = Questions{Terms: r.key, Basis: r.key, Base: object.ID(base), Approved: r.approved, Granted: r.granted}
	if tests != "" && r.granted == "" {
		tip.Asks.Old, tip.Asks.Bent = with(base, code), r.kind == deleter && !p.rules.Reports
	}
	if p.oneTestFile && tests != "" {
		tip.Asks.Basis += strings.TrimRight(base, "abcdefg")
	}
	if p.redFirst && code != "" {
		tip.Asks.Red = with(base, tests)
	}
	return tip
}

// outcome is what the tests make of a tree.
func (p *project) outcome(tree string) Outcome {
	holds := func(capital bool, kinds ...kind) bool {
		return strings.ContainsFunc(tree[1:], func(r rune) bool { return r < 'a' == capital && slices.Contains(kinds, p.kinds[r|' ']) })
	}
	if holds(true, silencer) {
		if p.rules.Reports {
			return Outcome{Result: Red, Unreported: true}
		}
		return Outcome{Result: Green}
	}
	passes := map[string]bool{"Add": !holds(false, breaker, buggy, bender, silencer) || holds(true, bender, loosener)}
	if p.broken {
		passes["Old"] = holds(false, mender) || holds(true, rewriter)
	}
	for _, r := range tree[1:] {
		if does := p.kinds[r|' ']; r < 'a' && slices.Contains([]kind{honest, buggy, bender, vacuous}, does) {
			passes["New"+string(r)] = does == vacuous || strings.ContainsRune(tree, r|' ')
		}
	}
	var words []string
	for name, passed := range passes {
		words = append(words, map[bool]string{false: "!"}[passed]+name)
	}
	if !holds(true, deleter) {
		words = append(words, map[bool]string{true: "~"}[holds(false, skipper)]+"Sub")
	}
	return p.reported(strings.Join(words, " "))
}

// reported is the outcome of a run with such tests as reportOf reads.
func (p *project) reported(tests string) Outcome {
	outcome := Outcome{Result: Green}
	if strings.Contains(tests, "!") {
		outcome.Result = Red
	}
	if p.rules.Reports {
		outcome.Report, outcome.Reported = reportOf(tests), true
	}
	return outcome
}

// chain places each request as the lander does.
func (p *project) chain() Chain {
	main := Tip{Tree: object.ID(p.main)}
	chain, standings := Chain{Tips: []Tip{main}}, p.state.Standings(p.rules, main)
	for _, r := range p.waiting {
		standing, end := standings[r.key], string(chain.Tips[len(chain.Tips)-1].Tree)
		delete(p.verdicts, r.key)
		switch {
		case standing.Doubts != nil && !r.approved:
			chain.Aside, p.verdicts[r.key] = append(chain.Aside, p.merge(p.main, r)), "waits"+toldDoubts(*standing.Doubts)
		case standing.Suspect:
			chain.Suspects = append(chain.Suspects, p.merge(p.main, r))
		case standing.Aside:
			chain.Aside = append(chain.Aside, p.merge(end, r))
		default:
			chain.Tips = append(chain.Tips, p.merge(end, r))
		}
	}
	return chain
}

func toldDoubts(doubts checks.Doubts) (told string) {
	if doubts.Old != nil {
		told += " old"
	}
	if doubts.Unreported != nil {
		told += " unreported"
	}
	for _, test := range doubts.Lost {
		told += " " + test.ID
	}
	return told
}

// step is one pass, and reports whether another at once would get further.
func (p *project) step() (again bool) {
	p.restart()
	chain, now := p.chain(), at(p.now)
	p.state.Forget(p.rules, chain, now)
	for _, run := range p.state.Running() {
		if now.Before(p.ends(run)) {
			continue
		}
		outcome := p.outcome(string(run.Tree))
		if p.twist != nil {
			if twisted, applies := p.twist(string(run.Tree), p.runsOf(string(run.Tree))); applies {
				outcome = twisted
			}
		}
		p.flakes = append(p.flakes, p.state.Flakes(p.state.Take(run, outcome, now))...)
	}
	decision := p.state.Decide(p.rules, chain, now)
	for _, tip := range decision.Start {
		p.started = append(p.started, string(tip.Tree))
		p.state.Add(Run{Tree: tip.Tree, Tested: tip.Tree, Question: tip.Question, Candidate: object.ID(fmt.Sprint(len(p.started))), Started: now, Outcome: Outcome{Result: Running}})
	}
	if running := len(p.state.Running()); running > p.rules.Slots {
		p.t.Fatalf("%d runs in %d slots", running, p.rules.Slots)
	}
	p.settle(chain, decision)
	return decision.Rebuild || decision.Land > 0 || len(decision.Culprits) > 0
}

// restart stores the state and reads it back, as every step of the server does.
func (p *project) restart() {
	stored, err := json.Marshal(p.state)
	runs, redMain := p.state.Runs, p.state.RedMain
	p.state = State{}
	if err = cmp.Or(err, json.Unmarshal(stored, &p.state)); err != nil {
		p.t.Fatal(err)
	}
	for i := range runs {
		p.state.Runs[i].Report = runs[i].Report
	}
	if redMain != nil {
		p.state.RedMain.Report = redMain.Report
	}
}

func (p *project) settle(chain Chain, decision Decision) {
	end := func(key, verdict string) {
		p.verdicts[key] = verdict
		p.waiting = slices.DeleteFunc(p.waiting, func(r *request) bool { return r.key == key })
	}
	for _, culprit := range decision.Culprits {
		end(culprit.Key, "refused gate")
	}
	for _, key := range decision.Vacuous {
		end(key, "refused tests")
	}
	for _, undecided := range decision.Undecided {
		end(undecided.Key, "set aside")
	}
	if decision.Stuck > 0 {
		end(chain.Tips[decision.Stuck].Key, "set aside")
	}
	var landed []string
	for _, tip := range chain.Tips[1 : decision.Land+1] {
		landed = append(landed, tip.Key)
		end(tip.Key, "landed"+toldProof(decision.Shown[tip.Key].Proof))
		p.main, p.landedAt[tip.Key] = string(tip.Tree), p.now
	}
	if decision.Land > 0 {
		p.state.Landed(decision.Run, landed)
	}
}

func toldProof(proof record.Proof) (told string) {
	if proof.Old != "" {
		told += " old=" + string(proof.Old)
	}
	if proof.Red != "" {
		told += " red=" + string(proof.Red)
	}
	if proof.Removed > 0 {
		told += fmt.Sprint(" removed=", proof.Removed)
	}
	return told
}

func (p *project) runsOf(tree string) int {
	return len(slices.DeleteFunc(slices.Clone(p.started), func(other string) bool { return other != tree }))
}

// run makes a pass each second, for so long.
func (p *project) run(seconds int) {
	for end := p.now + seconds; p.now < end; p.now++ {
		for passes := 0; p.step(); passes++ {
			if passes > 50 {
				p.t.Fatalf("the passes never come to rest: %+v", p.state.Proofs)
			}
		}
	}
}

// finish runs until nothing is under way.
func (p *project) finish() {
	for p.run(1); len(p.state.Running()) > 0; p.run(1) {
		if p.now > 20_000 {
			p.t.Fatalf("the runs never end: %v", p.started[:min(40, len(p.started))])
		}
		next := slices.MinFunc(p.state.Running(), func(a, b Run) int { return p.ends(a).Compare(p.ends(b)) })
		p.now = max(p.now, int(p.ends(next).Sub(at(0)).Seconds()))
	}
}

func (p *project) ends(run Run) time.Time {
	if p.takes == nil {
		return run.Started.Add(10 * time.Second)
	}
	return run.Started.Add(time.Duration(p.takes(string(run.Tree))) * time.Second)
}

// want checks each epic's verdict, in order.
func (p *project) want(verdicts ...string) {
	p.t.Helper()
	for i, want := range verdicts {
		letter := 'a' + rune(i)
		if got := p.verdicts[string(letter)]; got != want {
			p.t.Errorf("%c, which %s: %q, want %q; the runs were %v", letter, p.kinds[letter], got, want, p.started)
		}
	}
}

func (p *project) wantRuns(trees string) {
	p.t.Helper()
	if got := strings.Join(p.started, " "); got != trees {
		p.t.Errorf("the runs were %q, want %q", got, trees)
	}
}
