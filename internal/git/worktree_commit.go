package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git/object"
)

// Amendment is a commit of some files, as they now are in the checkout, on top of a branch.
type Amendment struct {
	Ref     string
	Parent  object.ID
	Add     []string // also if they are ignored
	Remove  []string
	Message string
}

// Commit makes the commit, and moves the branch only if it is still at the parent. It runs no
// commit hook, since one could add or rewrite files. It returns the parent if nothing changes.
func (w *Worktree) Commit(ctx context.Context, a Amendment) (object.ID, error) {
	blobs, err := w.hashFiles(ctx, a.Add, "-w")
	if err != nil {
		return "", err
	}
	var entries bytes.Buffer
	for _, path := range a.Remove {
		fmt.Fprintf(&entries, "0 %s\t%s\x00", strings.Repeat("0", len(a.Parent)), path)
	}
	for i, path := range a.Add {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", object.ModeFile, blobs[i], path)
	}
	update := func(env ...string) error {
		_, err := w.run(ctx, call{args: []string{"update-index", "-z", "--index-info"}, stdin: bytes.NewReader(entries.Bytes()), env: env})
		return err
	}
	tree, err := w.treeWith(ctx, a.Parent, update)
	if err != nil {
		return "", err
	}
	// The index goes first: a crash between the two then leaves the files staged, not undone.
	if err := update(); err != nil {
		return "", err
	}
	parent, err := w.ReadCommit(ctx, a.Parent)
	if err != nil || parent.Tree == tree {
		return a.Parent, err
	}
	commit, err := w.commitTree(ctx, tree, a)
	if err != nil {
		return "", err
	}
	subject, _, _ := strings.Cut(a.Message, "\n")
	_, err = w.output(ctx, "update-ref", "-m", "commit: "+subject, a.Ref, string(commit), string(a.Parent))
	return commit, err
}

// treeWith builds the tree in an index of its own, so that nothing else that is staged gets in.
func (w *Worktree) treeWith(ctx context.Context, parent object.ID, update func(env ...string) error) (object.ID, error) {
	folder, err := os.MkdirTemp("", "landbot-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(folder, "index")}
	if _, err := w.run(ctx, call{args: []string{"read-tree", string(parent)}, env: env}); err != nil {
		return "", err
	}
	if err := update(env...); err != nil {
		return "", err
	}
	out, err := w.run(ctx, call{args: []string{"write-tree"}, env: env})
	return object.ID(bytes.TrimSpace(out)), err
}

// commitTree signs if the checkout's commits are signed. Where git knows no identity, the
// parent's committer stands in.
func (w *Worktree) commitTree(ctx context.Context, tree object.ID, a Amendment) (object.ID, error) {
	c := call{args: []string{"commit-tree", "-p", string(a.Parent), string(tree)}, stdin: strings.NewReader(a.Message)}
	signed, _ := w.output(ctx, "config", "--type=bool", "commit.gpgSign") // it fails if unset
	if signed == "true" {
		c.args = append(c.args, "-S")
	}
	committer, err := w.output(ctx, "rev-list", "-1", "--no-commit-header", "--format=%cn%n%ce", string(a.Parent), "--")
	if err != nil {
		return "", err
	}
	name, email, _ := strings.Cut(committer, "\n")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		if _, err := w.output(ctx, "var", role+"_IDENT"); err != nil {
			c.env = append(c.env, role+"_NAME="+name, role+"_EMAIL="+email)
		}
	}
	out, err := w.run(ctx, c)
	return object.ID(bytes.TrimSpace(out)), err
}
