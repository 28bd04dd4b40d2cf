package replica_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
	"landbot/internal/store/replica"
	"landbot/test/githubtest"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestMain(m *testing.M) {
	defer world.RemovePrograms()
	m.Run()
}

// newWorld polls so seldom that only webhooks and replicas' news can move anything.
func newWorld(t *testing.T, database string, policy world.YAML) *world.World {
	t.Parallel()
	host := githubtest.New(t, githubtest.Options{SkipValidation: true})
	return world.New(t, world.Options{Host: host, Policy: policy, Settings: world.YAML{"database": database, "poll": "1h"}})
}

// process is a real `landbot serve`.
type process struct {
	*exec.Cmd
	w       *world.World
	logPath string
}

// serve starts a replica on a copy of the config, with ports of its own and the same data_dir.
// Webhooks go to the one that the world starts.
func serve(t *testing.T, w *world.World) *process {
	t.Helper()
	p := &process{Cmd: w.Command("serve", "--config", twin(t, w)), w: w, logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.logPath)
	testkit.Must(t, err)
	p.Stderr = log
	testkit.Must(t, p.Start())
	t.Cleanup(func() {
		_, _, _ = p.Process.Kill(), p.Wait(), log.Close()
		if t.Failed() {
			t.Log("the other replica's log:\n" + p.log())
		}
	})
	p.wantLog("took repositories")
	return p
}

func twin(t *testing.T, w *world.World) string {
	t.Helper()
	text, err := os.ReadFile(w.ConfigPath())
	testkit.Must(t, err)
	ports := strings.NewReplacer(w.Listen, world.FreeAddress(t), w.AdminListen, world.FreeAddress(t))
	path := filepath.Join(w.Dir, "twin.yaml")
	testkit.Must(t, os.WriteFile(path, []byte(ports.Replace(string(text))), 0o600))
	return path
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

func (p *process) wantLog(words string) {
	p.w.Until("a log line with "+words, func() bool { return strings.Contains(p.log(), words) })
}

func land(w *world.World, id string) {
	epic := w.Open(w.Epic(id, nil))
	w.Ready(epic)
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
}

func TestAReplicaTakesWebhooksForTheOwnerAndCarriesOnWhenItIsKilled(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	w.InstallHook()
	owner := serve(t, w)
	w.Serve()
	land(w, "wc-1")

	testkit.Must(t, owner.Process.Signal(syscall.SIGHUP))
	owner.wantLog("config reloaded")
	land(w, "wc-2")
	standbysMirrors := filepath.Join(w.DataDir(), "replicas", "2", "mirrors")
	if _, err := os.Stat(standbysMirrors); err == nil || strings.Count(owner.log()+w.Log(), "took repositories") != 1 {
		t.Fatal("the repository changed hands while its owner lived")
	}

	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	testkit.Must(t, owner.Process.Kill())
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
	land(w, "wc-4")
	w.Verify()
	_, err := os.Stat(standbysMirrors)
	testkit.Must(t, err)
}

func TestAFrozenOwnerIsReplacedAndDoesNoHarmWhenItThaws(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	owner := serve(t, w)
	w.Serve()
	testkit.Must(t, owner.Process.Signal(syscall.SIGSTOP))
	land(w, "wc-1")
	testkit.Must(t, owner.Process.Signal(syscall.SIGCONT))
	owner.wantLog("rejoined")
	land(w, "wc-2")
	w.Verify()
}

func TestLosingPostgresEndsTheGatesCommandAndTheReadyLandsAfterwards(t *testing.T) {
	server, pidFile := postgres.Start(t), filepath.Join(t.TempDir(), "pid")
	slowOnce := fmt.Sprintf("test -e %[1]s || { echo $$ > %[1]s; exec sleep 300; }", pidFile)
	w := newWorld(t, server.NewDatabase(t), world.YAML{"gate": fmt.Sprintf("{command: %q, sandbox: none}", slowOnce)})
	w.Serve()
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	var pid int
	w.Until("the gate runs", func() bool {
		text, _ := os.ReadFile(pidFile)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	server.Stop()
	w.Until("the gate's command ends", func() bool { return syscall.Kill(pid, 0) != nil })
	server.Resume(t)
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
}

// runBot runs a bot on the world's database. Without peers, it believes that it owns everything.
func runBot(t *testing.T, w *world.World, withPeers bool) *bot.Bot {
	t.Helper()
	cfg := w.Config()
	db, err := store.Open(t.Context(), string(cfg.Database), cfg.DataDir)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	deps := bot.Deps{Store: db, Log: zap.NewNop(), Redactor: &logging.Redactor{}, Now: time.Now, WorkDir: t.TempDir()}
	if withPeers {
		deps.Peers = replica.New(string(cfg.Database), deps.Log, db.BusyRepos)
		t.Cleanup(deps.Peers.Leave)
	}
	b, err := bot.New(cfg, deps)
	testkit.Must(t, err)
	if withPeers {
		testkit.Must(t, deps.Peers.Join(t.Context(), replica.KeysOf(b.PublicKey(), nil)))
	}
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return b
}

func TestTwoThatBelieveTheyOwnARepositoryLandEachReadyOnce(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	w.Set(world.YAML{"poll": "1s"})
	w.InstallHook()
	w.Serve()
	usurper := runBot(t, w, false)
	var epics []*world.Epic
	for n := range 6 {
		epic := w.Open(w.Epic(fmt.Sprint("wc-", n), nil))
		w.Ready(epic)
		for range 20 {
			usurper.Wake(w.Name)
			time.Sleep(10 * time.Millisecond)
		}
		epics = append(epics, epic)
	}
	w.Settle()
	for _, epic := range epics {
		w.WantLanded(epic)
		w.WantReplies(epic, 1)
	}
	w.Verify()
	if alerts, landings := w.Events(life.EventUnrecorded), w.Events(life.EventLanded); len(alerts) > 0 || len(landings) != len(epics)+1 {
		t.Errorf("the log has the alerts %+v and %d landings", alerts, len(landings))
	}
}

func TestTheOwnerActsOnAnAdminsChangeAndOnAWebhookThatNobodyAnnounced(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	change := func(change func(context.Context, *store.Tx) error) {
		w.Store(func(ctx context.Context, db *store.Store) error {
			return db.Write(ctx, func(tx *store.Tx) error { return change(ctx, tx) })
		})
	}
	change(func(ctx context.Context, tx *store.Tx) error { return tx.Pause(ctx, w.Name, "release", time.Time{}) })
	w.Serve()
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	w.Told(epic.Number, "EPIC wc-1")
	standby := runBot(t, w, true)
	w.Until("the standby lists the repository", func() bool { return len(standby.Repos()) == 1 })
	w.WantOut(epic)
	change(func(ctx context.Context, tx *store.Tx) error { return tx.Resume(ctx, w.Name) })
	standby.Wake(w.Name)
	w.WantLanded(epic)

	time.Sleep(time.Second) // the landing's own webhooks have woken the owner
	w.Store(func(ctx context.Context, db *store.Store) error {
		testkit.Must(t, db.Deliver(ctx, w.Name, forge.Event{Kind: forge.EventCheck, Repo: w.Name}))
		w.Until("the webhook is dealt with", func() bool {
			backlog, err := db.Backlog(ctx)
			return err == nil && len(backlog) == 0
		})
		return nil
	})
}

func TestReplicasFollowARenameTogether(t *testing.T) {
	w := newWorld(t, postgres.URL(t), world.YAML{"name": `"acme/*"`})
	serve(t, w)
	w.Serve()
	land(w, "wc-1")
	w.Rename(t, "renamed")
	w.Name, w.Server = w.HostedRepo.Name(), testkit.GitAt(t, w.GitDir())
	w.Work.Run("remote", "set-url", "origin", w.CloneURL(world.Alice))
	land(w, "wc-2")
	if alerts, landings := w.Events(life.EventUnrecorded), w.Events(life.EventLanded); len(alerts) > 0 || len(landings) != 2 {
		t.Errorf("under the new name, the log has the alerts %+v and %d landings", alerts, len(landings))
	}
}

func TestAnotherKeyIsRefusedAtTheStartAndAtAReload(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	owner := serve(t, w)
	w.Serve()
	w.Set(world.YAML{"data_dir": "elsewhere"})
	w.WantWords(w.Run(2, "serve", "--config", twin(t, w)).Stderr, "different keys", "SHA256:", "signing_key_file")

	w.Set(world.YAML{"data_dir": "data", "signing_key_file": "elsewhere/signing_key"})
	w.Reload()
	w.Until("the reload is refused", func() bool { return strings.Contains(w.Log(), "different keys") })

	testkit.Must(t, owner.Process.Kill())
	w.Restart()
}

func TestASecondProcessOnOneSQLiteFileIsRefused(t *testing.T) {
	w := newWorld(t, "", nil)
	w.Serve()
	w.WantWords(w.Run(2, "serve", "--config", twin(t, w)).Stderr, "another landbot is running", "SQLite", "PostgreSQL")
	land(w, "wc-1")
}
