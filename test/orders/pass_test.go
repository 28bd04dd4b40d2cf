package orders

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
)

var (
	errForge = errors.New("502")
	policy   life.Policy
)

// admitted is an open request in one pass.
type admitted struct {
	life.Request
	admission life.Admission
	pull      *pull
	tree      tree // with its merge
}

// outcomes holds what a pass makes of each request, by its key.
type outcomes map[string]life.Outcome

// pass goes the way of the real one: hear, follow the branch, admit, judge, gate, read consent again,
// push, settle. It reports whether it pushed.
func (w *world) pass(polling bool) (pushed bool) {
	w.log("a pass begins")
	if polling || !w.bot.started {
		w.poll()
	} else {
		w.hearDeliveries()
	}
	w.audit()
	requests, results := w.db.OpenRequests(), outcomes{}
	chain := w.build(w.admit(requests, results), results)
	if decision := w.stepGate(chain, results); decision.Land > 0 {
		landing := chain.merges[:decision.Land]
		w.meanwhile(landing, decision.Run)
		pushed = w.stillGreen(decision.Run) && (w.off == rereading || w.confirm(landing))
		if pushed {
			w.push(landing, results)
		}
		if pushed && w.fault(20) {
			w.log("  landbot crashes after the push")
			w.restart()
			return true
		}
		if pushed {
			w.db.gate.Landed(decision.Run, make([]string, len(landing)))
		}
	}
	w.settle(requests, results)
	w.speak()
	return pushed
}

func (w *world) snapshot(request life.Request) life.Snapshot {
	s := life.Snapshot{
		Request: request, Epic: w.db.Epic(request.Epic), Lines: w.db.LinesOf(request.Epic), Unheard: w.unheard(request.Epic),
		Pull: life.Read(w.pulls[request.Number-1].Pull, nil), Speakers: life.Read(map[life.Account]life.Speaker{}, nil),
	}
	for _, account := range s.Voices() {
		s.Speakers.Value[account] = w.speaker(account)
	}
	if w.fault(3) {
		s.Pull = life.Read(life.Pull{}, errForge)
	}
	if w.fault(3) {
		s.Speakers = life.Read[map[life.Account]life.Speaker](nil, errForge)
	}
	return s
}

func ruling(findings ...checks.Finding) life.Outcome {
	return life.Outcome{Verdict: checks.VerdictOf(findings), Findings: findings}
}

// admit lists the requests that go on to be judged, in queue order.
func (w *world) admit(requests []life.Request, results outcomes) []admitted {
	var all []admitted
	for _, request := range requests {
		if request.RetryAt.After(w.now) {
			continue
		}
		admission := life.Admit(w.snapshot(request), policy, w.now)
		if admission.Findings != nil {
			results[request.Key] = ruling(admission.Findings...)
			w.reach("a refusal for a lost role", true)
			continue
		}
		all = append(all, admitted{Request: request, admission: admission, pull: w.pulls[request.Number-1]})
	}
	slices.SortStableFunc(all, func(a, b admitted) int {
		return cmp.Or(a.admission.Place.Compare(b.admission.Place), a.Said.Compare(b.Said))
	})
	return all
}

// judge stands in for the checks that need git. What was granted and approved is package life's word.
func (w *world) judge(a admitted) life.Outcome {
	work, assigned := w.works[a.SHA], life.Assign(a.admission.Briefs, w.landingsOf(a.pull))
	landing, contained := w.branch.bySHA(a.SHA)
	switch {
	case landing.Reverted():
		return ruling(checks.NothingToLand("main"))
	case contained:
		return life.Outcome{Verdict: checks.AlreadyLanded, Merge: landing.Merge}
	case work.wide && len(assigned.Grants.Allow) == 0:
		return ruling(checks.Finding{Check: checks.Scope})
	case work.fenced && a.admission.Approval == nil:
		return ruling(checks.Finding{Check: checks.Fence, Waiting: true})
	}
	return ruling()
}

// confirm is the last look before a push, as in package bot.
func (w *world) confirm(landing []admitted) bool {
	var consents []life.Consent
	for _, a := range landing {
		consents = append(consents, a.admission.Consents(a.Request, w.landingsOf(a.pull))...)
	}
	w.log("  the last look")
	if !w.reread(consents) {
		return false
	}
	for _, a := range landing {
		again := w.snapshot(w.db.Request(a.Key))
		if !a.admission.Stands(again, policy, w.now) {
			w.reach("the last look found a withdrawal", strings.Contains(again.Request.Note, " wrote "))
			w.reach("the last look found an admin's cancel", again.Request.Note == life.NoteByAdmin)
			w.reach("the last look found a text unheard", !again.Unheard.IsZero())
			return false
		}
	}
	return true
}

func (w *world) push(landing []admitted, results outcomes) {
	w.tick()
	w.checkTree(landing[len(landing)-1].tree)
	for _, a := range landing {
		w.log("  %.4s of comment %d is pushed", a.SHA, a.Said.Text)
		w.checkLanding(a.Key, w.comments[a.Said.Text-1], w.works[a.SHA])
		record := &life.Sighting{Landing: life.Landing{Epic: a.Epic, Ready: a.SHA}, Branch: "main", Request: a.Key, Pull: a.PullURL, By: a.By}
		if used := life.Assign(a.admission.Briefs, w.landingsOf(a.pull)).InForce; len(used) > 0 {
			record.Brief = used[len(used)-1].Key
		}
		results[a.Key] = life.Outcome{Verdict: checks.Landed, Merge: w.branch.add(commit{at: w.now, record: record}).id}
	}
	w.reach("a landing of several", len(landing) > 1)
}

func (w *world) settle(requests []life.Request, results outcomes) {
	pass := life.Pass{Policy: policy, Branch: "main", Poll: time.Minute, OthersWait: len(requests) > 1}
	for _, request := range requests {
		if outcome, judged := results[request.Key]; judged && outcome.Changes(request) {
			w.decide(life.Subject{Keys: []string{request.Key}}, func(book *life.Book) { book.Settle(request.Key, outcome, pass) })
		}
	}
}
