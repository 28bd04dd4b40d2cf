package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/git/object"
)

// shell is named in full, since the demo needs nothing on PATH but git.
const shell = "/bin/sh"

// files maps paths to what they hold.
type files map[string]string

// worker is a toy agent with a clone of its own. After its first error it does nothing more, so
// that a script reads straight through and looks at err once.
type worker struct {
	name string
	dir  string
	runs int
	err  error
}

func (s *stage) newWorker(ctx context.Context, name string) *worker {
	w := &worker{name: name, dir: s.dir}
	w.git(ctx, "clone", "--no-hardlinks", s.path(originName), name)
	w.dir = s.path(name)
	return w
}

func (w *worker) run(ctx context.Context, program string, args ...string) string {
	if w.err != nil {
		return ""
	}
	output, code, err := execute(ctx, w.dir, program, args...)
	w.err = err
	if code != 0 {
		w.err = fmt.Errorf("%s %s exited %d: %s", program, strings.Join(args, " "), code, output)
	}
	return output
}

func (w *worker) git(ctx context.Context, args ...string) string { return w.run(ctx, "git", args...) }

func branchOf(epic string) string { return "claude/" + epic }

// begin starts an epic's branch from main as it is now.
func (w *worker) begin(ctx context.Context, epic string) {
	w.git(ctx, "fetch", "origin", "main")
	w.git(ctx, "checkout", "--no-track", "-b", branchOf(epic), "origin/main")
}

func (w *worker) commit(ctx context.Context, subject string, changes files) {
	for path, content := range changes {
		path = filepath.Join(w.dir, path)
		if w.err == nil {
			w.err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if w.err == nil {
			w.err = os.WriteFile(path, []byte(content), 0o644)
		}
	}
	w.git(ctx, "add", "--all")
	w.git(ctx, "commit", "--message", subject)
}

const (
	runFile = `{"id": %q, "epic": %q,
 "gates": {"head": %q, "status": "passed", "results": [{"id": "check", "outcome": "passed"}]}}
`
	handoffFile = `{"epic": %q, "profile": "toy", "session": %q, "branch": %q, "status": "ready", "runs": [%q],
 "lane": {"verdict": "passed", "seconds": %.3f, "head": %q, "gates": [{"id": "check", "outcome": "passed"}]}}
`
)

// record runs the project's check, which must pass, and commits the run and the handoff.
func (w *worker) record(ctx context.Context, epic string) {
	head, began := w.git(ctx, "rev-parse", "HEAD"), time.Now()
	w.run(ctx, shell, "check.sh")
	w.runs++
	run := fmt.Sprintf("run-%s-%d", epic, w.runs)
	w.commit(ctx, "Hand "+epic+" off", files{
		"runs/" + run + ".json":     fmt.Sprintf(runFile, run, epic, head),
		"handoff/" + epic + ".json": fmt.Sprintf(handoffFile, epic, "toy-"+w.name, branchOf(epic), run, time.Since(began).Seconds(), head),
	})
}

// push publishes the branch and returns its head.
func (w *worker) push(ctx context.Context) object.ID {
	w.git(ctx, "push", "origin", "HEAD")
	return object.ID(w.git(ctx, "rev-parse", "HEAD"))
}

func readyLine(epic string, sha object.ID, pullURL string) string {
	return fmt.Sprintf("EPIC %s READY %s %s", epic, sha, pullURL)
}
