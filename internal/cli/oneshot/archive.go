package oneshot

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
	"landbot/internal/store/flakes"
	"landbot/internal/store/local"
)

// archive keeps logs as files, and reports in memory, since the gate's state ends with the process.
type archive struct {
	folder   local.Folder
	redactor logging.Redactor

	mu      sync.Mutex
	reports map[object.ID]*testreport.Report
	lost    error // why a log could not be written
}

func newArchive(cfg *config.Config) *archive {
	a := &archive{folder: local.In(cfg.DataDir), reports: map[object.ID]*testreport.Report{}}
	a.redactor.Hide(cfg.Secrets())
	return a
}

func (a *archive) KeepLog(_ context.Context, log []byte) (string, error) {
	path, err := a.folder.KeepLog(a.redactor.Redact(quote.Output(string(log))), time.Now())
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lost = cmp.Or(a.lost, err)
	return path, err
}

// tellLost says why a refusal names no log. It comes after the commands have ended.
func (a *archive) tellLost(progress io.Writer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.lost != nil {
		fmt.Fprintln(progress, "could not keep a run's log:", a.lost)
	}
}

func (a *archive) KeepReport(_ context.Context, candidate object.ID, report *testreport.Report) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reports[candidate] = report
	return nil
}

func (a *archive) Report(_ context.Context, candidate object.ID) (*testreport.Report, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reports[candidate], nil
}

// noteFlakes prints and records those that a pass showed. A failure to record them holds nothing up.
func (r *run) noteFlakes(shown []gate.Flake) {
	if len(shown) == 0 {
		return
	}
	now := r.lander.Now()
	var seen []flakes.Flake
	for _, each := range shown {
		flake := flakes.Seen(r.Base, each.Test, each.Cost, now)
		fmt.Fprintf(r.Progress, "flake: %s failed and then passed on one tree, which cost %s\n", flake.Name(), flake.Cost())
		seen = append(seen, flake)
	}
	if err := local.In(r.Config.DataDir).AddFlakes(r.Repo, seen, now); err != nil {
		fmt.Fprintln(r.Progress, "could not record the flakes:", err)
	}
}
