package orders

import (
	"fmt"
	"slices"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
)

// tree has a bit for each work that it holds.
type tree uint8

func (t tree) id() object.ID { return object.ID(fmt.Sprintf("tree-%06b", uint8(t))) }

// commit is a landing with its record, or else a person's revert.
type commit struct {
	serial  int
	id      object.ID
	at      time.Time
	record  *life.Sighting
	reverts object.ID
}

// branch is main's first-parent history.
type branch struct {
	commits []commit
	made    int
}

func (b *branch) add(c commit) commit {
	b.made++
	c.serial, c.id = b.made, object.ID(fmt.Sprintf("%040d", b.made))
	b.commits = append(b.commits, c)
	return c
}

func (b *branch) tip() commit {
	if len(b.commits) == 0 {
		return commit{}
	}
	return b.commits[len(b.commits)-1]
}

// ledger lists the landings, oldest first, and what has become of each.
func (b *branch) ledger() []life.Sighting {
	var all []life.Sighting
	for _, c := range b.commits {
		if c.record != nil {
			landing := *c.record
			landing.Merge, landing.Time = c.id, c.at
			all = append(all, landing)
			continue
		}
		undone := &all[slices.IndexFunc(all, func(s life.Sighting) bool { return s.Merge == c.reverts })]
		undone.Revert, undone.Turned, undone.TurnedTime = life.Revert{Commit: c.id}, c.id, c.at
	}
	return all
}

func (b *branch) find(wanted func(life.Sighting) bool) (life.Sighting, bool) {
	for _, landing := range b.ledger() {
		if wanted(landing) {
			return landing, true
		}
	}
	return life.Sighting{}, false
}

func (b *branch) byMerge(merge object.ID) (life.Sighting, bool) {
	return b.find(func(s life.Sighting) bool { return s.Merge == merge })
}

func (b *branch) bySHA(sha object.ID) (life.Sighting, bool) {
	return b.find(func(s life.Sighting) bool { return s.Ready == sha })
}

func (w *world) landingsOf(p *pull) []life.Landing {
	var landings []life.Landing
	for _, landing := range w.branch.ledger() {
		if landing.Epic == p.epic {
			landings = append(landings, landing.Landing)
		}
	}
	return landings
}

func (w *world) mainTree() (main tree) {
	for _, landing := range w.branch.ledger() {
		if !landing.Reverted() {
			main |= w.works[landing.Ready].bit
		}
	}
	return main
}

func (w *world) revert() {
	if standing := slices.DeleteFunc(w.branch.ledger(), life.Sighting.Reverted); len(standing) > 0 {
		landing := pick(w, standing)
		w.log("a person reverts %.4s", landing.Ready)
		w.branch.add(commit{at: w.now, reverts: landing.Merge})
	}
}

// rewind takes the tip off. It leaves alone a tip that no pass has fetched: that would go without a
// trace, and nothing could tell that it was ever there.
func (w *world) rewind() {
	tip := w.branch.tip()
	if tip.id == "" || tip.id != w.fetched {
		return
	}
	w.log("a person rewinds main by one commit")
	w.branch.commits = w.branch.commits[:len(w.branch.commits)-1]
	if tip.record != nil {
		w.rewound[w.works[tip.record.Ready]] = w.now
	}
}

// audit tells package life what the commits since the last audit mean, as watch.Auditor does.
func (w *world) audit() {
	since := w.db.audited
	w.db.audited, w.fetched = w.branch.tip(), w.branch.tip().id
	if since == w.db.audited || w.off == following {
		return
	}
	if since.id != "" && !slices.Contains(w.branch.commits, since) {
		w.review()
	}
	for _, c := range w.branch.commits {
		switch {
		case c.serial <= since.serial:
		case c.record == nil:
			turned, _ := w.branch.byMerge(c.reverts)
			turned.Turns = true
			w.follow(turned)
			w.reach("a revert is followed", true)
		case w.db.Request(c.record.Request).Merge != c.id:
			arrived, stored := *c.record, w.db.Request(c.record.Request)
			arrived.Merge, arrived.Time, arrived.Arrived = c.id, c.at, true
			w.follow(arrived)
			w.reach("a crash after the push is made good", stored.State == life.Queued)
			w.reach("a landing rebuilt from its record", stored.Key == "")
		}
	}
}

// review compares every stored landing with a branch that was rewritten.
func (w *world) review() {
	for _, request := range slices.Clone(w.db.Requests) {
		landing, found := w.branch.byMerge(request.Merge)
		switch {
		case request.Merge == "" || request.Dropped:
		case found:
			w.follow(landing)
		default:
			w.decide(life.Subject{Keys: []string{request.Key}}, func(book *life.Book) { book.Drop("main", request.Merge, "rewound") })
			w.reach("a rewind is followed", true)
		}
	}
}

func (w *world) follow(sighting life.Sighting) {
	w.decide(sighting.Subject(), func(book *life.Book) { book.Follow(sighting) })
}
