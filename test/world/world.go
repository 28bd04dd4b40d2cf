// Package world is what end-to-end stories play in: a toy repository on a forge or a plain
// remote, a worker's clone of it, a config that governs it, and the real service.
package world

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// The cast: Alice is the worker, Carol coordinates, Dave owns, and Bob only has write access.
const (
	Alice    = forgetest.Alice
	Bob      = forgetest.Bob
	Carol    = forgetest.Carol
	Dave     = forgetest.Dave
	Stranger = forgetest.Stranger
)

// YAML maps config keys to their values, each on one line. An empty value drops its key.
type YAML map[string]string

// Options shapes a world.
type Options struct {
	Host       forgetest.Host // nil: a plain git remote
	Policy     YAML           // over the repository's entry
	Settings   YAML           // over the top level
	SHA256     bool
	NoWebhooks bool
}

// World is one story's stage. Its methods end the test if they fail.
type World struct {
	forgetest.HostedRepo // nil for a plain remote

	Host   forgetest.Host // nil for a plain remote
	Dir    string         // holds the config and data_dir
	Name   string         // of the repository
	Remote string         // with Alice's credentials
	Server *testkit.Git   // the remote's bare repository
	Work   *testkit.Git   // Alice's clone
	Clock  *Clock

	Listen, AdminListen string

	tb       testing.TB
	policy   YAML
	settings YAML
	serial   int
	log      logBuffer
	running  *running

	interceptor atomic.Pointer[Interceptor]
}

// New makes a repository whose main holds README.md, check.sh, src/count and vault/policy. Any
// epic may change src/, README.md and check.sh, and check.sh is fenced.
func New(tb testing.TB, options Options) *World {
	tb.Helper()
	w := &World{tb: tb, Dir: tb.TempDir(), Name: "acme/toy", Clock: &Clock{}, Listen: FreeAddress(tb), AdminListen: FreeAddress(tb)}
	w.settings = YAML{"data_dir": "data", "listen": w.Listen, "admin_listen": w.AdminListen, "poll": "1s"}
	w.policy = YAML{"rules": `[{epic: "*", paths: [src/, README.md, check.sh]}]`, "fence": "[check.sh]"}
	format := "--object-format=sha1"
	if options.SHA256 {
		format = "--object-format=sha256"
	}
	if options.Host == nil {
		w.Server = testkit.NewGit(tb, "--bare", format)
		w.Remote = w.Server.Dir
	} else {
		w.host(options)
	}
	w.Work = testkit.NewGit(tb, format)
	w.Work.Run("remote", "add", "origin", w.Remote)
	w.Work.Commit("start", testkit.Files{"README.md": "toy\n", "check.sh": "exit 0\n", "src/count": Lines("line"), "vault/policy": Lines("rule")})
	w.Work.Run("push", "-q", "origin", "main")
	if options.Host != nil {
		w.AwaitFirstPush(tb)
	}
	w.policy["name"] = w.Name
	maps.Copy(w.settings, options.Settings)
	w.Configure(options.Policy)
	return w
}

func (w *World) host(options Options) {
	w.Host = options.Host
	w.HostedRepo = options.Host.NewRepo(w.tb, forgetest.RepoOptions{SHA256: options.SHA256})
	w.Name, w.Remote, w.Server = w.HostedRepo.Name(), w.CloneURL(Alice), testkit.GitAt(w.tb, w.GitDir())
	w.settings["forges"] = ForgeYAML(options.Host.Config())
	maps.Copy(w.policy, YAML{"forge": "hub", "workers": "[alice]", "coordinators": "[carol]", "owners": "[dave]"})
	if !options.NoWebhooks {
		w.SendWebhooks(w.tb, w.WebhookURL())
	}
}

// ForgeYAML is the value of forges for one forge, named hub.
func ForgeYAML(forge config.Forge) string {
	credentials := fmt.Sprintf("token: %q", string(forge.Token))
	if forge.Kind == config.GitHub {
		credentials = fmt.Sprintf("app_id: %d, private_key: %q", forge.AppID, string(forge.PrivateKey))
	}
	return fmt.Sprintf("{hub: {kind: %s, url: %q, webhook_secret: %q, %s}}", forge.Kind, forge.URL, string(forge.WebhookSecret), credentials)
}

// SetForge adds keys to the forge's entry, and writes the config.
func (w *World) SetForge(keys string) {
	w.tb.Helper()
	w.Set(YAML{"forges": strings.TrimSuffix(w.settings["forges"], "}}") + ", " + keys + "}}"})
}

// WebhookURL is where the service takes the forge's webhooks.
func (w *World) WebhookURL() string { return "http://" + w.Listen + "/webhooks/hub" }

// ConfigPath is the config file.
func (w *World) ConfigPath() string { return filepath.Join(w.Dir, "landbot.yaml") }

// DataDir is the config's data_dir.
func (w *World) DataDir() string { return filepath.Join(w.Dir, "data") }

// Configure changes keys of the repository's entry, and writes the config.
func (w *World) Configure(policy YAML) {
	w.tb.Helper()
	maps.Copy(w.policy, policy)
	text := w.settings.block("") + "repos:\n  -\n" + w.policy.block("    ")
	testkit.Must(w.tb, os.WriteFile(w.ConfigPath(), []byte(text), 0o600))
}

// Set changes top-level keys, and writes the config.
func (w *World) Set(settings YAML) {
	w.tb.Helper()
	maps.Copy(w.settings, settings)
	w.Configure(nil)
}

// Config loads the config.
func (w *World) Config() *config.Config {
	w.tb.Helper()
	cfg, err := config.Load(w.ConfigPath())
	testkit.Must(w.tb, err)
	return cfg
}

func (y YAML) block(indent string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(y)) {
		if y[key] != "" {
			fmt.Fprintf(&text, "%s%s: %s\n", indent, key, y[key])
		}
	}
	return text.String()
}

// Lines is thirty numbered lines: enough for git to follow the file through a rename.
func Lines(word string) string {
	var text strings.Builder
	for n := range 30 {
		fmt.Fprintf(&text, "%s %d\n", word, n)
	}
	return text.String()
}

// Main is the remote's main.
func (w *World) Main() object.ID { return w.Server.ID("refs/heads/main") }

// Holds reports whether main contains the commit.
func (w *World) Holds(commit object.ID) bool {
	_, err := w.Server.Try("merge-base", "--is-ancestor", string(commit), "refs/heads/main")
	return err == nil
}

// Files lists the paths of a commit on the remote.
func (w *World) Files(commit object.ID) []string {
	out, _ := w.Server.Try("ls-tree", "-r", "-z", "--name-only", string(commit))
	return strings.Split(out, "\x00")
}

// Has reports whether main has the path.
func (w *World) Has(path string) bool { return slices.Contains(w.Files(w.Main()), path) }

// Trailer reads a trailer of a commit on the remote.
func (w *World) Trailer(commit object.ID, key string) string {
	return w.Server.Run("log", "-1", "--format=%(trailers:key="+key+",valueonly)", string(commit))
}

// patience is generous, since the machine may be busy with other stories.
const patience = 90 * time.Second

// Until waits for something to become true.
func (w *World) Until(what string, done func() bool) {
	w.tb.Helper()
	pause := 20 * time.Millisecond
	for deadline := time.Now().Add(patience); !done(); pause = min(2*pause, 400*time.Millisecond) {
		if time.Now().After(deadline) {
			w.tb.Fatalf("not within %s: %s", patience, what)
		}
		time.Sleep(pause)
	}
}

// FreeAddress is a loopback address that nothing listens on. Its port lies below the range from
// which outgoing connections get theirs, so it stays free while a server restarts.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", 10000+(firstPort+ports.Add(1))%20000)
		if listener, err := net.Listen("tcp", address); err == nil {
			testkit.Must(tb, listener.Close())
			return address
		}
	}
	tb.Fatal("no free port on loopback")
	return ""
}

var (
	firstPort = rand.Int64N(20000)
	ports     atomic.Int64
)
