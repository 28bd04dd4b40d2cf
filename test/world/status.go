package world

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/testkit"
)

// Overview is what `landbot status --json` prints.
func (w *World) Overview() (overview status.Status) {
	w.tb.Helper()
	testkit.Must(w.tb, json.Unmarshal([]byte(w.Run(0, "status", "--json").Stdout), &overview))
	return overview
}

// WantState waits until `landbot status` shows the epic in this state, and returns its row.
func (w *World) WantState(epic *Epic, state status.State) (row status.Epic) {
	w.tb.Helper()
	defer func() {
		if row.State != state {
			w.tb.Logf("its row is %+v", row)
		}
	}()
	w.Until(fmt.Sprintf("%s to read %s", epic.ID, state), func() bool {
		rows := w.Overview().Epics
		if at := slices.IndexFunc(rows, func(row status.Epic) bool { return string(row.ID) == epic.ID }); at >= 0 {
			row = rows[at]
		}
		return row.State == state
	})
	return row
}

// Need is the first entry of one kind under "Needs you", if there is one.
func (w *World) Need(kind status.NeedKind) (status.Need, bool) {
	w.tb.Helper()
	for _, need := range w.Overview().Needs {
		if need.Kind == kind {
			return need, true
		}
	}
	return status.Need{}, false
}

// WantNeed waits for an entry of one kind under "Needs you".
func (w *World) WantNeed(kind status.NeedKind) (need status.Need) {
	w.tb.Helper()
	w.Until("a need of the kind "+string(kind), func() (found bool) {
		need, found = w.Need(kind)
		return found
	})
	return need
}

// StartPaused starts the service with the repository paused, so that requests queue up.
func (w *World) StartPaused() {
	w.tb.Helper()
	w.Store(func(ctx context.Context, db *store.Store) error {
		return db.Write(ctx, func(tx *store.Tx) error { return tx.Pause(ctx, strings.ToLower(w.Name), "", time.Time{}) })
	})
	w.Serve()
}
