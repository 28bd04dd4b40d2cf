package sandbox_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/land/sandbox"
	"landbot/test/testkit"
)

func open(t *testing.T, options config.Sandbox, hide ...string) *sandbox.Sandbox {
	t.Helper()
	if !options.None {
		testkit.Program(t, "bwrap", "install bubblewrap")
	}
	box, err := sandbox.New(options, hide)
	testkit.Must(t, err)
	return box
}

func inBothModes(t *testing.T, story func(t *testing.T, options config.Sandbox)) {
	t.Run("bubblewrap", func(t *testing.T) { story(t, config.Sandbox{}) })
	t.Run("none", func(t *testing.T) { story(t, config.Sandbox{None: true}) })
}

func run(t *testing.T, box *sandbox.Sandbox, dir, command string) sandbox.Result {
	t.Helper()
	result, err := box.Run(t.Context(), dir, command)
	testkit.Must(t, err)
	return result
}

func wantPass(t *testing.T, box *sandbox.Sandbox, dir, command string) string {
	t.Helper()
	result := run(t, box, dir, command)
	if !result.Passed {
		t.Errorf("%s did not pass: %s", command, result.Log)
	}
	return result.Log.String()
}

func write(t *testing.T, dir string, files testkit.Files) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o755))
	}
	return dir
}

// lifeline is a named pipe, "lifeline" in dir, that a command's children hold open. It returns a
// wait for the first of them to write, and a wait for all to be gone.
func lifeline(t *testing.T, dir string) (alive, gone func()) {
	t.Helper()
	path := filepath.Join(dir, "lifeline")
	testkit.Must(t, syscall.Mkfifo(path, 0o600))
	opened, closed := make(chan struct{}), make(chan struct{})
	go func() {
		if pipe, err := os.Open(path); err == nil {
			close(opened)
			_, _ = pipe.Read(make([]byte, 1))
			_ = pipe.Close()
			close(closed)
		}
	}()
	await := func(event chan struct{}, complaint string) func() {
		return func() {
			select {
			case <-event:
			case <-time.After(30 * time.Second):
				t.Error(complaint)
			}
		}
	}
	return await(opened, "the command never started"), await(closed, "a child outlived the run")
}

const leaveChild = "exec 9>lifeline; sleep 100 & "

func TestCommandPassesOrFailsAndWritesToItsCheckout(t *testing.T) {
	inBothModes(t, func(t *testing.T, options config.Sandbox) {
		box, dir := open(t, options), t.TempDir()
		wantPass(t, box, dir, `touch made "$HOME/a" "$TMPDIR/b"`)
		wantPass(t, box, dir, `test -e made && test ! -e "$HOME/a" && test ! -e "$TMPDIR/b"`)
		for _, end := range []string{"exit 1", "exit 127", "kill -9 $$", "kill 0"} {
			if got := run(t, box, dir, "echo out; echo err >&2; "+end); got.Passed || got.TimedOut || got.Log.String() != "out\nerr\n" {
				t.Errorf("%s gave %+v", end, got)
			}
		}
	})
}

func TestEnvironmentIsCleanButForTheAdminsVariables(t *testing.T) {
	t.Setenv("FORGE_TOKEN", "ours")
	inBothModes(t, func(t *testing.T, options config.Sandbox) {
		options.Env = map[string]string{"GREETING": "two words", "LANG": "C"}
		got := strings.Split(wantPass(t, open(t, options), t.TempDir(), "env"), "\n")
		for _, want := range []string{"GREETING=two words", "LANG=C", "CI=true"} {
			if !slices.Contains(got, want) {
				t.Errorf("%s is missing from %q", want, got)
			}
		}
		if slices.Contains(got, "FORGE_TOKEN=ours") {
			t.Error("the server's environment came through")
		}
	})
}

func TestChildrenEndWithTheCommand(t *testing.T) {
	inBothModes(t, func(t *testing.T, options config.Sandbox) {
		dir := t.TempDir()
		_, gone := lifeline(t, dir)
		wantPass(t, open(t, options), dir, leaveChild+"true")
		gone()
	})
}

func TestTimeLimitEndsTheWholeTree(t *testing.T) {
	inBothModes(t, func(t *testing.T, options config.Sandbox) {
		t.Parallel()
		options.Timeout = 3 * time.Second
		dir := t.TempDir()
		_, gone := lifeline(t, dir)
		got := run(t, open(t, options), dir, "trap '' TERM; echo begun; "+leaveChild+"wait")
		if got.Passed || !got.TimedOut || got.Log.String() != "begun\n" {
			t.Errorf("got %+v", got)
		}
		gone()
	})
}

func TestStoppedRunIsAnErrorAndNoFailure(t *testing.T) {
	inBothModes(t, func(t *testing.T, options config.Sandbox) {
		box, dir := open(t, options), t.TempDir()
		alive, gone := lifeline(t, dir)
		ctx, stop := context.WithCancel(t.Context())
		go func() { alive(); stop() }()
		if _, err := box.Run(ctx, dir, leaveChild+"wait"); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		gone()
		if _, err := box.Run(t.Context(), filepath.Join(dir, "absent"), "true"); err == nil {
			t.Error("a missing checkout gave no error")
		}
	})
}

func TestCommandDiesWithTheServer(t *testing.T) {
	if dir := os.Getenv("SANDBOX_TEST_SERVE_IN"); dir != "" {
		run(t, open(t, config.Sandbox{}), dir, "sleep 0.2; "+leaveChild+"wait")
		return
	}
	open(t, config.Sandbox{})
	dir := t.TempDir()
	alive, gone := lifeline(t, dir)
	server := exec.Command(os.Args[0], "-test.run=^TestCommandDiesWithTheServer$")
	server.Env = append(os.Environ(), "SANDBOX_TEST_SERVE_IN="+dir)
	testkit.Must(t, server.Start())
	alive()
	testkit.Must(t, server.Process.Kill())
	_ = server.Wait()
	gone()
}

func TestCommandSeesLittleOfTheHost(t *testing.T) {
	t.Setenv("FORGE_TOKEN", "ours")
	elsewhere := write(t, t.TempDir(), testkit.Files{"file": ""})
	box := open(t, config.Sandbox{Env: map[string]string{"NPM_TOKEN": "the-admins"}})
	for _, command := range []string{
		"test ! -e " + elsewhere,
		"test ! -e /etc/shadow && test ! -e /etc/ssl/private && test ! -e /var/lib",
		"test ! -w /usr && test ! -w /",
		`grep -q '^CapEff:.0*$' /proc/self/status`,
		`test $$ -lt 5`,
		`! grep -qa 'FORGE_TOKE[N]' /proc/1/environ && ! grep -qa 'the-admin[s]' /proc/1/cmdline`,
	} {
		wantPass(t, box, t.TempDir(), command)
	}
}

func TestKeysAndDataStayHiddenUnderAMount(t *testing.T) {
	top := write(t, t.TempDir(), testkit.Files{
		"real/tool": "visible", "real/landbot.yaml": "private", "real/keys/v1": "private",
		"real/data/db": "private", "real/data/key": "private", "real/data/work/1/file": "", "real/data/work/2/file": "private",
	})
	at := func(name string) string { return filepath.Join(top, "link", name) }
	testkit.Must(t, os.Symlink(filepath.Join(top, "real"), at("")))
	testkit.Must(t, os.Symlink("keys/v1", at("key")))
	box := open(t, config.Sandbox{Mounts: []string{at("")}, Cache: at("data/cache")},
		at("landbot.yaml"), at("key"), at("data"), at("data/key"), at("later"))
	write(t, at(""), testkit.Files{"later": "private"})

	got := wantPass(t, box, at("data/work/1"), fmt.Sprintf("touch file %s && test ! -w %s && find %s -exec cat {} + 2>&1; test -e %[1]s",
		at("data/cache/kept"), at("tool"), top))
	if !strings.Contains(got, "visible") || strings.Contains(got, "private") {
		t.Errorf("the command read:\n%s", got)
	}
	if _, err := os.Stat(at("data/cache/kept")); err != nil {
		t.Errorf("the cache was not kept: %v", err)
	}
}

func TestNetworkIsOffUnlessAskedFor(t *testing.T) {
	curl := testkit.Program(t, "curl", "install curl")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	for _, network := range []bool{false, true} {
		box := open(t, config.Sandbox{Network: network})
		got := run(t, box, t.TempDir(), curl+" -sS "+strings.Replace(server.URL, "127.0.0.1", "localhost", 1))
		if got.Passed != network {
			t.Errorf("with network %v: %+v", network, got)
		}
		for _, path := range []string{"/etc/resolv.conf", "/etc/ssl/certs/ca-certificates.crt"} {
			if _, err := os.Stat(path); err == nil && network {
				wantPass(t, box, t.TempDir(), "test -r "+path)
			}
		}
	}
}

func TestOptionsThatCannotWorkAreRefusedAtTheStart(t *testing.T) {
	open(t, config.Sandbox{})
	data := t.TempDir()
	for want, options := range map[string]config.Sandbox{
		"cannot mount":             {Mounts: []string{filepath.Join(data, "absent")}},
		"config, keys or data":     {Cache: data},
		"the sandbox has its own:": {Mounts: []string{"/tmp"}},
	} {
		if _, err := sandbox.New(options, []string{data}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", options, err, want)
		}
	}
}

func TestMissingOrBrokenBubblewrapNamesTheWayOut(t *testing.T) {
	for want, files := range map[string]testkit.Files{
		"install it":     {},
		"no permissions": {"bwrap": "#!/bin/sh\necho 'bwrap: no permissions' >&2; exit 1\n"},
	} {
		t.Setenv("PATH", write(t, t.TempDir(), files))
		_, err := sandbox.New(config.Sandbox{}, nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "sandbox: none") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGoTestRunsWithAMountedToolchainAndACache(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(testkit.Program(t, "go", "install Go"), "env", "GOROOT", "GOCACHE").Output()
	testkit.Must(t, err)
	// With an empty cache, compiling the standard library would take longer than all the other tests here.
	goroot, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	box := open(t, config.Sandbox{Mounts: []string{goroot}, Cache: cache, Env: map[string]string{
		"PATH": goroot + "/bin:/usr/bin:/bin", "GOCACHE": cache,
	}})
	dir := write(t, t.TempDir(), testkit.Files{
		"go.mod":      "module toy\n\ngo 1.22\n",
		"toy_test.go": "package toy\n\nimport \"testing\"\n\nfunc Test" + rand.Text() + "(t *testing.T) {}\n",
	})
	if got := wantPass(t, box, dir, "go test ./..."); strings.Contains(got, "(cached)") {
		t.Errorf("the first run did not run: %s", got)
	}
	if got := wantPass(t, box, dir, "go test ./..."); !strings.Contains(got, "(cached)") {
		t.Errorf("the second run had no cache: %s", got)
	}
}
