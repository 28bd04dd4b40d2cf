//go:build linux

package faults

import (
	"fmt"
	"regexp"
	"slices"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// state is the word by which a reply tells where a READY stands.
type state string

const (
	queued    state = "QUEUED"
	waiting   state = "WAITING"
	refused   state = "REFUSED"
	withdrawn state = "WITHDRAWN"
	landed    state = "LANDED"
	reverted  state = "REVERTED"
)

// verdict is a reply's line for machines.
type verdict struct {
	epic   string
	state  state
	sha    object.ID
	detail string // the checks' ids, the merge or the revert
}

var verdictLine = regexp.MustCompile(`(?m)^EPIC (\S+) (QUEUED|WAITING|REFUSED|WITHDRAWN|LANDED|REVERTED) ([0-9a-f]{40}) ?(.*)$`)

func readVerdict(reply string) (verdict, bool) {
	words := verdictLine.FindStringSubmatch(reply)
	if words == nil {
		return verdict{}, false
	}
	return verdict{epic: words[1], state: state(words[2]), sha: object.ID(words[3]), detail: words[4]}, true
}

// reachesMain reports whether such an epic is merged, for good or not.
func (f fate) reachesMain() bool { return f.state == landed || f.state == reverted }

// endsWith reports whether a verdict is the right last word.
func (f fate) endsWith(v verdict) bool {
	return v.state == f.state && (f.reachesMain() || v.detail == f.check)
}

// allows reports whether a verdict may be told on the way there.
func (f fate) allows(v verdict) bool {
	return v.state == queued || v.state == waiting || v.state == landed && f.reachesMain() || f.endsWith(v)
}

// lastTold is the newest version of the epic's reply. A wrong outcome in any version ends the test.
func (s *stage) lastTold(e *epic) (last verdict) {
	s.t.Helper()
	for _, last = range s.proxy.replies(e.SHA) {
		if !e.allows(last) {
			s.t.Fatalf("%s must end %s %s, and was told %s %s: %q", e.ID, e.state, e.check, last.state, last.detail, s.Replies(e.Number))
		}
	}
	return last
}

func (s *stage) awaitOutcome(e *epic) {
	s.t.Helper()
	s.await(fmt.Sprintf("the reply to %s (#%d) to say %s %s", e.ID, e.Number, e.state, e.check), func() bool { return e.endsWith(s.lastTold(e)) })
}

// awaitOutcomes waits until each READY so far has been told its outcome.
func (s *stage) awaitOutcomes() {
	s.t.Helper()
	for _, e := range s.said {
		s.awaitOutcome(e)
	}
}

// statuses lists what landbot's status on the sha may be in the end. A READY that was withdrawn
// before it was judged has none.
var statuses = map[state][]forge.CheckState{
	landed: {forge.Success}, refused: {forge.Failure}, reverted: {forge.Failure}, waiting: {forge.Pending}, withdrawn: {forge.Skipped, ""},
}

// awaitRest waits until the forge shows the epic's outcome everywhere.
func (s *stage) awaitRest(e *epic) {
	s.t.Helper()
	s.awaitOutcome(e)
	s.await(fmt.Sprintf("#%d to show as merged only if it landed", e.Number), func() bool {
		return s.Pull(s.t, e.Number).Merged == e.reachesMain()
	})
	s.await(fmt.Sprintf("the status of #%d to say %s", e.Number, e.state), func() bool {
		return slices.Contains(statuses[e.state], s.Status(s.t, e.SHA))
	})
}
