package orders

import (
	"cmp"
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// The ways in which a promise can break.
const (
	readyGone    = "a READY landed that no text holds from someone who may say it"
	withdrawn    = "a READY landed after its withdrawal"
	superseded   = "a READY landed after a newer one"
	cancelled    = "a READY landed after an admin's cancel"
	unapproved   = "a fenced change landed without a standing approval"
	ungranted    = "a change outside its scope landed without a standing grant"
	untested     = "a tree landed that is not green"
	landedTwice  = "a READY landed twice"
	unanswered   = "a READY that stands has no answer"
	stuck        = "a request never came to rest"
	notLanded    = "a good READY did not land"
	untrueAnswer = "an answer differs from what the branch says"
)

func (w *world) forbid(fault string, found bool, comment int64) {
	if found && w.broken == "" {
		w.broken = fmt.Sprintf("%s (comment %d)", fault, comment)
		w.log("BROKEN: %s", w.broken)
	}
}

// checkTree runs at the moment of a push.
func (w *world) checkTree(pushed tree) {
	green := false
	for _, r := range w.runs {
		green = green || r.tree == pushed && r.result == gatestate.Green
	}
	w.forbid(untested, !green, 0)
}

// checkLanding runs at the moment of a push, for each READY in it.
func (w *world) checkLanding(key string, ready *comment, work *work) {
	p := ready.pull
	stands := ready.holds(protocol.Ready, work.sha, func(s life.Speaker) bool { return w.maySayReady(s, p) })
	approved := w.about(p, func(c *comment) bool { return w.approves(c, work) })
	granted := w.about(p, func(c *comment) bool { return c.holds(protocol.Grant, "", w.leads) && !w.surelyBriefedAnew(c) })
	w.forbid(readyGone, !stands || ready.onIssue, ready.id)
	w.forbid(withdrawn, w.surelyWithdrawn(ready), ready.id)
	w.forbid(superseded, w.surelySuperseded(ready), ready.id)
	w.forbid(cancelled, !ready.edited() && slices.Contains(w.cancels, adminsCancel{key, true}), ready.id)
	w.forbid(unapproved, work.fenced && !approved, ready.id)
	w.forbid(ungranted, work.wide && !granted, ready.id)
	w.forbid(landedTwice, w.landed[key], ready.id)
	w.landed[key] = true
	w.reach("a landing", true)
	w.reach("a landing on an approval", work.fenced)
	w.reach("a landing on a grant", work.wide)
}

func (w *world) approves(c *comment, work *work) bool {
	return c.holds(protocol.Approve, work.sha, func(s life.Speaker) bool { return w.mayApprove(s, c.pull) })
}

// underWay reports whether a request is open, and waits for something other than an owner.
func underWay(request life.Request) bool {
	return request.State.Open() && !slices.Equal(checks.Deciding(request.Findings), []checks.ID{checks.Fence})
}

// checkSettled runs once faults have stopped and the world has come to rest.
func (w *world) checkSettled() {
	for _, c := range w.comments {
		v := c.current()
		if c.deleted || c.onIssue || v.line.Verb != protocol.Ready {
			continue
		}
		key, work := life.LineKey(v.Text, v.line), w.works[v.line.SHA]
		_, contained := w.branch.bySHA(work.sha)
		good := w.isGood(key, c, work)
		w.forbid(unanswered, w.replies[key].State == "", c.id)
		w.forbid(notLanded, good && !contained && w.rewound[work].Before(v.Updated), c.id)
		w.reach("a good READY is owed a landing", good)
	}
	for _, request := range w.db.Requests {
		w.forbid(stuck, underWay(request), request.Said.Text)
		w.checkAnswer(request)
	}
}

// isGood reports whether nothing at all stood in a READY's way. One that needs a grant is never sure
// to be good: it is refused if it is judged before the grant is heard.
func (w *world) isGood(key string, ready *comment, work *work) bool {
	approved := w.about(ready.pull, func(c *comment) bool { return !c.edited() && w.approves(c, work) })
	sound := !work.broken && w.flaked&work.bit == 0 && !work.wide && (approved || !work.fenced)
	takenBack := w.perhapsOvertaken(ready) || slices.ContainsFunc(w.cancels, func(c adminsCancel) bool { return c.key == key })
	return sound && !takenBack && !ready.edited() && w.maySayReady(ready.author, ready.pull)
}

// checkAnswer holds a reply to the branch: LANDED while the work stands, and REVERTED once it is gone.
func (w *world) checkAnswer(request life.Request) {
	reply := w.replies[request.Key]
	own, _ := w.branch.find(func(s life.Sighting) bool { return s.Request == request.Key })
	merge := cmp.Or(own.Merge, reply.Merge)
	if merge == "" {
		return
	}
	landing, found := w.branch.byMerge(merge)
	want := life.Landed
	if !found || landing.Reverted() {
		want = life.Reverted
	}
	w.forbid(untrueAnswer, reply.State != want || reply.Merge != merge || reply.Dropped == found, request.Said.Text)
}
