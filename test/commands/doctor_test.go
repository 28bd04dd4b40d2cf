package commands

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/record/keys"
	"landbot/internal/store"
	"landbot/test/githubtest"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestDoctorMakesNothingAndNamesEachFaultOfTheHost(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "bwrap", "install bubblewrap")
	w := world.New(t, world.Options{Policy: world.YAML{"gate": "{command: sh check.sh, cache: cache}"}})
	w.WantWords(operate(t, w, exitOK, "doctor"), "git version", "bubblewrap runs", "will be made", "hook: not examined", "0 faults")
	if left, _ := os.ReadDir(w.Dir); len(left) != 1 {
		t.Errorf("doctor left %v", left)
	}

	operate(t, w, exitOK, "key")
	testkit.Must(t, os.Chmod(keys.DefaultPath(w.DataDir()), 0o644))
	testkit.Must(t, os.WriteFile(store.SQLitePath(w.DataDir()), []byte(strings.Repeat("no database", 100)), 0o600))
	w.WantWords(operate(t, w, exitRefused, "doctor"), "FAIL     signing key", "fix: chmod 600", "FAIL     database", "2 faults")

	w.Set(world.YAML{"database": postgres.URL(t)})
	w.WantWords(operate(t, w, exitRefused, "doctor"), "from schema 0")
	w.Set(world.YAML{"database": "postgres://bot:a-long-password@" + world.FreeAddress(t) + "/landbot"})
	out := operate(t, w, exitRefused, "doctor", "--json")
	var parsed struct {
		Checks []struct{ Check, Status string }
	}
	testkit.Must(t, json.Unmarshal([]byte(out), &parsed))
	if !strings.Contains(fmt.Sprint(parsed), "{database fail}") || strings.Contains(out, "a-long-password") {
		t.Error(out)
	}
	w.Set(world.YAML{"pol": "1s"})
	w.WantWords(operate(t, w, exitRefused, "doctor"), "FAIL     config", "pol")
}

func TestDoctorComparesTheHookWithTheConfig(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{})
	fails := func(words ...string) {
		t.Helper()
		w.WantWords(operate(t, w, exitRefused, "doctor", w.Server.Dir), words...)
	}
	fails("not installed", "landbot hook install "+w.Server.Dir+" --repo acme/toy")
	operate(t, w, exitOK, "hook", "install", w.Server.Dir, "--warn")
	fails("only warns")
	w.InstallHook()
	w.WantWords(operate(t, w, exitOK, "doctor", "--git-dir", w.Server.Dir), "trusts this key")

	// As an earlier release leaves it: another program, and no folder.
	hooks := filepath.Join(w.Server.Dir, "hooks")
	testkit.Must(t, os.Rename(filepath.Join(hooks, "pre-receive.d", "landbot"), filepath.Join(hooks, "pre-receive")))
	testkit.Must(t, exec.Command("sh", "-c", `echo >>"$0"`, filepath.Join(hooks, "pre-receive")).Run())
	w.WantWords(operate(t, w, exitOK, "doctor", w.Server.Dir), "warning  acme/toy hook: its program is stale")
	w.Set(world.YAML{"forges": "{hub: {kind: forgejo, url: 'http://" + world.FreeAddress(t) + "', token: a-token, webhook_secret: a-secret}}"})
	w.Configure(world.YAML{"forge": "hub", "workers": "[alice]"})
	fails("only the files in pre-receive.d")
	w.Set(world.YAML{"forges": ""})
	w.Configure(world.YAML{"forge": "", "workers": ""})
	w.InstallHook()
	if out := operate(t, w, exitOK, "doctor", w.Server.Dir); strings.Contains(out, "stale") {
		t.Error(out)
	}

	w.Configure(world.YAML{"branches": `[main, "release/*"]`, "protected_tags": `["v*"]`})
	w.Server.Run("config", "landbot.repo", "acme/other")
	testkit.Must(t, os.Remove(keys.DefaultPath(w.DataDir())))
	operate(t, w, exitOK, "key")
	testkit.Must(t, os.Chmod(filepath.Join(w.Server.Dir, "hooks", "pre-receive"), 0o644))
	fails("branch release/*", "tag v*", "records for acme/other", "does not trust this config's signing key", "chmod +x", "5 faults")
}

func TestDoctorAsksTheForgeBesideARunningServer(t *testing.T) {
	t.Parallel()
	hub := githubtest.New(t, githubtest.Options{})
	team := hub.Team(t, "agents", world.Alice)
	w := world.New(t, world.Options{Host: hub, Policy: world.YAML{"workers": "[" + team + ", acme/nobody]"}})
	w.Serve()
	hub.Grant("acme", "checks", "read")
	out := operate(t, w, exitRefused, "doctor")
	w.WantWords(out, "ok       "+team+" team", "FAIL     acme/nobody team", "checks", "answers, at schema")
	operate(t, w, exitOK, "pause")
}
