package orders

import (
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/life"
)

var rules = gatestate.Rules{Policy: "gate", Slots: 2}

// run is a test of a tree, as CI has it.
type run struct {
	tree   tree
	result gatestate.Result
}

// chain is the merges that pass, on top of main.
type chain struct {
	gatestate.Chain
	merges []admitted
	trees  map[object.ID]tree
}

func (c *chain) tip(key string, t tree) gatestate.Tip {
	c.trees[t.id()] = t
	return gatestate.Tip{Key: key, Tree: t.id()}
}

// build chains the requests that pass, as land.Lander does.
func (w *world) build(requests []admitted, results outcomes) *chain {
	c, main := &chain{trees: map[object.ID]tree{}}, w.mainTree()
	c.Tips = []gatestate.Tip{c.tip("", main)}
	suspected, end := w.db.gate.Suspected(rules, c.Tips[0]), main
	for _, a := range requests {
		suspect := slices.Contains(suspected, a.Key)
		if a.admission.Unknown != nil {
			hadPlace := suspect || a.State == life.Queued || slices.Contains(w.bot.chained, a.Key)
			results[a.Key], c.Partial = life.Outcome{Err: a.admission.Unknown}, c.Partial || hadPlace && !a.admission.Overdue
			w.reach("an unknown fact kept a place", c.Partial)
			continue
		}
		if c.Partial {
			continue
		}
		outcome := w.judge(a)
		switch {
		case outcome.Verdict != checks.Pass:
		case suspect:
			outcome.Position, c.Suspects = len(c.merges)+1, append(c.Suspects, c.tip(a.Key, main|w.works[a.SHA].bit))
		default:
			end |= w.works[a.SHA].bit
			a.tree = end
			outcome.Position, c.merges, c.Tips = len(c.merges)+1, append(c.merges, a), append(c.Tips, c.tip(a.Key, end))
		}
		results[a.Key] = outcome
	}
	return c
}

// stepGate collects the runs, has gatestate decide, and starts what it asks for, as gate.Gate does.
func (w *world) stepGate(c *chain, results outcomes) gatestate.Decision {
	state := &w.db.gate
	state.Forget(rules, c.Chain, w.now)
	for _, running := range state.Running() {
		state.Take(running, gatestate.Outcome{Result: w.runs[running.Candidate].result}, w.now)
	}
	decision := state.Decide(rules, c.Chain, w.now)
	for _, tip := range decision.Start {
		candidate := object.ID(fmt.Sprint("run-", len(w.runs)))
		w.log("  %s starts on %s", candidate, tip.Tree)
		w.runs[candidate] = &run{c.trees[tip.Tree], gatestate.Running}
		state.Add(gatestate.Run{Tree: tip.Tree, Tested: tip.Tree, Candidate: candidate, Started: w.now, Outcome: gatestate.Outcome{Result: gatestate.Running}})
	}
	if !c.Partial {
		w.bot.chained = nil
		for _, merge := range c.merges {
			w.bot.chained = append(w.bot.chained, merge.Key)
		}
	}
	for _, culprit := range decision.Culprits {
		results[culprit.Key] = ruling(checks.GateFailed("main", culprit.Run.Explained()))
		w.reach("a refusal by the gate", true)
	}
	if decision.Stuck > 0 {
		outcome := ruling(checks.GateUndecided(decision.Run.Explained()))
		outcome.SetAside = true
		results[c.merges[decision.Stuck-1].Key] = outcome
		w.reach("a merge is set aside", true)
	}
	return decision
}

// answerRuns has CI end the runs under way: with the truth, or with no verdict in an outage.
func (w *world) answerRuns() {
	outage := w.fault(w.outages)
	for _, running := range w.db.gate.Running() {
		r := w.runs[running.Candidate]
		if r.result != gatestate.Running || w.fault(15) {
			continue
		}
		r.result = gatestate.Green
		for _, work := range w.works {
			if work.broken && r.tree&work.bit != 0 {
				r.result = gatestate.Red
			}
		}
		if outage {
			r.result = gatestate.Inconclusive
		}
		w.log("%s is %s", running.Candidate, r.result)
	}
}

// meanwhile lets the world act between the gate's decision and the last look.
func (w *world) meanwhile(landing []admitted, green gatestate.Run) {
	if w.fault(70) {
		w.tick()
		w.userActs(pick(w, landing).pull)
	}
	if w.fault(4) {
		w.log("%s is run again, and fails", green.Candidate)
		w.runs[green.Candidate].result = gatestate.Red
		w.flaked |= w.runs[green.Candidate].tree
	}
}

// stillGreen reads the run behind a landing again.
func (w *world) stillGreen(green gatestate.Run) bool {
	result := w.runs[green.Candidate].result
	if result != gatestate.Green {
		w.db.gate.Take(green, gatestate.Outcome{Result: result}, w.now)
		w.reach("a green run turned red before the push", true)
	}
	return result == gatestate.Green
}
