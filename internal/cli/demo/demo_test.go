package demo_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/server/status"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestMain(m *testing.M) {
	defer world.RemovePrograms()
	m.Run()
}

// demo prepares the real program, with a temporary folder that must be empty when the test ends.
func demo(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	temp := filepath.Join(t.TempDir(), "a folder")
	testkit.Must(t, os.Mkdir(temp, 0o700))
	t.Cleanup(func() {
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("the demo left %v behind: %v", left, err)
		}
	})
	cmd := exec.CommandContext(t.Context(), world.Landbot(t), append([]string{"demo"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "TMPDIR=" + temp}
	return cmd
}

func TestTheStoryNeedsOnlyGitAndIgnoresTheUsersSettings(t *testing.T) {
	t.Parallel()
	cmd, bin := demo(t), t.TempDir()
	testkit.Must(t, os.Symlink(testkit.Program(t, "git", "install git"), filepath.Join(bin, "git")))
	for name, content := range map[string]string{
		".gitconfig":         "[commit]\ngpgsign = true\n[core]\nhooksPath = elsewhere\n",
		".config/git/ignore": "*.json\n",
		"landbot.yaml":       "not: [a config",
	} {
		path := filepath.Join(cmd.Dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	cmd.Env = append(cmd.Env, "PATH="+bin, "GIT_DIR="+cmd.Dir, "LANDBOT_CONFIG=missing.yaml")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, text := range []string{"sandbox: none", "EPIC wc-1 WAITING", "EPIC wc-1 LANDED", "EPIC wc-2 REFUSED", "EPIC wc-2 LANDED", "EPIC wc-4 REFUSED", "no landing record", "3 verified"} {
		if !strings.Contains(string(out), text) {
			t.Errorf("no %q in:\n%s", text, out)
		}
	}
}

func TestTheStoryFailsIfAStepGoesWrong(t *testing.T) {
	t.Parallel()
	cmd, bin := demo(t), t.TempDir()
	// With this git no hook runs on a direct push, so the push that should bounce goes through.
	script := "#!/bin/sh\n[ \"$3\" = HEAD:main ] && rm ../wordcount.git/hooks/pre-receive\nexec '" + testkit.Program(t, "git", "install git") + "' \"$@\"\n"
	testkit.Must(t, os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o700))
	cmd.Env = append(cmd.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "did not go as told: git push exited 0") {
		t.Errorf("%v\n%s", err, out)
	}
}

func get(t *testing.T, url string) []byte {
	t.Helper()
	reply, err := http.Get(url)
	testkit.Must(t, err)
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %v\n%s", url, reply.Status, err, body)
	}
	return body
}

func TestServeShowsALiveFleetUntilInterrupted(t *testing.T) {
	t.Parallel()
	cmd := demo(t, "--serve")
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	cmd.Stderr = os.Stderr
	testkit.Must(t, cmd.Start())
	defer func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it had ended already
		testkit.Must(t, cmd.Wait())
	}()
	var dashboard string
	for lines, found := bufio.NewScanner(out), false; !found && lines.Scan(); {
		_, dashboard, found = strings.Cut(lines.Text(), "    Open ")
	}

	var landed status.Epic
	seen := map[string]bool{}
	wanted := []string{"testing", "returned", "needs fence", "needs blocked", "landed"}
	for deadline := time.Now().Add(3 * time.Minute); slices.ContainsFunc(wanted, func(w string) bool { return !seen[w] }); time.Sleep(200 * time.Millisecond) {
		var now status.Status
		testkit.Must(t, json.Unmarshal(get(t, dashboard+"api/v1/status"), &now))
		for _, need := range now.Needs {
			seen["needs "+string(need.Kind)] = true
		}
		for _, epic := range now.Epics {
			if epic.PullURL == "" {
				continue // one of the story's
			}
			seen[string(epic.State)] = true
			if epic.State == status.Landed {
				landed = epic
			}
		}
		if time.Now().After(deadline) {
			t.Fatalf("saw %v, want %v", seen, wanted)
		}
	}
	if page := get(t, dashboard+"repos/acme/wordcount/epics/"+string(landed.ID)); !strings.Contains(string(page), ">verified<") {
		t.Errorf("the record of %s is not verified:\n%s", landed.ID, page)
	}
	if page := get(t, landed.PullURL); !strings.Contains(string(page), "READY "+string(landed.SHA)) {
		t.Errorf("the pull request lacks its READY:\n%s", page)
	}
}
