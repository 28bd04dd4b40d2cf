package commands

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

// working is a world whose clone has one commit of work on a branch.
func working(t *testing.T, policy world.YAML) *world.World {
	t.Parallel()
	w := world.New(t, world.Options{Policy: policy})
	w.Start("claude/wc-3")
	w.Work.Commit("work", testkit.Files{"src/words": "x"})
	return w
}

func writeInClone(t *testing.T, w *world.World, path, content string) {
	t.Helper()
	path = filepath.Join(w.Work.Dir, path)
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
}

// printed submits wc-3 with --print, and has check pass the line that comes last.
func printed(w *world.World, command ...string) world.Output {
	out := w.Submit(exitOK, append([]string{"wc-3", "--print", "--"}, command...)...)
	lines := strings.Split(strings.TrimSpace(out.Stdout), "\n")
	w.Run(exitOK, "check", "--remote", w.Remote, lines[len(lines)-1])
	return out
}

func TestSubmitStopsAndSaysWhatToDo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, command string // lines for the shell
		code            int
		words           []string
	}{
		"a failing command":    {"", "echo broken >&2; exit 7", exitRefused, []string{"broken\n", "exit status 7"}},
		"no such program":      {"", "no-such-program", exitError, []string{"could not be run"}},
		"a changed file":       {"echo y >src/words", "true", exitError, []string{"uncommitted changes in src/words", "git add -A -- src/words"}},
		"a new file":           {"echo y >'a b'", "true", exitError, []string{"untracked files, a b", "-- 'a b'"}},
		"a hidden change":      {"git update-index --assume-unchanged src/words; echo y >src/words", "true", exitError, []string{"overlook"}},
		"a detached HEAD":      {"git checkout -q --detach", "true", exitError, []string{"detached", "git switch -c"}},
		"main":                 {"git checkout -q -B main", "true", exitError, []string{"integration branch", "git switch -c"}},
		"no work":              {"git reset -q --hard origin/main", "true", exitError, []string{"nothing to land"}},
		"an amended push":      {"git push -q origin HEAD; git commit -q --amend -m other", "true", exitError, []string{"never forces", "git pull --no-rebase"}},
		"a command that edits": {"", "echo y >src/words", exitError, []string{"The command changed src/words"}},
		"or commits":           {"", "git commit --allow-empty -m x", exitError, []string{"HEAD moved"}},
		"a broken handoff":     {"mkdir handoff; echo '{' >handoff/wc-3.json", "true", exitError, []string{"handoff/wc-3.json cannot be made ready"}},
		"a hook that declines": {
			`h=$(git remote get-url origin)/hooks; mkdir -p $h; printf '#!/bin/sh\necho bad name; exit 1' >$h/update; chmod +x $h/update`,
			"true", exitError, []string{"was rejected", "bad name"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := working(t, nil)
			w.Work.Run("-c", "alias.before=!true; "+c.before, "before")
			refs := w.Server.Run("for-each-ref")
			w.WantWords(w.Submit(c.code, "wc-3", "--print", "--", c.command).Stderr, c.words...)
			if w.Server.Run("for-each-ref") != refs {
				t.Error("it pushed")
			}
		})
	}
}

func TestSubmitCommitsOnlyEvidenceAndOnlyOnce(t *testing.T) {
	w := working(t, nil)
	writeInClone(t, w, "handoff/wc-3.json", "\ufeff{\"profile\": \"backend\",\r\n\"status\": \"working\", \"mine\": [1]}")
	const command = "printf s3cret-output; echo x >coverage.out"
	work := w.Work.ID("HEAD")
	w.WantWords(printed(w, command).Stdout, "s3cret-output\nEPIC wc-3 READY")
	head, evidence := w.Work.ID("HEAD"), w.Work.Run("show", "--format=%B")
	w.WantWords(evidence, `"profile": "backend"`, `"mine": [`, string(work))
	if strings.Contains(evidence, "s3cret") || strings.Count(evidence, "\n+++ ") != 2 {
		t.Errorf("it committed:\n%s", evidence)
	}
	printed(w, command)
	if w.Work.ID("HEAD") != head {
		t.Error("the same run on the same code made another commit")
	}
	writeInClone(t, w, "coverage.out", "now the worker's")
	w.WantWords(w.Submit(exitError, "wc-3", "--print", "--", command).Stderr, "untracked files, coverage.out")
}

func TestSubmitTakesOutACherryPickedHandoff(t *testing.T) {
	w := working(t, nil)
	other := w.Epic("wc-2", nil)
	w.Work.Run("checkout", "-q", "claude/wc-3")
	w.Work.Run("cherry-pick", string(other.SHA)+"^", string(other.SHA))
	w.WantWords(printed(w, "true").Stderr, "Taking out other work's evidence", "handoff/wc-2.json")
	if paths := w.Work.Run("ls-files"); strings.Contains(paths, "wc-2.json") || !strings.Contains(paths, "src/wc-2") {
		t.Errorf("the branch has:\n%s", paths)
	}
}

func TestSubmitPutsEvidenceWhereMainKeepsIt(t *testing.T) {
	w := working(t, world.YAML{"evidence": "{handoff_dir: ops/notes, runs_dir: ops/logs}"})
	w.Submit(exitOK, "wc-2", "--print", "--handoff-dir", "ops/notes", "--runs-dir", "ops/logs", "--", "true")
	w.Work.Run("push", "-q", "origin", "HEAD:main")
	w.Start("claude/wc-3-more")
	w.Work.Commit("more", testkit.Files{"src/more": "x"})
	w.WantWords(printed(w, "true").Stderr, "Committed ops/notes/wc-3.json and ops/logs/run-wc-3-")
}

func TestSkillIsTheWorkersParagraph(t *testing.T) {
	w := working(t, nil)
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "worker.md"))
	testkit.Must(t, err)
	header, paragraph, _ := strings.Cut(w.Run(exitOK, "skill").Stdout, "---\n\n")
	w.WantWords(header, "---\nname: landbot\ndescription: ")
	w.WantWords(paragraph, "landbot submit")
	w.WantWords(string(manual), paragraph)
}
