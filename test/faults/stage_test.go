//go:build linux

package faults

import (
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/test/forgetest"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

// stage is a scenario being played.
type stage struct {
	*world.World
	*suite
	t        *testing.T
	host     forgetest.Host
	poll     time.Duration
	postgres *postgres.Server
	disk     disk
	ci       *ci
	proxy    *proxy
	relay    *relay
	replicas []*replica
	dice     *dice
	log      *os.File // landbot's, with the faults noted between its lines
	epics    int      // how many were made
	said     []*epic
}

func newStage(t *testing.T, u *suite, sc scenario) *stage {
	s := &stage{
		suite: u, t: t, host: u.forgeFor(t, sc), poll: cmp.Or(sc.poll, 2*time.Second), dice: u.newDice(t, "plan"), disk: disk{dir: t.TempDir()},
	}
	if sc.smallDisk {
		s.disk = smallDisk(t)
	}
	if sc.gate == commandGate {
		testkit.Program(t, "bwrap", "install bubblewrap")
	}
	s.World = world.New(t, world.Options{
		Host: s.host, NoWebhooks: true, Policy: sc.policy(),
		Settings: world.YAML{"poll": s.poll.String(), "signing_key_file": writeKey(t)},
	})
	s.InstallHook()
	if !sc.onGitHub {
		s.spareGitea()
	}
	// Fetched objects stay loose, so that a blow can damage exactly one.
	testkit.Must(t, os.WriteFile(filepath.Join(s.Dir, ".gitconfig"), []byte("[fetch]\nunpackLimit = 1000000\n"), 0o600))
	s.openLog()
	names := []string{"one"}
	if sc.replicas {
		s.postgres, names = postgres.Start(t), []string{"one", "two"}
		s.Set(world.YAML{"database": s.postgres.NewDatabase(t)})
	}
	s.startCI(sc)
	s.wire(names)
	return s
}

// spareGitea keeps Gitea's own hooks from starting the gitea program where it would do nothing
// that matters here: once for each pushed ref, to guard refs/pull/, and for its internal pushes.
func (s *stage) spareGitea() {
	hooks := filepath.Join(s.Server.Dir, "hooks")
	testkit.Must(s.t, os.Remove(filepath.Join(hooks, "update")))
	for _, name := range []string{"pre-receive.d/gitea", "post-receive.d/gitea"} {
		script, err := os.ReadFile(filepath.Join(hooks, name))
		testkit.Must(s.t, err)
		spared := strings.Replace(string(script), "\n", "\n[ \"$GITEA_INTERNAL_PUSH\" = true ] && exit 0\n", 1)
		testkit.Must(s.t, os.WriteFile(filepath.Join(hooks, name), []byte(spared), 0o700))
	}
}

// wire puts the proxy and the relay between the forge and each replica.
func (s *stage) wire(names []string) {
	upstream, err := url.Parse(s.host.Config().URL)
	testkit.Must(s.t, err)
	s.proxy = newProxy(upstream, s.ci.notice, s.newDice(s.t, "proxy"), s.tally, s.log)
	s.t.Cleanup(s.proxy.drain)
	for _, name := range names {
		r := &replica{stage: s, name: name, listen: world.FreeAddress(s.t), adminListen: world.FreeAddress(s.t)}
		door := httptest.NewServer(s.proxy.door(r))
		r.forgeURL, s.replicas = door.URL, append(s.replicas, r)
		s.t.Cleanup(func() { r.end(syscall.SIGKILL); door.CloseClientConnections(); door.Close() })
	}
	s.relay = &relay{replicas: s.replicas, dice: s.newDice(s.t, "relay"), tally: s.tally}
	webhooks := httptest.NewServer(s.relay)
	s.t.Cleanup(webhooks.Close)
	s.SendWebhooks(s.t, webhooks.URL)
}

func writeKey(t *testing.T) string {
	_, key, err := ed25519.GenerateKey(nil)
	testkit.Must(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "key")
	testkit.Must(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	return path
}

// openLog makes the log, which is kept if the scenario fails.
func (s *stage) openLog() {
	created, err := os.CreateTemp("", "landbot-faults-*.log")
	testkit.Must(s.t, err)
	testkit.Must(s.t, created.Close())
	s.log, err = os.OpenFile(created.Name(), os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(s.t, err)
	s.t.Cleanup(func() {
		_ = s.log.Close()
		if !s.t.Failed() {
			_ = os.Remove(s.log.Name())
			return
		}
		log := s.logged()
		s.t.Logf("LANDBOT_FAULT_SEED=%d; the log is %s, and ends:\n%s", s.seed, s.log.Name(), log[max(0, len(log)-2500):])
	})
}

func (s *stage) logged() string {
	log, err := os.ReadFile(s.log.Name())
	testkit.Must(s.t, err)
	return string(log)
}

func note(log io.Writer, format string, args ...any) {
	fmt.Fprintf(log, "# %s %s\n", time.Now().UTC().Format("15:04:05.000"), fmt.Sprintf(format, args...))
}

func (s *stage) count(kind string) {
	s.tally.add(kind)
	note(s.log, "%s", kind)
}

func (s *stage) startAll() {
	for _, r := range s.replicas {
		r.start()
	}
}

// say writes the wave's READY lines, and then its CANCEL lines.
func (s *stage) say(w wave) {
	for _, e := range w {
		s.ready(e)
	}
	for _, e := range w {
		if e.fate == cancelled {
			s.dice.sleep(time.Second)
			s.cancel(e)
		}
	}
}

// ready writes an epic's READY line, and returns the comment's id.
func (s *stage) ready(e *epic) int64 {
	id := s.Ready(&e.Epic)
	note(s.log, "%s said READY on #%d", e.ID, e.Number)
	s.said = append(s.said, e)
	return id
}

func (s *stage) cancel(e *epic) { s.Say(world.Alice, &e.Epic, "EPIC "+e.ID+" CANCEL") }

// patience outlasts landbot's own time-outs and its longest back-off, on a busy machine.
const patience = 180 * time.Second

// await is patient with everything but a landbot that has ended by itself.
func (s *stage) await(what string, done func() bool) {
	s.t.Helper()
	pause := 20 * time.Millisecond
	for deadline := time.Now().Add(patience); !done(); pause = min(2*pause, 300*time.Millisecond) {
		if slices.ContainsFunc(s.replicas, (*replica).crashed) {
			s.t.Fatalf("landbot ended by itself, in the wait for %s", what)
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("waited %s for %s", patience, what)
		}
		time.Sleep(pause)
	}
}
