package world

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/service"
	"landbot/internal/store"
	"landbot/test/testkit"
)

// Clock is the service's clock: the machine's, plus what a story has skipped.
type Clock struct{ skipped atomic.Int64 }

// Now is the time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }

// Skip moves the clock ahead.
func (c *Clock) Skip(by time.Duration) { c.skipped.Add(int64(by)) }

type running struct {
	stop   func()
	reload chan os.Signal
}

// Serve starts the real service in this process. Its log is shown if the test fails.
func (w *World) Serve() {
	w.tb.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	reload, stopped := make(chan os.Signal), make(chan struct{})
	started, err := service.Start(ctx, w.Config(), service.Options{Log: &w.log, Reload: reload, Now: w.Clock.Now, Connect: w.connect})
	if err != nil {
		cancel()
		w.tb.Fatal(err)
	}
	go func() {
		defer close(stopped)
		started.Run(ctx)
	}()
	w.running = &running{reload: reload, stop: func() { cancel(); <-stopped }}
	w.tb.Cleanup(func() {
		w.Stop()
		if w.tb.Failed() {
			w.tb.Log("the service's log:\n" + w.Log())
		}
	})
}

// Stop shuts the service down cleanly.
func (w *World) Stop() {
	if w.running != nil {
		w.running.stop()
		w.running = nil
	}
}

// Restart stops the service and starts it again.
func (w *World) Restart() {
	w.tb.Helper()
	w.Stop()
	w.Serve()
}

// Reload has the service read its config again.
func (w *World) Reload() { w.running.reload <- syscall.SIGHUP }

// Forget deletes the stopped service's database and mirrors, and leaves its key.
func (w *World) Forget() {
	w.tb.Helper()
	database := store.SQLitePath(w.DataDir())
	for _, path := range []string{database, database + "-wal", database + "-shm", w.DataDir() + "/mirrors"} {
		testkit.Must(w.tb, os.RemoveAll(path))
	}
}

// Log is all that the service has logged.
func (w *World) Log() string {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	return w.log.text.String()
}

// Store opens the service's database beside it, for one use.
func (w *World) Store(use func(context.Context, *store.Store) error) {
	w.tb.Helper()
	cfg := w.Config()
	db, err := store.Open(w.tb.Context(), string(cfg.Database), cfg.DataDir)
	testkit.Must(w.tb, err)
	defer func() { testkit.Must(w.tb, db.Close()) }()
	testkit.Must(w.tb, use(w.tb.Context(), db))
}

// Events lists the repository's events of one kind.
func (w *World) Events(kind life.EventKind) (events []life.Event) {
	w.tb.Helper()
	w.Store(func(ctx context.Context, db *store.Store) (err error) {
		events, err = db.RepoEvents(ctx, strings.ToLower(w.Name), 0, 10_000)
		return err
	})
	return slices.DeleteFunc(events, func(event life.Event) bool { return event.Kind != kind })
}

// WantEvent waits for an event of one kind, and returns the first.
func (w *World) WantEvent(kind life.EventKind) life.Event {
	w.tb.Helper()
	w.Until("an event "+string(kind), func() bool { return len(w.Events(kind)) > 0 })
	return w.Events(kind)[0]
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}
