package orders

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

func (w *world) decide(subject life.Subject, decide func(*life.Book)) life.Changes {
	changes := w.db.Decide(subject, w.now, decide)
	for _, event := range changes.Events {
		w.log("    %s %.4s of comment %d %s %s", event.Kind, event.SHA, w.db.Request(event.Request).Said.Text, event.Checks, event.Message)
	}
	return changes
}

// poll hears the stored webhooks and then what has changed, as intake.Intake does. It reports
// whether the forge could be read.
func (w *world) poll() bool {
	if w.fault(5) {
		w.log("  the poll fails")
		w.hearDeliveries()
		return false
	}
	if !w.bot.started {
		w.bot.started, w.bot.answered = true, map[string]life.OwnComment{}
		for key, answer := range w.replies {
			w.bot.answered[key] = life.OwnComment{ID: 1, Answer: &answer, Unedited: true}
		}
	}
	maps.DeleteFunc(w.bot.unheard, func(c *comment, _ time.Time) bool { return c.deleted })
	w.hearDeliveries()
	changed := slices.DeleteFunc(slices.Clone(w.comments), func(c *comment) bool { return c.deleted || !c.current().Updated.After(w.db.cursor) })
	slices.SortFunc(changed, func(a, b *comment) int { return a.current().Moment(0).Compare(b.current().Moment(0)) })
	all := true
	for _, c := range changed {
		all = w.hear(c.current(), life.Version{Text: c.listed(), Polled: true, History: w.db.cursor.IsZero()}) && all
	}
	if all {
		w.db.cursor = w.now
	}
	return true
}

func (w *world) hearDeliveries() {
	w.db.deliveries = slices.DeleteFunc(w.db.deliveries, func(v *version) bool { return w.hear(v, life.Version{Text: v.Text}) })
}

// hear lets a version take effect, and reports false if an error leaves it unheard.
func (w *world) hear(v *version, seen life.Version) bool {
	c, known := v.of, w.db.texts[v.ID]
	difference := life.Compare(known, seen)
	if difference.Empty() {
		if !seen.Polled && !known.Updated.IsZero() && difference.Next.Updated.After(known.Updated) {
			w.db.texts[v.ID] = difference.Next
		}
		w.reach("a stale webhook", seen.Updated.Before(known.Updated))
		delete(w.bot.unheard, c)
		return true
	}
	if w.fault(8) {
		w.log("  comment %d cannot be heard", c.id)
		w.bot.unheard[c] = cmp.Or(w.bot.unheard[c], w.now)
		return false
	}
	h := life.Hearing{
		Version: seen, Difference: difference, Speaker: w.speaker(seen.SaidBy()), Heeded: true, Answered: w.bot.answered,
		Landings: map[string][]life.Landing{c.pull.epic.Key(): w.landingsOf(c.pull)},
	}
	if !c.onIssue {
		h.Pull = c.pull.Pull
	}
	if w.off == erasing {
		h.Erased = nil
	}
	w.log("  comment %d is heard: %q", c.id, seen.Body)
	for _, request := range w.decide(h.Subject(), func(book *life.Book) { book.Hear(h) }).Requests {
		w.reach("a READY overtaken on arrival", request.State == life.Withdrawn && request.Version == 1 && request.Reply.ID == 0)
		w.reach("a reply believed after a lost database", request.Version == 1 && request.Reply.Shown == request.State)
	}
	w.reach("an edit by an unknown editor", seen.Editor == "")
	w.db.texts[v.ID], v.heard = h.Next, true
	delete(w.bot.unheard, c)
	return true
}

// unheard is since when the newest text about an epic waits to be heard, or zero.
func (w *world) unheard(epic protocol.EpicID) (newest time.Time) {
	for c, since := range w.bot.unheard {
		if c.pull.epic == epic && since.After(newest) {
			newest = since
		}
	}
	return newest
}

// reread is the look at the forge just before a push. It reports whether the forge could be read.
func (w *world) reread(consents []life.Consent) bool {
	if !w.poll() {
		return false
	}
	var gone []string
	for _, consent := range consents {
		if w.off != erasing && !consent.HeldBy(w.thread(consent.Number)) {
			gone = append(gone, consent.Key)
		}
	}
	w.decide(life.Subject{Keys: gone}, func(book *life.Book) { book.Erase(gone) })
	w.reach("the last look found a line gone", len(gone) > 0)
	return true
}
