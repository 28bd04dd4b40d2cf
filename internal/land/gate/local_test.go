package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/sandbox"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

// shelf is an archive in memory.
type shelf struct {
	sync.Mutex
	logs                []string
	reports             map[object.ID]*testreport.Report
	logsErr, reportsErr error
}

func (s *shelf) KeepLog(_ context.Context, log []byte) (string, error) {
	s.Lock()
	defer s.Unlock()
	s.logs = append(s.logs, string(log))
	return fmt.Sprint("log ", len(s.logs)), s.logsErr
}

func (s *shelf) KeepReport(_ context.Context, candidate object.ID, report *testreport.Report) error {
	s.Lock()
	defer s.Unlock()
	s.reports[candidate] = report
	return s.reportsErr
}

func (s *shelf) Report(_ context.Context, candidate object.ID) (*testreport.Report, error) {
	s.Lock()
	defer s.Unlock()
	return s.reports[candidate], s.reportsErr
}

// asJSON stores a state as the server does, and so without its reports.
type asJSON struct{ *gate.Transient }

func (m asJSON) Save(ctx context.Context, state gate.State) error {
	var stored gate.State
	encoded, err := json.Marshal(state)
	return errors.Join(err, json.Unmarshal(encoded, &stored), m.Transient.Save(ctx, stored))
}

// machine is a rig whose gates run commands.
type machine struct {
	*rig
	parts gate.Parts
	shelf *shelf
	ended chan struct{}
}

func newMachine(t *testing.T) *machine {
	m := &machine{rig: newRig(t), shelf: &shelf{reports: map[object.ID]*testreport.Report{}}, ended: make(chan struct{}, 10)}
	m.parts = gate.Parts{
		Mirror: m.mirror, Folder: "main", Reader: m.board, Shell: m.shell(), Memory: asJSON{m.memory}, Archive: m.shelf,
		Finished: func() { m.ended <- struct{}{} }, Now: func() time.Time { return m.now },
	}
	return m
}

func (r *rig) shell() gate.Shell {
	box, err := sandbox.New(config.Sandbox{None: true}, nil)
	testkit.Must(r, err)
	return gate.Shell{Sandbox: box, Scratch: r.TempDir()}
}

func byCommand(command string, reports ...string) *config.Repo {
	return &config.Repo{Gate: &config.Gate{Command: command, Reports: scope.MustSet(reports...), Slots: 1}}
}

func rebuiltBy(command string) []config.Regenerate {
	return []config.Regenerate{{Paths: scope.MustSet("gen/"), Command: command}}
}

func (m *machine) open(policy *config.Repo) *gate.Gate {
	g, err := gate.New(policy, m.parts)
	testkit.Must(m, err)
	m.Cleanup(g.Close)
	return g
}

// next waits for a command to end, and takes a step on the first merge.
func (m *machine) next(g *gate.Gate) gate.Progress {
	m.Helper()
	select {
	case <-m.ended:
	case <-time.After(time.Minute):
		m.Fatal("no command ended")
	}
	return m.step(g, 1)
}

// firstRun tests the first merge, and returns that run.
func (m *machine) firstRun(policy *config.Repo) gate.Run {
	m.Helper()
	g := m.open(policy)
	m.step(g, 1)
	finished := m.next(g).Finished
	if len(finished) != 1 {
		m.Fatalf("finished: %+v", finished)
	}
	return finished[0]
}

// latch gives a command that waits until open is called.
func (m *machine) latch() (command string, open func()) {
	file := filepath.Join(m.TempDir(), "open")
	return "until test -e " + file + "; do sleep 0.02; done", func() { testkit.Must(m, os.WriteFile(file, nil, 0o600)) }
}

func (m *machine) checkouts() int {
	entries, _ := os.ReadDir(m.parts.Shell.Scratch)
	return len(entries)
}

func TestPanicInACommandsGoroutineEndsOnlyThatRun(t *testing.T) {
	m := newMachine(t)
	m.parts.Shell.Sandbox = nil
	if got := m.firstRun(byCommand("true")); got.Result != gate.Inconclusive || !strings.HasPrefix(got.Output, "panic") {
		t.Errorf("got %+v", got)
	}
}

func TestDroppedJobIsStoppedAndWakesNobody(t *testing.T) {
	var jobs gate.Jobs[string, string]
	untilStopped := func(ctx context.Context) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	}
	wake := func() { t.Error("a stopped job called back") }
	pass, endPass := context.WithCancel(t.Context())
	stale, wanted := jobs.Start(pass, "stale", untilStopped, wake), jobs.Start(pass, "wanted", untilStopped, wake)
	endPass()
	jobs.Drop(func(key string) bool { return key == "stale" })
	if _, err := stale.Result(); err == nil || wanted.Ended() || jobs.Find("stale") != nil || jobs.Start(pass, "wanted", nil, nil) != wanted {
		t.Errorf("the stale job gave %v, and the other has ended: %v", err, wanted.Ended())
	}
	jobs.Close()
	if !wanted.Ended() {
		t.Error("Close did not wait")
	}
}
