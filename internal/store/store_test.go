package store

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/test/postgres"
	"landbot/test/testkit"
)

const toy, other = "acme/toy", "acme/other"

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// onBoth runs one story on SQLite and on PostgreSQL, with the clock at noon.
func onBoth(t *testing.T, story func(*testing.T, *Store)) {
	onEachSite(t, func(t *testing.T, at site) {
		s := at.open(t)
		s.Now = func() time.Time { return noon }
		story(t, s)
	})
}

func write(t *testing.T, s *Store, change func(*Tx) error) {
	t.Helper()
	testkit.Must(t, s.Write(t.Context(), change))
}

// got unwraps a read that must succeed. A failure panics, since a call cannot also be given t.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, what string, have, want T) {
	t.Helper()
	if !reflect.DeepEqual(have, want) {
		t.Errorf("%s: got %+v, want %+v", what, have, want)
	}
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		failure := errors.New("changed my mind")
		err := s.Write(t.Context(), func(tx *Tx) error { return errors.Join(tx.Pause(t.Context(), toy, "", time.Time{}), failure) })
		same(t, "the error comes back", errors.Is(err, failure), true)
		same(t, "pause", got(Pauses.Load(t.Context(), s.Reader, toy)), Pause{})
		same(t, "events", got(s.RepoEvents(t.Context(), toy, 0, 10)), nil)
	})
}

func TestTwoProcessesThatReadThenWriteLoseNoUpdate(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		const counter Memo[int] = "counter"
		first, second := at.open(t), at.open(t)
		var writers sync.WaitGroup
		for _, s := range []*Store{first, second, first, second} {
			writers.Go(func() {
				for range 10 {
					if err := s.Write(t.Context(), func(tx *Tx) error {
						return counter.Put(t.Context(), tx, toy, got(counter.Load(t.Context(), tx.Reader, toy))+1)
					}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		same(t, "counter", got(counter.Load(t.Context(), first.Reader, toy)), 40)
	})
}

func TestAReaderThatGoesOnFromTheLastIDMissesNoWebhook(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		const senders, each = 8, 25
		replicas := []*Store{at.open(t), at.open(t)}
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				for n := range each {
					if err := replicas[sender%2].Deliver(t.Context(), toy, forge.Event{Delivery: fmt.Sprint(sender, "-", n)}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sent := make(chan struct{})
		go func() { sending.Wait(); close(sent) }()
		seen := map[string]bool{}
		for after, last := int64(0), false; !last; {
			select {
			case <-sent:
				last = true
			case <-time.After(time.Millisecond):
			}
			for _, delivery := range got(replicas[0].Deliveries(t.Context(), toy, after, senders*each)) {
				after, seen[delivery.Delivery] = delivery.ID, true
			}
		}
		same(t, "webhooks seen", len(seen), senders*each)
	})
}

func TestWebhooksWaitUntilTheyAreDropped(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		event := forge.Event{Kind: forge.EventPull, Repo: "Acme/Toy", Text: &forge.Text{Body: "'; DROP TABLE deliveries; -- \x00 $1 ünï"}}
		for _, repo := range []string{toy, other, toy} {
			testkit.Must(t, s.Deliver(ctx, repo, event))
		}
		waiting, before := got(s.Deliveries(ctx, toy, 0, 10)), got(s.Backlog(ctx))
		same(t, "waiting", waiting, []Delivery{{1, toy, event}, {3, toy, event}})
		same(t, "a page", got(s.Deliveries(ctx, toy, 0, 1)), waiting[:1])

		write(t, s, func(tx *Tx) error { return tx.DropDeliveries(ctx, []int64{2, 3}) })
		same(t, "busy", got(s.BusyRepos(ctx)), []string{toy})
		testkit.Must(t, s.Deliver(ctx, toy, event))
		same(t, "an id is never used twice", got(s.Deliveries(ctx, toy, 1, 10)), []Delivery{{4, toy, event}})
		if after := got(s.Backlog(ctx)); len(after) != 1 || after[toy] == before[toy] {
			t.Errorf("the backlog was %v, and is %v", before, after)
		}
	})
}

func TestMemosAreKeptByRepositoryAndBranch(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		const notes Memo[[]string] = "notes"
		ctx := t.Context()
		testkit.Must(t, errors.Join(
			notes.Save(ctx, s, toy, []string{"old"}), notes.Save(ctx, s, toy, []string{`"new"`}), notes.Save(ctx, s, "", []string{"server"}),
			notes.Of("main").Save(ctx, s, toy, []string{"branch"})))
		same(t, "all", got(notes.All(ctx, s.Reader)), map[string][]string{toy: {`"new"`}, "": {"server"}})
		same(t, "the branch's", got(notes.Of("main").Load(ctx, s.Reader, toy)), []string{"branch"})
		same(t, "never saved", got(notes.Load(ctx, s.Reader, other)), nil)
	})
}

func TestAPauseEndsByItselfOrByResume(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		write(t, s, func(tx *Tx) error { return tx.Pause(ctx, toy, "release", noon.Add(time.Hour)) })
		pause := got(Pauses.Load(ctx, s.Reader, toy))
		same(t, "holds now, and in an hour", []bool{pause.Holds(noon), pause.Holds(noon.Add(time.Hour))}, []bool{true, false})
		write(t, s, func(tx *Tx) error { return errors.Join(tx.Resume(ctx, toy), tx.Resume(ctx, toy)) })
		same(t, "holds after resume", got(Pauses.Load(ctx, s.Reader, toy)).Holds(noon), false)
		wantEvents(t, s, life.EventRepoPaused, life.EventRepoResumed)
	})
}

func TestARenameMovesEverythingAndKeepsEarlyWebhooks(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		at.seed(t, LatestSchema())
		s, ctx := at.open(t), t.Context()
		testkit.Must(t, s.Deliver(ctx, other, forge.Event{}))
		testkit.Must(t, Pauses.Save(ctx, s, other, Pause{Reason: "a deleted repository's"}))
		write(t, s, func(tx *Tx) error { return errors.Join(tx.Rename(ctx, toy, other), tx.Rename(ctx, other, other)) })
		wantKeys(t, "under the old name")(s.OpenRequests(ctx, toy))
		wantKeys(t, "under the new name", "k-open")(s.OpenRequests(ctx, other))
		same(t, "webhooks", len(got(s.Deliveries(ctx, other, 0, 10))), 2)
		same(t, "pause", got(Pauses.Load(ctx, s.Reader, other)).Reason, "release")
	})
}

func TestASnapshotIsOfOneMomentAndHoldsUpNoWriter(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		s := at.open(t)
		testkit.Must(t, ReadSnapshot(t.Context(), at.url, at.dir, func(snapshot Snapshot) error {
			write(t, s, func(tx *Tx) error { return tx.Pause(t.Context(), toy, "later", time.Time{}) })
			for _, table := range snapshot.Tables {
				testkit.Must(t, snapshot.Rows(table, func(row Row) error { return fmt.Errorf("%s has the later row %v", table.Name, row) }))
			}
			return nil
		}))
	})
}

func TestSQLiteOpensUnderAnAwkwardRelativePath(t *testing.T) {
	t.Chdir(t.TempDir())
	at := site{dir: "my data/100% #1?"}
	at.open(t)
	_, err := os.Stat(SQLitePath(at.dir))
	testkit.Must(t, err)
}

func TestABadURLIsNotRepeated(t *testing.T) {
	_, err := Open(t.Context(), "postgres://landbot:hunter2@127.0.0.1:port/db", "")
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestTheStoreOutlivesARestartOfPostgres(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	s := site{url: server.NewDatabase(t)}.open(t)
	server.Stop()
	if s.Deliver(t.Context(), toy, forge.Event{}) == nil || s.Ping(t.Context()) == nil {
		t.Error("a stopped database seemed to work")
	}
	server.Resume(t)
	testkit.Must(t, s.Deliver(t.Context(), toy, forge.Event{}))
}
