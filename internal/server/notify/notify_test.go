package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
	"landbot/test/postgres"
	"landbot/test/testkit"
)

// chat is a sink that keeps the ids of what it accepts.
type chat struct {
	config.Sink
	status, calls atomic.Int64
	mu            sync.Mutex
	ids           []int64
}

func newChat(t *testing.T) *chat {
	c := &chat{}
	c.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m message
		c.mu.Lock()
		defer c.mu.Unlock()
		status := int(c.status.Load())
		if json.NewDecoder(r.Body).Decode(&m) == nil && status == http.StatusOK {
			c.ids = append(c.ids, m.ID)
		}
		c.calls.Add(1)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	c.URL = config.Secret(server.URL + "/hook-secret")
	return c
}

func (c *chat) want(t *testing.T, ids ...int64) {
	t.Helper()
	until(t, fmt.Sprint("events ", ids), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.Equal(slices.Sorted(slices.Values(c.ids)), ids)
	})
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

func open(t *testing.T, postgresURL string) *store.Store {
	db, err := store.Open(t.Context(), postgresURL, t.TempDir())
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func logEvents(t *testing.T, db *store.Store, kinds ...life.EventKind) {
	for _, kind := range kinds {
		testkit.Must(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.Log(t.Context(), life.Event{Repo: "acme/toy", Kind: kind}) }))
	}
}

func run(t *testing.T, db *store.Store, firstRetry time.Duration, sinks ...config.Sink) (logs *observer.ObservedLogs, stop func()) {
	core, logs := observer.New(zap.InfoLevel)
	n, err := New(t.Context(), &config.Config{Notify: sinks}, db, zap.New(core), &logging.Redactor{})
	testkit.Must(t, err)
	for _, s := range n.sinks {
		s.look, s.firstRetry = 5*time.Millisecond, firstRetry
		if s.Command != "" {
			s.timeout = 50 * time.Millisecond
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return logs, stop
}

func TestASinkStartsAtTheEndAndMissesNothingAcrossARestart(t *testing.T) {
	db, c := open(t, ""), newChat(t)
	logEvents(t, db, life.EventLanded)
	_, stop := run(t, db, time.Hour, c.Sink)
	logEvents(t, db, life.EventGateRun, life.EventQueued)
	c.want(t, 3)
	c.status.Store(http.StatusBadGateway)
	logEvents(t, db, life.EventLanded)
	until(t, "a first try", func() bool { return c.calls.Load() == 2 })
	stop()
	logEvents(t, db, life.EventRefused)
	c.status.Store(http.StatusOK)
	run(t, db, time.Hour, c.Sink)
	c.want(t, 3, 4, 5)
}

func TestASinkThatIsDownOrSlowWarnsOnceAndHoldsNoOtherUp(t *testing.T) {
	db, down, well := open(t, ""), newChat(t), newChat(t)
	down.status.Store(http.StatusServiceUnavailable)
	gone := httptest.NewServer(nil)
	gone.Close()
	logs, _ := run(t, db, time.Millisecond, down.Sink, config.Sink{Command: "sleep 600"}, config.Sink{URL: config.Secret(gone.URL + "/hook-secret")}, well.Sink)
	logEvents(t, db, life.EventQueued, life.EventLanded)
	well.want(t, 1, 2)
	until(t, "every try, and each warning", func() bool { return down.calls.Load() == 2*tries && logs.Len() >= 3 })
	down.status.Store(http.StatusOK)
	logEvents(t, db, life.EventReverted)
	down.want(t, 3)
	until(t, "the recovery", func() bool { return logs.FilterMessageSnippet("again").Len() == 1 })
	all := fmt.Sprint(logs.AllUntimed())
	if logs.FilterLevelExact(zap.WarnLevel).Len() != 3 || strings.Contains(all, "127.0.0.1") || strings.Contains(all, "hook-secret") {
		t.Errorf("logged: %s", all)
	}
}

func TestReplicasSendEachEventOnce(t *testing.T) {
	url, c := postgres.URL(t), newChat(t)
	one, two := open(t, url), open(t, url)
	_, stopOne := run(t, one, time.Millisecond, c.Sink)
	_, stopTwo := run(t, two, time.Millisecond, c.Sink)
	var ids []int64
	for id := range int64(40) {
		logEvents(t, one, life.EventQueued)
		ids = append(ids, id+1)
	}
	c.want(t, ids...)
	stopOne()
	stopTwo()
	c.want(t, ids...)
}

func TestLandingsFoundAgainAfterALostDatabaseAreNoNews(t *testing.T) {
	db, c := open(t, ""), newChat(t)
	run(t, db, time.Millisecond, c.Sink)
	old := life.Sighting{Landing: life.Landing{Epic: "wc-1", Merge: "abc", Time: time.Now().Add(-24 * time.Hour)}, Arrived: true}
	testkit.Must(t, db.Decide(t.Context(), "acme/toy", old.Subject(), func(book *life.Book) { book.Follow(old) }))
	logEvents(t, db, life.EventQueued)
	c.want(t, 2)
}

func TestAMessageHoldsOnlyIdentifiersAndLinks(t *testing.T) {
	redactor := &logging.Redactor{}
	redactor.Hide([]string{"the-forge-token"})
	event := life.Event{Repo: "acme/toy", Kind: life.EventMainRed, Branch: "main", Session: "cr-worker:backend", URL: "https://ci.example.com/runs/7?job=2#top"}
	if m := messageOf(event, redactor); m.Text != "acme/toy: main is red "+event.URL || m.Session != event.Session {
		t.Errorf("%+v", m)
	}
	for _, bad := range []string{"<!channel>", "@here", "two words", "a\nb", "the-forge-token", strings.Repeat("x", 2000)} {
		event = life.Event{Repo: "acme/toy", Kind: life.EventMainRed, Branch: bad, Session: bad, By: bad, Message: "prose", URL: "https://ci.example.com/" + bad}
		if body, _ := json.Marshal(messageOf(event, redactor)); string(body) != `{"text":"acme/toy: is red","id":0,"at":"0001-01-01T00:00:00Z","kind":"main-red","repo":"acme/toy"}` {
			t.Errorf("%.20q gives %s", bad, body)
		}
	}
}
