package commands

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

const notPushed = "is not pushed yet"

// judgeIn runs check or land in a folder, under the world's config.
func judgeIn(t *testing.T, w *world.World, dir string, code int, args ...string) string {
	t.Helper()
	cmd := w.Command(append(args, "--config", w.ConfigPath())...)
	cmd.Dir = dir
	out := w.Finished(cmd)
	if out.Code != code || strings.Contains(out.Stdout, notPushed) {
		t.Fatalf("%s exited %d, want %d, and no note on stdout:\n%s%s", args, out.Code, code, out.Stdout, out.Stderr)
	}
	return out.Stdout + out.Stderr
}

func unpushedEpic(w *world.World, branch string, files testkit.Files) *world.Epic {
	w.Start(branch)
	w.Work.Commit("work", files)
	return w.Record("wc-3")
}

// listing changes when any file below the folders is written, or only touched.
func listing(t *testing.T, dirs ...string) string {
	var all strings.Builder
	for _, dir := range dirs {
		testkit.Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(&all, path, info.Size(), info.ModTime())
			}
			return err
		}))
	}
	return all.String()
}

func TestCheckJudgesUnpushedWorkAndLandNeverDoes(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{})
	epic := unpushedEpic(w, "claude/wc-3", testkit.Files{"src/new": "x"})
	w.Work.Run("branch", "-f", "main") // which must not stand for the remote's
	relative, err := filepath.Rel(w.Work.Dir, w.Server.Dir)
	testkit.Must(t, err)
	w.Work.Run("remote", "set-url", "origin", relative)

	before := listing(t, w.Work.Dir, w.Server.Dir)
	w.WantWords(judgeIn(t, w, filepath.Join(w.Work.Dir, "src"), exitOK, "check", epic.Line()), notPushed)
	if listing(t, w.Work.Dir, w.Server.Dir) != before {
		t.Error("check wrote to the checkout or the remote")
	}
	w.WantWords(judgeIn(t, w, w.Work.Dir, exitRefused, "land", epic.Line()), "is no commit of this repository")

	w.Work.Commit("late", testkit.Files{"ci/run": "x"})
	w.WantWords(judgeIn(t, w, w.Work.Dir, exitRefused, "check", epic.Line()), "The head is")
	w.Work.Run("push", "-q", "origin", epic.Branch)
	ahead := w.Record("wc-3")
	w.WantWords(judgeIn(t, w, w.Work.Dir, exitRefused, "check", ahead.Line()), notPushed, string(ahead.SHA)+" scope\n")
}

func TestUnpushedWorkHidesNoFaultOfTheHead(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{})
	pushed := w.Epic("wc-3", nil)
	w.Work.Run("commit", "-q", "--amend", "-m", "reworded")
	amended := &world.Epic{ID: "wc-3", SHA: w.Work.ID("HEAD")}
	w.WantWords(judgeIn(t, w, w.Work.Dir, exitRefused, "check", amended.Line()), "The head is "+pushed.SHA.Short(), "has commits that it lacks")

	w.Work.Run("push", "-q", "-f", "origin", pushed.Branch)
	w.Push(pushed.Branch, testkit.Files{"src/late": "x"})
	w.Work.Run("reset", "-q", "--hard", string(amended.SHA))
	if out := judgeIn(t, w, w.Work.Dir, exitRefused, "check", amended.Line()); strings.Contains(out, notPushed) || !strings.Contains(out, "The head is") {
		t.Errorf("a sha that the remote has moved on from:\n%s", out)
	}
}

func TestUnpushedWorkInAShallowCloneAndItsWorktree(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{SHA256: true})
	w.PushMain(testkit.Files{"src/second": "x"})
	clone, linked := t.TempDir(), filepath.Join(t.TempDir(), "linked")
	w.Work.Run("clone", "-q", "--depth=1", "file://"+w.Server.Dir, clone)
	w.PushMain(testkit.Files{"src/third": "x"})
	testkit.GitAt(t, clone).Run("worktree", "add", "-q", "-b", "claude/wc-3", linked)
	full := w.Work
	w.Work = testkit.GitAt(t, linked)
	w.Work.Commit("work", testkit.Files{"src/new": "x"})
	w.WantWords(judgeIn(t, w, linked, exitOK, "check", w.Record("wc-3").Line()), notPushed)

	// Here the commits below the cut are in neither place.
	full.Commit("hidden", testkit.Files{"src/hidden": "x"})
	cut := &world.Epic{ID: "wc-4", SHA: full.Commit("shown", nil)}
	w.Work.Run("fetch", "-q", "--depth=1", "file://"+full.Dir, "HEAD")
	w.WantWords(judgeIn(t, w, linked, exitError, "check", cut.Line()), "git fetch --unshallow")
}
