package server

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"go.uber.org/zap"

	"landbot/internal/logging"
	"landbot/internal/store"
	"landbot/internal/store/runlog"
)

// LogsPath is what stands before a log's id, on both ports.
const LogsPath = "/logs/"

// logsAtOnce bounds the memory and the database's connections that a port's readers can take.
const logsAtOnce = 3

var logID = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// A worker wrote the log, so a browser must take it for nothing but text. Whoever has the link may
// read it, so nothing may keep it or pass it on.
var logHeaders = map[string]string{
	"Content-Type":                 "text/plain; charset=utf-8",
	"X-Content-Type-Options":       "nosniff",
	"Content-Security-Policy":      "default-src 'none'; frame-ancestors 'none'; sandbox",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "private, no-store",
	"Referrer-Policy":              "no-referrer",
	"X-Robots-Tag":                 "noindex, nofollow",
}

// logs serves the whole output of runs. The id is all that a reader needs, so it is never logged.
type logs struct {
	store   *store.Store
	log     *zap.Logger
	reading chan struct{}
}

func newLogs(db *store.Store, log *zap.Logger) logs {
	return logs{store: db, log: log, reading: make(chan struct{}, logsAtOnce)}
}

func (l logs) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range logHeaders {
		w.Header().Set(name, value)
	}
	id := r.PathValue("id")
	if !logID.MatchString(id) {
		http.Error(w, "That is no log's id. Was the link copied whole?", http.StatusNotFound)
		return
	}
	select {
	case l.reading <- struct{}{}:
		defer func() { <-l.reading }()
	case <-time.After(2 * time.Second):
		http.Error(w, "Too many logs are being read at once. Try again shortly.", http.StatusServiceUnavailable)
		return
	}
	text, err := l.store.OpenLog(r.Context(), id)
	switch {
	case err != nil:
		logging.Error(l.log, "read a run's log", logging.Tag(logging.CodeStore, err))
		http.Error(w, "The database failed. Try again shortly.", http.StatusServiceUnavailable)
	case text == nil:
		http.Error(w, fmt.Sprintf("This log is no longer kept, or never was. A log goes after %d days, or sooner when newer ones need its room.",
			runlog.Lifetime/(24*time.Hour)), http.StatusNotFound)
	case r.Method == http.MethodGet:
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stalledAfter))
		if _, err := io.Copy(w, text); err != nil {
			panic(http.ErrAbortHandler) // so that a part does not pass for the whole
		}
	}
}
