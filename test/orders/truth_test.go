package orders

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// truth is what the oracle remembers beside the forge, the branch and CI.
//
// An edit whose webhook is lost leaves doubt about who wrote a line, and when. So the oracle blames
// a landing only for what is sure, and asks for one only if nothing may have stood in its way.
type truth struct {
	broken  string // the first promise that was broken
	landed  map[string]bool
	cancels []adminsCancel
	fetched object.ID           // the tip that a pass last saw, with this database
	rewound map[*work]time.Time // when a rewind last took it off the branch
	flaked  tree                // the works in a good tree that was seen to fail
}

type adminsCancel struct {
	key     string
	binding bool
}

// forgive lets go of what only the lost database knew: an admin's cancel, a withdrawal whose text is
// gone, and a landing that was rewound.
func (w *world) forgive() {
	w.fetched = ""
	for i := range w.cancels {
		w.cancels[i].binding = false
	}
	for _, c := range w.comments {
		c.versions[0].heard = false
	}
	maps.DeleteFunc(w.landed, func(key string, _ bool) bool {
		_, recorded := w.branch.find(func(s life.Sighting) bool { return s.Request == key })
		return !recorded
	})
}

func withdraws(line protocol.Line) bool {
	return line.Verb == protocol.Cancel || line.Verb == protocol.Blocked
}

func (w *world) leads(s life.Speaker) bool {
	return (s.Coordinator || s.Owner) && !w.demoted[s.Account]
}

func (w *world) maySayReady(s life.Speaker, p *pull) bool {
	return w.leads(s) || s == p.author && !w.demoted[s.Account]
}

func (w *world) mayApprove(s life.Speaker, p *pull) bool {
	return s.Owner && w.leads(s) && s != p.author
}

// holds reports whether the comment holds a line now, and someone who may say it has written it there.
func (c *comment) holds(verb protocol.Verb, sha object.ID, may func(life.Speaker) bool) bool {
	line := protocol.Line{Verb: verb, Epic: c.pull.epic, SHA: sha}
	written := func(v *version) bool { return reflect.DeepEqual(v.line, line) && may(v.editor) }
	return !c.deleted && reflect.DeepEqual(c.current().line, line) && slices.ContainsFunc(c.versions, written)
}

// about reports whether any comment about a pull request is as wanted.
func (w *world) about(p *pull, wanted func(*comment) bool) bool {
	return slices.ContainsFunc(w.comments, func(c *comment) bool { return c.pull == p && wanted(c) })
}

// surelyAfter reports whether a line that landbot must know of was said after a comment's last edit.
func (w *world) surelyAfter(c *comment, counts func(*comment, protocol.Line) bool) bool {
	return w.about(c.pull, func(later *comment) bool {
		v := later.versions[0]
		return !later.edited() && (!later.deleted || v.heard) && v.Updated.After(c.current().Updated) && counts(later, v.line)
	})
}

func (w *world) surelyWithdrawn(ready *comment) bool {
	return w.surelyAfter(ready, func(c *comment, line protocol.Line) bool {
		return withdraws(line) && (w.maySayReady(c.author, c.pull) || c.author == c.pull.author && !c.onIssue)
	})
}

func (w *world) surelySuperseded(ready *comment) bool {
	return w.surelyAfter(ready, func(c *comment, line protocol.Line) bool {
		return line.Verb == protocol.Ready && w.maySayReady(c.author, c.pull)
	})
}

func (w *world) surelyBriefedAnew(grant *comment) bool {
	return w.surelyAfter(grant, func(c *comment, line protocol.Line) bool { return line.Verb == protocol.Brief && w.leads(c.author) })
}

// perhapsOvertaken reports whether anyone who ever had a say wrote a READY or a withdrawal after this READY.
func (w *world) perhapsOvertaken(ready *comment) bool {
	hadSay := func(s life.Speaker) bool { return s.Leads() || s == ready.pull.author }
	return w.about(ready.pull, func(c *comment) bool {
		return slices.ContainsFunc(c.versions, func(v *version) bool {
			later := v.Updated.After(ready.current().Updated)
			return later && (withdraws(v.line) || v.line.Verb == protocol.Ready) && (hadSay(c.author) || hadSay(v.editor))
		})
	})
}
