package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/lazy"
)

// OpenMirror opens the bare repository at dir, first creating it empty and in the remote's
// object format. A half-made one never has the final name.
func OpenMirror(ctx context.Context, dir string, remote Remote) (*Repo, error) {
	if found, err := os.Stat(dir); err == nil && found.IsDir() {
		return mirrorAt(dir), nil
	}
	scratch := dir + ".new"
	if err := errors.Join(os.RemoveAll(scratch), os.RemoveAll(dir)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	fresh := Open(scratch)
	heads, err := fresh.run(ctx, remote.transfer("ls-remote", "--heads", "--", remote.URL))
	if err != nil {
		return nil, err
	}
	first, _, _ := strings.Cut(string(heads), "\t")
	id, found := object.ParseID(first)
	if !found {
		return nil, fmt.Errorf("%s has no branches yet", remote)
	}
	if _, err := fresh.output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+objectFormat(id)); err != nil {
		return nil, err
	}
	if err := os.Rename(scratch, dir); err != nil {
		return nil, err
	}
	return mirrorAt(dir), nil
}

func objectFormat(id object.ID) string {
	if id.IsSHA256() {
		return "sha256"
	}
	return "sha1"
}

// mirrorAt pins the git directory, or git would take an enclosing checkout for a damaged mirror.
func mirrorAt(dir string) *Repo {
	mirror := Open(dir)
	mirror.env = append(mirror.env, "GIT_DIR=.")
	mirror.pool = &pool{}
	return mirror
}

// Damaged reports whether a mirror is unusable: an object is missing or corrupt, or a git that
// was killed left a lock behind. No other git may be writing to it.
func (r *Repo) Damaged(ctx context.Context) bool {
	locked := false
	_ = filepath.WalkDir(r.dir, func(path string, _ os.DirEntry, _ error) error {
		locked = locked || strings.HasSuffix(path, ".lock")
		return nil
	})
	if locked {
		return true
	}
	// Old histories hold oddly written objects, which fsck also fails on, and which are no damage.
	out, err := r.run(ctx, call{args: []string{"fsck", "--no-dangling", "--no-progress"}, limit: longDeadline})
	failed, exited := errors.AsType[*Error](err)
	return exited && damage().MatchString(string(out)+failed.Stderr)
}

var damage = lazy.Regexp(`(?m)^(missing|broken link|fatal:|error:)`)

// Refs maps every ref's full name to its object.
func (r *Repo) Refs(ctx context.Context) (map[string]object.ID, error) {
	out, err := r.output(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	if err != nil {
		return nil, err
	}
	refs := map[string]object.ID{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[name] = object.ID(id)
	}
	return refs, nil
}
