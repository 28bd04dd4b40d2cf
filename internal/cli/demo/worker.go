package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git/object"
)

// shell is named in full, since the demo needs nothing on PATH but git.
const shell = "/bin/sh"

// files maps paths to what they hold.
type files map[string]string

// worker is a toy agent with a clone of its own. After its first error it does nothing more, so
// that a script reads straight through and looks at err once.
type worker struct {
	name    string
	dir     string
	program string // landbot
	err     error
}

func (s *stage) newWorker(ctx context.Context, name string) *worker {
	w := &worker{name: name, dir: s.dir, program: s.landbot}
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

// submitArgs stop after the push, since the toy forge has no API on which submit could say READY.
func submitArgs(epic string) []string {
	return []string{"submit", epic, "--print", "--", shell, "check.sh"}
}

// submit tests and pushes the work, and returns its READY line.
func (w *worker) submit(ctx context.Context, epic string) string {
	return lastLine(w.run(ctx, w.program, submitArgs(epic)...))
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// push publishes the branch and returns its head.
func (w *worker) push(ctx context.Context) object.ID {
	w.git(ctx, "push", "origin", "HEAD")
	return w.head(ctx)
}

func (w *worker) head(ctx context.Context) object.ID {
	return object.ID(w.git(ctx, "rev-parse", "HEAD"))
}

func readyLine(epic string, sha object.ID, pullURL string) string {
	return fmt.Sprintf("EPIC %s READY %s %s", epic, sha, pullURL)
}
