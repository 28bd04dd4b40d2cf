package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// Worktree is a person's own checkout, with their settings. Paths in it start at its top.
type Worktree struct {
	*Repo
	GitDir    string // its own, which a linked worktree does not share
	CommonDir string
	Shallow   bool
}

// OpenWorktree finds the checkout that holds dir. Dir of the result is its top.
func OpenWorktree(ctx context.Context, dir string) (*Worktree, error) {
	out, err := Open(dir).output(ctx, "rev-parse", "--path-format=absolute", "--is-shallow-repository", "--git-dir", "--git-common-dir", "--show-toplevel")
	answers := strings.SplitN(out, "\n", 4)
	if err != nil {
		return nil, err
	}
	return &Worktree{Repo: Open(answers[3]), GitDir: answers[1], CommonDir: answers[2], Shallow: answers[0] == "true"}, nil
}

// Unfinished names the git command that was stopped halfway here, or is empty.
func (w *Worktree) Unfinished() string {
	for _, mark := range []struct{ file, command string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Lstat(filepath.Join(w.GitDir, mark.file)); err == nil {
			return mark.command
		}
	}
	return ""
}

// Status is how a checkout differs from its HEAD. Ignored files are left out.
type Status struct {
	Changed   []string // staged or not
	Untracked []string
	Hidden    []string // changed, but marked assume-unchanged or skip-worktree, so that git status omits them
}

// Status lists every difference, whatever the checkout's settings hide.
func (w *Worktree) Status(ctx context.Context) (status Status, err error) {
	out, err := w.run(ctx, call{
		args: []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=untracked"},
		env:  []string{"GIT_OPTIONAL_LOCKS=0"},
	})
	if err != nil {
		return status, err
	}
	for _, entry := range nulFields(out) {
		if strings.HasPrefix(entry, "??") {
			status.Untracked = append(status.Untracked, entry[3:])
		} else {
			status.Changed = append(status.Changed, entry[3:])
		}
	}
	status.Hidden, err = w.hiddenChanges(ctx)
	return status, err
}

func (w *Worktree) hiddenChanges(ctx context.Context) ([]string, error) {
	out, err := w.run(ctx, call{args: []string{"ls-files", "-z", "-v", "--stage"}})
	if err != nil {
		return nil, err
	}
	var marked, changed []string
	var staged []object.ID
	for _, entry := range nulFields(out) {
		if entry[0] == 'H' || entry[0] == 'M' {
			continue
		}
		meta, path, _ := strings.Cut(entry, "\t")
		info, err := os.Lstat(filepath.Join(w.dir, path))
		if err == nil && info.Mode().IsRegular() { // a sparse checkout lacks the file
			marked, staged = append(marked, path), append(staged, object.ID(strings.Fields(meta)[2]))
		}
	}
	actual, err := w.hashFiles(ctx, marked)
	for i, id := range actual {
		if id != staged[i] {
			changed = append(changed, marked[i])
		}
	}
	return changed, err
}

// hashFiles gives the ids that files would have if they were added.
func (w *Worktree) hashFiles(ctx context.Context, paths []string, options ...string) ([]object.ID, error) {
	var ids []object.ID
	for some := range slices.Chunk(paths, 500) {
		out, err := w.output(ctx, slices.Concat([]string{"hash-object"}, options, []string{"--"}, some)...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, idFields(out)...)
	}
	return ids, nil
}

// Files lists the regular files of a commit whose names end in a suffix.
func (r *Repo) Files(ctx context.Context, commit object.ID, suffix string) (map[string]Entry, error) {
	out, err := r.run(ctx, call{args: []string{"ls-tree", "-r", "-z", "--full-tree", string(commit)}})
	files := map[string]Entry{}
	for _, line := range nulFields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		if len(fields) == 3 && object.Mode(fields[0]).IsRegular() && strings.HasSuffix(path, suffix) {
			files[path] = Entry{Mode: object.Mode(fields[0]), ID: object.ID(fields[2])}
		}
	}
	return files, err
}

// LastChange is the newest commit in tip's history that changed one of the paths, and the first
// of them that it changed.
func (r *Repo) LastChange(ctx context.Context, tip object.ID, paths ...string) (object.ID, string, error) {
	out, err := r.output(ctx, append([]string{"rev-list", "-1", string(tip), "--"}, paths...)...)
	if err != nil || out == "" {
		return "", "", err
	}
	names, err := r.run(ctx, call{args: append([]string{"diff-tree", "-r", "-m", "-z", "--root", "--name-only", "--no-commit-id", out, "--"}, paths...)})
	first, _, _ := strings.Cut(string(names), "\x00")
	return object.ID(out), first, err
}

// Subjects lists the subjects of the newest commits, merges aside, that tip has and base lacks.
func (r *Repo) Subjects(ctx context.Context, base, tip object.ID, most int) ([]string, error) {
	out, err := r.output(ctx, "rev-list", "--no-merges", "--no-commit-header", "--format=%s", "--encoding=UTF-8",
		"--max-count="+strconv.Itoa(most), string(tip), "^"+string(base), "--")
	return strings.Split(out, "\n"), err
}
