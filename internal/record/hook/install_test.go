package hook_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"landbot/internal/record/hook"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

const dispatcher = "#!/bin/sh\ninput=$(cat)\nfor h in \"$0\".d/*; do [ ! -x \"$h\" ] || echo \"$input\" | \"$h\" || exit 1; done\n"

func (s *server) hookPath(names ...string) string {
	return filepath.Join(append([]string{s.bare.Dir, "hooks"}, names...)...)
}

func (s *server) inspect() hook.State {
	s.tb.Helper()
	state, err := hook.Inspect(s.tb.Context(), s.bare.Dir)
	testkit.Must(s.tb, err)
	return state
}

func TestReinstallingRotatesKeysAndUninstallingLeavesNothing(t *testing.T) {
	s := newEmptyServer(t)
	config, _ := os.ReadFile(filepath.Join(s.bare.Dir, "config"))
	hooks, _ := os.ReadDir(s.hookPath())
	s.install()
	s.takes(to(s.root, "main"))
	byOldKey := s.landing("main", s.root)
	s.bot = recordtest.NewKey(t)
	s.settings.Keys = recordtest.Public(recordtest.NewKey(t), s.bot)
	s.install()
	s.refuses("not a trusted key", to(byOldKey, "main"))
	s.takes(to(s.landing("main", s.root), "main"))
	if got, want := s.inspect(), (hook.State{Path: s.inspect().Path, Installed: true, Executable: true, Settings: s.settings}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	for range 2 {
		testkit.Must(t, hook.Uninstall(t.Context(), s.bare.Dir))
	}
	configAfter, _ := os.ReadFile(filepath.Join(s.bare.Dir, "config"))
	if hooksAfter, _ := os.ReadDir(s.hookPath()); string(configAfter) != string(config) || len(hooksAfter) != len(hooks) || s.inspect().Installed {
		t.Errorf("left behind: %v\n%s", hooksAfter, configAfter)
	}
	s.takes(to(s.commit(), "main"))
}

func TestAnotherHookIsNeverTouched(t *testing.T) {
	s := newEmptyServer(t)
	s.takes(to(s.root, "main"))
	testkit.Must(t, os.WriteFile(s.hookPath("pre-receive"), []byte(dispatcher), 0o755))
	if err := hook.Install(t.Context(), s.bare.Dir, binary, s.settings); err == nil || !strings.Contains(err.Error(), "another hook") || s.inspect().Repo != "" {
		t.Errorf("got %v", err)
	}
	testkit.Must(t, os.Mkdir(s.hookPath("pre-receive.d"), 0o755))
	s.install()
	s.refuses("no landing record", to(s.commit(s.root), "main"))
	testkit.Must(t, os.Chmod(s.hookPath("pre-receive"), 0o644))
	if state := s.inspect(); !state.Installed || state.Executable || !strings.HasSuffix(state.Path, "pre-receive.d/landbot") {
		t.Errorf("got %+v", state)
	}
	testkit.Must(t, hook.Uninstall(t.Context(), s.bare.Dir))
	if kept, _ := os.ReadFile(s.hookPath("pre-receive")); string(kept) != dispatcher {
		t.Error("the other hook changed")
	}
}

func TestHookRunsUnderACentralDispatcher(t *testing.T) {
	central := t.TempDir()
	script := "#!/bin/sh\ninput=$(cat)\nfor h in ./hooks/pre-receive.d/*; do [ ! -x \"$h\" ] || echo \"$input\" | \"$h\" || exit 1; done\n"
	testkit.Must(t, os.WriteFile(filepath.Join(central, "pre-receive"), []byte(script), 0o755))
	// Forgejo sets core.hooksPath in a home of its own, which whoever installs the hook may not share.
	for _, seen := range []bool{false, true} {
		s := newEmptyServer(t)
		s.takes(to(s.root, "main"))
		if !seen {
			s.install()
		}
		s.bare.Run("config", "core.hooksPath", central)
		if seen {
			s.install()
		}
		s.refuses("no landing record", to(s.commit(s.root), "main"))
		if state := s.inspect(); state.Problem != "" || !state.InFolder() {
			t.Errorf("got %+v", state)
		}
	}
}

func TestHookThatTookThePlaceOfTheLinkIsAProblem(t *testing.T) {
	s := newServer(t)
	testkit.Must(t, os.Remove(s.hookPath("pre-receive")))
	testkit.Must(t, os.WriteFile(s.hookPath("pre-receive"), []byte("#!/bin/sh\nexit 0\n"), 0o755))
	if problem := s.inspect().Problem; !strings.Contains(problem, "does not run") {
		t.Errorf("Inspect says %q", problem)
	}
	if err := hook.Install(t.Context(), s.bare.Dir, binary, s.settings); err == nil {
		t.Error("it was installed where nothing would run it")
	}
}

func TestInstallRefusesWhereTheHookWouldNotWork(t *testing.T) {
	s := newServer(t)
	s.bare.Run("config", "core.hooksPath", t.TempDir())
	plain := filepath.Join(s.work.Dir, "plain")
	testkit.Must(t, os.Mkdir(plain, 0o755))
	for dir, words := range map[string]string{s.bare.Dir: "core.hooksPath", plain: "not a git directory", plain + "x": "no such file"} {
		if err := hook.Install(t.Context(), dir, binary, s.settings); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	if problem := s.inspect().Problem; !strings.Contains(problem, "core.hooksPath") {
		t.Errorf("Inspect says %q", problem)
	}
	s.bare.Run("config", "core.hooksPath", "hooks")
	s.install()
}
