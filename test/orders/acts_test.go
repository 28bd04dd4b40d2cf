package orders

import (
	"slices"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

const (
	actsInAnOrder = 40
	// roundsToSettle outlasts the longest that a request sits out, and a search through a full chain.
	roundsToSettle = 30
)

// play acts at random, lets the world settle, and has the oracle look at what is left.
func (w *world) play() {
	for _, p := range w.pulls {
		w.log("#%d by %s has %+v and %+v", p.Number, p.Author, *p.works[0], *p.works[1])
	}
	for range actsInAnOrder {
		w.act()
	}
	w.log("faults stop")
	w.calm = true
	for len(w.webhooks) > 0 {
		w.deliverLate()
	}
	for range roundsToSettle {
		w.now = w.now.Add(5 * time.Minute)
		w.answerRuns()
		pushed := w.pass(true)
		if !pushed && !slices.ContainsFunc(w.db.Requests, underWay) {
			break
		}
	}
	w.checkSettled()
}

func (w *world) act() {
	w.tick()
	switch n := w.random.IntN(100); {
	case n < 34:
		w.userActs(pick(w, w.pulls))
	case n < 70:
		w.pass(w.chance(40))
	case n < 87:
		w.answerRuns()
	case n < 92:
		w.deliverLate()
	case n < 94:
		w.log("landbot restarts")
		w.restart()
	case n < 95:
		w.log("the database is lost")
		w.loseDatabase()
	case n < 96:
		gone := pick(w, []life.Speaker{ann, cleo, olga})
		w.log("the config drops %s", gone.Login)
		w.demoted[gone.Account] = true
	case n < 97:
		w.revert()
	default:
		w.rewind()
	}
}

// userActs does one thing about a pull request.
func (w *world) userActs(p *pull) {
	about := slices.DeleteFunc(slices.Clone(w.comments), func(c *comment) bool { return c.pull != p || c.deleted })
	switch n := w.random.IntN(100); {
	case n < 72 || len(about) == 0:
		line := w.randomLine(p)
		w.write(p, w.likelySpeaker(p, line.Verb), line, line.Verb != protocol.Ready && w.chance(25))
	case n < 84:
		c := pick(w, about)
		line := pick(w, []protocol.Line{{}, c.current().line, c.versions[0].line, w.randomLine(p)})
		w.edit(c, pick(w, []life.Speaker{c.author, c.author, pick(w, everyone)}), line)
	case n < 96:
		w.remove(pick(w, about))
	default:
		w.adminCancels(p)
	}
}

var verbs = []protocol.Verb{
	protocol.Ready, protocol.Ready, protocol.Ready, protocol.Ready, protocol.Ready, protocol.Ready,
	protocol.Approve, protocol.Approve, protocol.Approve, protocol.Grant, protocol.Grant, protocol.Brief, protocol.Cancel, protocol.Blocked,
}

func (w *world) randomLine(p *pull) protocol.Line {
	line := protocol.Line{Verb: pick(w, verbs), Epic: p.epic}
	if line.Verb == protocol.Ready || line.Verb == protocol.Approve {
		line.SHA = p.works[w.random.IntN(3)/2].sha
	}
	return line
}

// likelySpeaker is mostly someone who may say the line.
func (w *world) likelySpeaker(p *pull, verb protocol.Verb) life.Speaker {
	switch {
	case w.chance(25):
		return pick(w, everyone)
	case verb == protocol.Approve:
		return pick(w, []life.Speaker{olga, omar})
	case verb == protocol.Grant, verb == protocol.Brief:
		return cleo
	}
	return p.author
}

func (w *world) adminCancels(p *pull) {
	var shas []object.ID
	for _, request := range w.db.OpenRequests() {
		if request.Number == p.Number {
			w.cancels = append(w.cancels, adminsCancel{key: request.Key, binding: true})
		}
	}
	w.decide(life.Subject{Epics: []protocol.EpicID{p.epic}}, func(book *life.Book) { shas = book.Cancel(p.epic, "") })
	w.log("an admin cancels %s: %.4s", p.epic, shas)
}
