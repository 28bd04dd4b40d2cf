package gate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

// confined gives the machine the shell that a policy asks for.
func (m *machine) confined(cfg *config.Config, policy *config.Repo) {
	m.Helper()
	testkit.Program(m, "bwrap", "install bubblewrap")
	var err error
	m.parts.Shell, err = gate.NewShell(cfg, policy, m.TempDir())
	testkit.Must(m, err)
}

// tipOf commits what is staged in the work tree, and has the mirror fetch it.
func (m *machine) tipOf(key string) gate.Tip {
	m.work.Run("commit", "-q", "-m", key)
	m.work.Run("push", "-q", m.remote.Dir, "HEAD:refs/heads/work")
	testkit.Must(m, m.mirror.Refresh(m.Context()))
	return gate.Tip{Key: key, Commit: m.work.ID("HEAD"), Tree: m.work.ID("HEAD^{tree}")}
}

// runOn tests one merge with a gate that remembers nothing.
func (m *machine) runOn(policy *config.Repo, main, merge gate.Tip) gate.Run {
	m.Helper()
	m.parts.Memory, m.ended = &gate.Transient{}, make(chan struct{}, 10)
	m.tips[0], m.tips[1] = main, merge
	g := m.open(policy)
	defer g.Close()
	m.step(g, 1)
	for {
		if finished := m.next(g).Finished; len(finished) > 0 {
			return finished[0]
		}
	}
}

func TestSetupDownloadsWhatAnOfflineCommandNeeds(t *testing.T) {
	m := newMachine(t)
	testkit.Program(t, "curl", "install curl")
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "package") }))
	defer registry.Close()
	admin := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the admin port was reached") }))
	defer admin.Close()
	policy, cache := byCommand(fmt.Sprintf(`grep -q package ~/got && ! curl -s %s && test -z "$HTTP_PROXY"`, registry.URL)), t.TempDir()
	policy.Gate.Setup = fmt.Sprintf("curl -fs %s >~/got", registry.URL)
	policy.Gate.SetupHosts = []string{registry.Listener.Addr().String(), admin.Listener.Addr().String()}
	policy.Sandbox.Cache = cache
	m.confined(&config.Config{AdminListen: admin.Listener.Addr().String()}, policy)
	if got := m.runOn(policy, m.tips[0], m.tips[1]); got.Result != gate.Green {
		t.Errorf("got %+v", got.Outcome)
	}
	policy.Gate.Setup = "curl -fs " + admin.URL
	got := m.runOn(policy, m.tips[0], m.tips[1])
	if got.Result != gate.Red || got.What != "The gate's setup failed" || !strings.Contains(got.Output, "landbot's admin port") || got.URL == "" {
		t.Errorf("got %+v", got.Outcome)
	}
}

func TestWhatARunAddsToTheCacheReachesOthersOnlyOnceItHasLanded(t *testing.T) {
	m, cache := newMachine(t), t.TempDir()
	main, a, b := m.tips[0], m.tips[1], m.tips[2]
	withSetup, sharing := byCommand("true"), byCommand("ls -A "+cache+"/*; false")
	withSetup.Gate.Setup, withSetup.Sandbox.Cache, sharing.Sandbox.Cache = "touch "+cache+"/added", cache, cache
	cfg := &config.Config{Repos: []config.Repo{*withSetup, *sharing}}
	m.confined(cfg, withSetup)
	if got := m.runOn(withSetup, main, a); got.Result != gate.Green {
		t.Fatalf("got %+v", got.Outcome)
	}
	withSetup.Gate.Setup = "ls -A " + cache + "; false"
	if before, after := m.runOn(withSetup, main, b).Output, m.runOn(withSetup, a, b).Output; before != "" || after != "added" {
		t.Errorf("a run found %q before the landing, and %q after it", before, after)
	}
	withSetup.Regenerate = rebuiltBy("ls -A " + cache + "; false")
	if got := m.runOn(withSetup, a, b).Output; got != "added" {
		t.Errorf("a regenerate command found %q", got)
	}
	m.confined(cfg, sharing)
	if got := m.runOn(sharing, a, b).Output; got != "" {
		t.Errorf("another entry of the config found %q", got)
	}
}

func (m *machine) withSubmodule(key, url string, commit object.ID) gate.Tip {
	m.work.Run("config", "--file", ".gitmodules", "submodule."+key+".path", key)
	m.work.Run("config", "--file", ".gitmodules", "submodule."+key+".url", url)
	m.work.Run("update-index", "--add", "--cacheinfo", fmt.Sprintf("160000,%s,%s", commit, key), ".gitmodules")
	return m.tipOf(key)
}

func TestWhatACheckoutLacksIsNamed(t *testing.T) {
	m := newMachine(t)
	pinned := m.tips[0].Commit
	main := m.withSubmodule("theirs", "https://elsewhere.invalid/a/b.git", pinned)
	good, bad := m.withSubmodule("own", "./", pinned), m.withSubmodule("more", "https://elsewhere.invalid/a/c.git", pinned)
	if got := m.runOn(byCommand("test -f own/main"), main, good); got.Result != gate.Green {
		t.Errorf("without a submodule that the tests do not need: %+v", got.Outcome)
	}
	needy := byCommand("test -f theirs/main")
	if got := m.runOn(needy, main, good); got.What != "The gate's command failed" || !strings.Contains(got.Output, `lacked the submodule "theirs"`) {
		t.Errorf("without one that they need: %+v", got.Outcome)
	}
	if got := m.runOn(needy, main, main); got.Result != gate.Red || !strings.Contains(got.What, `"theirs" (its URL is on another host`) || !strings.Contains(got.What, "an admin must put") {
		t.Errorf("on main: %+v", got.Outcome)
	}
	passing := byCommand("true")
	if got := m.runOn(passing, main, bad); got.Result != gate.Red || !strings.Contains(got.What, `could not check out the submodule "more"`) {
		t.Errorf("with a new one: %+v", got.Outcome)
	}
	passing.Fence = scope.MustSet(".gitmodules")
	if got := m.runOn(passing, main, bad); got.Result != gate.Green {
		t.Errorf("with a new one that an owner approved: %+v", got.Outcome)
	}
}

func TestRegenerateReadsASubmoduleAndKeepsItsCommit(t *testing.T) {
	m := newMachine(t)
	main := m.withSubmodule("own", "./", m.tips[0].Commit)
	generator := gate.Generator{Shell: m.shell().For(&config.Repo{}, m.mirror), Steps: rebuiltBy("mkdir gen && cp own/main gen"), Main: main.Commit}
	tree, got, err := generator.Rebuild(t.Context(), m.mirror.Git(), main.Tree)
	if err != nil || got.Result != gate.Green {
		t.Fatalf("got %+v and %v", got, err)
	}
	if changes, _ := m.mirror.Git().Diff(t.Context(), main.Tree, tree); len(changes) != 1 || changes[0].Path != "gen/main" {
		t.Errorf("it changed %+v", changes)
	}
}

func TestSetupAndLimitsChangeWhichRunsCount(t *testing.T) {
	m, policy, seen := newMachine(t), byCommand("make test"), map[string]bool{}
	for i, change := range []func(){
		func() {}, func() { policy.Gate.Setup = "make deps" }, func() { policy.Gate.SetupHosts = []string{"a:80"} },
		func() { policy.Sandbox.Memory = 1 << 30 }, func() { policy.Sandbox.Processes = 99 },
		func() { policy.Gate.Ignore = scope.MustSet("a") }, func() { policy.Fence = scope.MustSet("a/b") },
	} {
		change()
		seen[m.open(policy).Rules.Policy] = true
		if len(seen) != i+1 {
			t.Errorf("change %d left the fingerprint", i)
		}
	}
}
