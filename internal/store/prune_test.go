package store

import (
	"fmt"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

var longAgo = noon.AddDate(0, -2, 0)

// pastText is a comment with one line, and what came of it.
type pastText struct {
	life.Text
	key  string
	said life.Moment
}

func newPastText(id int, line string) pastText {
	text := life.Text{Kind: life.TextComment, ID: int64(id), Number: id, Body: line, Created: longAgo, Updated: longAgo}
	return pastText{Text: text, key: life.LineKey(text, protocol.ParseText(line)[0]), said: text.Moment(0)}
}

func (p pastText) requests(states ...life.State) (changes life.Changes) {
	for i, state := range states {
		request := life.Request{Repo: toy, Answer: life.Answer{Key: p.key, State: state}, Number: p.Number, Said: p.said}
		if i > 0 {
			request.Key, request.Said.Text = fmt.Sprint(p.key, i), 0
		}
		changes.Requests = append(changes.Requests, request)
	}
	return changes
}

func (p pastText) line(state life.EpicState, changed time.Time, fault *protocol.Fault) life.Changes {
	epic := protocol.EpicID(fmt.Sprint("wc-", p.ID))
	return life.Changes{Rows: life.Rows{
		Lines: []life.Line{{Line: protocol.Line{Epic: epic, Fault: fault}, Key: p.key, Number: p.Number, Said: p.said}},
		Epics: []life.Epic{{ID: epic, State: state, Changed: changed}},
	}}
}

func TestOnlyTextsThatCannotMatterArePruned(t *testing.T) {
	requests := func(states ...life.State) func(pastText) life.Changes {
		return func(p pastText) life.Changes { return p.requests(states...) }
	}
	line := func(state life.EpicState, changed time.Time, fault *protocol.Fault) func(pastText) life.Changes {
		return func(p pastText) life.Changes { return p.line(state, changed, fault) }
	}
	month := noon.AddDate(0, -1, 0)
	rows := []struct {
		name    string
		history func(pastText) life.Changes
		erased  bool
		updated time.Time
		stays   bool
	}{
		{name: "a READY that landed", history: requests(life.Landed)},
		{name: "a refusal that a landing followed", history: requests(life.Refused, life.Reverted)},
		{name: "a refusal on a pull request that may be reopened", history: requests(life.Refused), stays: true},
		{name: "the same, edited away", history: requests(life.Withdrawn), erased: true, stays: true},
		{name: "a READY that waits", history: requests(life.Waiting, life.Landed), stays: true},
		{name: "a line about a finished epic", history: line(life.EpicCancelled, longAgo, nil)},
		{name: "about one that has just landed", history: line(life.EpicLanded, noon, nil), stays: true},
		{name: "about an active one", history: line(life.EpicBlocked, longAgo, nil), stays: true},
		{name: "the same, edited away", history: line(life.EpicBlocked, longAgo, nil), erased: true, stays: true},
		{name: "a line that cannot be read", history: line(life.EpicLanded, longAgo, &protocol.Fault{}), stays: true},
		{name: "a line that had no effect", history: requests(), stays: true},
		{name: "the same, deleted", history: requests(), erased: true},
		{name: "a text that no poll has passed", history: requests(life.Landed), updated: month.Add(-time.Hour), stays: true},
	}
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, texts := t.Context(), make([]pastText, 10*len(rows)) // more than one batch
		write(t, s, func(tx *Tx) error {
			for i := range texts {
				row := rows[i%len(rows)]
				texts[i] = newPastText(i+1, "EPIC wc-3 CANCEL")
				heard := life.Heard{Lines: []string{texts[i].key}, Updated: longAgo}
				if row.erased {
					heard.Lines = nil
				}
				if !row.updated.IsZero() {
					heard.Updated = row.updated
				}
				testkit.Must(t, tx.SaveText(ctx, toy, texts[i].Source(), heard))
				testkit.Must(t, tx.Apply(ctx, toy, row.history(texts[i])))
			}
			return Cursor.Put(ctx, tx, toy, month.Add(-2*time.Hour))
		})
		testkit.Must(t, s.Prune(ctx, month))
		for i, text := range texts {
			row := rows[i%len(rows)]
			same(t, row.name+" stays", !got(s.Text(ctx, toy, text.Source())).Updated.IsZero(), row.stays)
		}

		added := func(version life.Version) int {
			return len(life.Compare(got(s.Heard(ctx, toy, version)), version).Added)
		}
		landed, deleted := texts[0].Text, texts[11].Text
		same(t, "lines of a pruned text that is listed again", added(life.Version{Text: landed, Polled: true}), 0)
		same(t, "of a replayed webhook whose text was deleted", added(life.Version{Text: deleted}), 0)
		landed.Updated = noon
		same(t, "of a pruned text whose words are edited", added(life.Version{Text: landed}), 0)
		landed.Body += "\n\nEPIC wc-3 GRANT docs/"
		same(t, "of one that gains a line", added(life.Version{Text: landed}), 1)
		missed := newPastText(999, "EPIC wc-3 CANCEL")
		missed.Created, missed.Updated = month.Add(-time.Hour), month.Add(-time.Hour)
		same(t, "of an old webhook that waited while landbot was down", added(life.Version{Text: missed.Text}), 1)
	})
}

func TestSentNoticesArePrunedOnceTheirEpicIsOver(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		notify := func(key string, number int, sent bool) {
			write(t, s, func(tx *Tx) error { return tx.Notify(ctx, toy, Notice{Key: key, Number: number, Sent: sent}) })
		}
		write(t, s, func(tx *Tx) error {
			return tx.Apply(ctx, toy, life.Changes{Rows: life.Rows{Epics: []life.Epic{
				{ID: "wc-1", State: life.EpicLanded, Thread: 1}, {ID: "wc-2", State: life.EpicWorking, Thread: 2, Number: 3},
			}}})
		})
		notify("old", 1, true)
		notify("unsent", 1, false)
		notify("thread", 2, true)
		notify("pull", 3, true)
		for _, now := range []time.Time{noon, noon.Add(time.Minute), noon.Add(2 * time.Hour), noon.Add(2 * time.Hour)} {
			s.Now = func() time.Time { return now }
			testkit.Must(t, s.Prune(ctx, now.Add(-time.Hour)))
			if now.Sub(noon) < time.Hour {
				same(t, "young notices", len(got(s.NoticesByPrefix(ctx, toy, ""))), 4)
			} else {
				notify("recent", 1, true)
			}
		}
		left := map[string]bool{}
		for _, notice := range got(s.NoticesByPrefix(ctx, toy, "")) {
			left[notice.Key] = true
		}
		same(t, "left", left, map[string]bool{"unsent": true, "thread": true, "pull": true, "recent": true})
	})
}
