package store

import (
	"errors"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

func wantKeys(t *testing.T, what string, want ...string) func([]life.Request, error) {
	return func(requests []life.Request, err error) {
		t.Helper()
		testkit.Must(t, err)
		var keys []string
		for _, request := range requests {
			keys = append(keys, request.Key)
		}
		same(t, what, keys, want)
	}
}

func wantEvents(t *testing.T, s *Store, want ...life.EventKind) {
	t.Helper()
	var kinds []life.EventKind
	for _, event := range got(s.RepoEvents(t.Context(), toy, 0, 100)) {
		kinds = append(kinds, event.Kind)
	}
	same(t, "events", kinds, want)
}

func move(t *testing.T, s *Store, request *life.Request, state life.State, findings ...checks.Finding) {
	t.Helper()
	decide(t, s, func(book *life.Book) { book.Move(request, state, findings) })
}

func decide(t *testing.T, s *Store, decide func(*life.Book)) {
	t.Helper()
	testkit.Must(t, s.Decide(t.Context(), toy, life.Subject{Epics: []protocol.EpicID{"wc-3"}}, decide))
}

// heard stores a new READY for epic WC-3 on pull request 4.
func heard(t *testing.T, s *Store, key string) *life.Request {
	t.Helper()
	request := &life.Request{Repo: toy, Answer: life.Answer{Key: key, Epic: "WC-3"}, Number: 4, Heeded: true, Heard: noon.Add(-time.Minute)}
	move(t, s, request, life.New)
	return request
}

func theEpic(t *testing.T, s *Store) life.Epic {
	t.Helper()
	epic, _, err := s.Epic(t.Context(), toy, "wc-3")
	testkit.Must(t, err)
	return epic
}

func TestARequestGoesFromReadyToLanded(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		request := heard(t, s, "a")
		wantKeys(t, "open", "a")(s.OpenRequests(ctx, toy))
		wantKeys(t, "another repository's")(s.OpenRequests(ctx, other))
		wantKeys(t, "unanswered before it is judged")(s.UnansweredRequests(ctx, toy))
		same(t, "busy", got(s.BusyRepos(ctx)), []string{toy})

		move(t, s, request, life.Queued)
		move(t, s, request, life.Queued)
		wantKeys(t, "unanswered", "a")(s.UnansweredRequests(ctx, toy))
		same(t, "active epics", len(got(s.ActiveEpics(ctx, toy))), 1)

		request.Unfiled = true
		move(t, s, request, life.Landed)
		wantKeys(t, "open after landing")(s.OpenRequests(ctx, toy))
		wantKeys(t, "unfiled", "a")(s.UnfiledRequests(ctx, toy))
		wantKeys(t, "by pull request", "a")(s.PullRequests(ctx, toy, 4))
		wantKeys(t, "by epic, in any case", "a")(s.EpicRequests(ctx, toy, "Wc-3"))
		wantEvents(t, s, life.EventReady, life.EventQueued, life.EventLanded)
		same(t, "seconds to land", got(s.RepoEvents(ctx, toy, 2, 1))[0].Seconds, 60)
		same(t, "epic", theEpic(t, s).State, life.EpicLanded)
		same(t, "active epics after landing", got(s.ActiveEpics(ctx, toy)), nil)

		answered := func(r *life.Request) { r.Unanswered = false }
		testkit.Must(t, errors.Join(s.EditRequest(ctx, toy, "a", answered), s.EditRequest(ctx, toy, "unknown", answered)))
		wantKeys(t, "unanswered after the reply")(s.UnansweredRequests(ctx, toy))
		wantKeys(t, "an edit makes no request", "a")(s.PullRequests(ctx, toy, 4))
	})
}

func TestAnOlderReadyGivesWayWithoutMovingItsEpic(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		older, newer := heard(t, s, "a"), heard(t, s, "b")
		move(t, s, older, life.Withdrawn)
		same(t, "epic", theEpic(t, s).State, life.EpicQueued)
		move(t, s, newer, life.Withdrawn)
		same(t, "epic with no READY", theEpic(t, s).State, life.EpicWorking)
	})
}

func TestAStrangersLineIsAnsweredAndChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		move(t, s, &life.Request{Repo: toy, Answer: life.Answer{Key: "a", Epic: "wc-3"}}, life.Refused)
		wantKeys(t, "unanswered", "a")(s.UnansweredRequests(t.Context(), toy))
		wantEvents(t, s)
		same(t, "epic", theEpic(t, s), life.Epic{})
	})
}

func TestAnEpicStopsOnceAfterTooManyReturns(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		for i, key := range []string{"a", "b", "c"} {
			request := heard(t, s, key)
			move(t, s, request, life.Refused, checks.NothingToLand("main"))
			decide(t, s, func(book *life.Book) { book.StopAfter(2, *request) })
			same(t, "stopped after "+key, theEpic(t, s).Stopped, i > 0)
		}
		wantEvents(t, s, life.EventReady, life.EventRefused, life.EventReady, life.EventRefused, life.EventStopped, life.EventReady, life.EventRefused)
		move(t, s, heard(t, s, "d"), life.Landed)
		same(t, "returns after landing", theEpic(t, s).Returns, 0)
	})
}

func TestANoticeIsQueuedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		first, second := Notice{Key: "z", Body: "first"}, Notice{Key: "a", Body: "second"}
		write(t, s, func(tx *Tx) error { return errors.Join(tx.Notify(ctx, toy, first), tx.Notify(ctx, toy, second)) })
		same(t, "unsent", got(s.UnsentNotices(ctx, toy)), []Notice{first, second})
		testkit.Must(t, s.SaveNotice(ctx, toy, Notice{Key: "z", Sent: true}))
		write(t, s, func(tx *Tx) error { return tx.Notify(ctx, toy, first) })
		same(t, "unsent after a replay", got(s.UnsentNotices(ctx, toy)), []Notice{second})
	})
}

func TestLinesComeBackInTheOrderTheyWereSaid(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		earlier := life.Line{Line: protocol.Line{Epic: "WC-3"}, Key: "z", Said: life.Moment{At: noon, Text: 7}}
		later := life.Line{Line: protocol.Line{Epic: "wc-3"}, Key: "a", Said: life.Moment{At: noon, Text: 8}}
		text := life.Heard{Lines: []string{"z"}, Updated: noon}
		write(t, s, func(tx *Tx) error {
			return errors.Join(tx.saveLines(ctx, toy, []life.Line{later, earlier, earlier}, nil),
				tx.SaveText(ctx, toy, "comment-7", life.Heard{}), tx.SaveText(ctx, toy, "comment-7", text))
		})
		same(t, "lines", got(s.Lines(ctx, toy, "wc-3")), []life.Line{earlier, later})
		same(t, "text", got(s.Text(ctx, toy, "comment-7")), text)
		same(t, "another repository's text", got(s.Text(ctx, other, "comment-7")), life.Heard{})
	})
}
