package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git/object"
)

// ErrUnrelated means that two commits share no history.
var ErrUnrelated = errors.New("the histories are unrelated")

// Merged is the result of git's own merge. Its tree is usable only if nothing conflicts.
type Merged struct {
	Tree      object.ID
	Conflicts []string
	Blended   []string         // the files that both sides changed, so that git merged their lines
	Sides     map[string]Sides // of the paths that conflict
}

// Sides is the versions of a path that conflicts. One that is absent has no ID.
type Sides struct {
	Base, Ours, Theirs Entry
	// OnlyLines is set if nothing conflicts but a regular file's lines.
	OnlyLines bool
}

// Resolution settles conflicting lines in one file.
type Resolution string

// The resolutions, named as merge drivers.
const (
	KeepBoth Resolution = "union"
	KeepOurs Resolution = "landbot-ours"
)

// Merge merges theirs into ours without a checkout. No attributes file has a say in it, and so no
// merge driver runs; see MergeDrivers. resolve may be nil.
func (r *Repo) Merge(ctx context.Context, ours, theirs object.ID, resolve map[string]Resolution) (Merged, error) {
	out, err := r.mergeTree(ctx, call{args: []string{string(ours), string(theirs)}}, ours, resolve)
	// Exit 1 also stands for an unknown object; only a conflict prints a tree.
	if len(out) > 0 && (err == nil || exitCode(err) == 1) {
		merged, _ := parseMerge(strings.Split(string(out), "\x00"), err == nil)
		return merged, nil
	}
	if err != nil && strings.Contains(err.Error(), "unrelated histories") {
		return Merged{}, ErrUnrelated
	}
	return Merged{}, fmt.Errorf("merge %s into %s: %w", theirs.Short(), ours.Short(), err)
}

// Pair is two commits to merge.
type Pair struct{ Ours, Theirs object.ID }

// MergeAll makes many merges in one process. It leaves out those from the first that gives any
// trouble, for Merge to say what that is.
func (r *Repo) MergeAll(ctx context.Context, pairs []Pair) map[Pair]Merged {
	var lines strings.Builder
	for _, pair := range pairs {
		fmt.Fprintln(&lines, pair.Ours, pair.Theirs)
	}
	out, _ := r.mergeTree(ctx, call{args: []string{"--stdin"}, stdin: strings.NewReader(lines.String())}, pairs[0].Ours, nil)
	all, fields := map[Pair]Merged{}, strings.Split(string(out), "\x00")
	for _, pair := range pairs {
		if len(fields) < 2 || fields[0] != "0" && fields[0] != "1" {
			break
		}
		merged, rest := parseMerge(fields[1:], fields[0] == "1")
		// A whole record ends in an empty field, which the split follows with another.
		if len(rest) < 2 || rest[0] != "" {
			break
		}
		all[pair], fields = merged, rest[1:]
	}
	return all
}

// mergeTree runs merge-tree with some further arguments. like is any id in the repository.
func (r *Repo) mergeTree(ctx context.Context, c call, like object.ID, resolve map[string]Resolution) ([]byte, error) {
	repo, err := r.withoutFiles(ctx)
	if err != nil {
		return nil, err
	}
	// Git 2.43 to 2.45 would read the attributes of a bare repository's HEAD.
	attributes, env := os.DevNull, []string{"GIT_ATTR_NOSYSTEM=1", "GIT_ATTR_SOURCE=" + string(emptyTree(like))}
	if len(resolve) > 0 {
		dir, err := os.MkdirTemp("", "landbot-merge-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		attributes, env = filepath.Join(dir, "attributes"), append(env, withoutMachineConfig(dir)...)
		if err := os.WriteFile(attributes, attributeLines(resolve), 0o600); err != nil {
			return nil, err
		}
	}
	c.args, c.env = append([]string{"merge-tree", "--write-tree", "-z", "--messages"}, c.args...), env
	// Pinned, so that no machine's own config changes what lands. A driver that nobody defines is git's own.
	c.config = []string{
		"merge.renames=true", "merge.directoryRenames=conflict", "merge.renormalize=false", "merge.conflictStyle=merge",
		"merge.verbosity=2", "merge.default=landbot-none",
		"core.attributesFile=" + attributes, "merge." + string(KeepOurs) + ".driver=true",
		// Each tree is read several times before Pack compresses it.
		"core.looseCompression=0",
	}
	return repo.run(ctx, c)
}

// Undo takes the change that commit made to its first parent back out of a tree.
func (r *Repo) Undo(ctx context.Context, tree, commit object.ID) (Merged, error) {
	return r.replay(ctx, tree, commit, commit+"^")
}

// Redo makes the change that commit made to its first parent again, in a tree.
func (r *Repo) Redo(ctx context.Context, tree, commit object.ID) (Merged, error) {
	return r.replay(ctx, tree, commit+"^", commit)
}

// replay carries the change between two commits over to a tree.
func (r *Repo) replay(ctx context.Context, tree, from, to object.ID) (Merged, error) {
	var (
		base    object.ID
		commits []object.Commit
	)
	err := r.ReadObjects(ctx, []object.ID{from, to}, func(id object.ID, raw []byte) error {
		commit, err := object.ParseCommit(raw)
		base, commits = cmp.Or(base, id), append(commits, commit)
		return err
	})
	if err != nil {
		return Merged{}, err
	}
	// Git 2.39 has no --merge-base, so both sides become children of the base.
	var sides [2]object.ID
	for i, side := range []object.ID{tree, commits[1].Tree} {
		scratch := object.Commit{Tree: side, Parents: []object.ID{base}, Time: commits[0].Time, Message: "scratch\n"}
		if sides[i], err = r.WriteCommit(ctx, scratch.Encode()); err != nil {
			return Merged{}, err
		}
	}
	return r.Merge(ctx, sides[0], sides[1], nil)
}

func nulFields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
