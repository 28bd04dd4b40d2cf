package git

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/git/object"
)

// RefEntry is where a ref points.
type RefEntry struct {
	ID     object.ID // empty for a symbolic ref that leads to no commit yet
	Symref string    // for a symbolic ref, the last name that it leads to
}

// ListRefs returns the refs with these names or below these folders; with none given, all refs.
func (r *Repo) ListRefs(ctx context.Context, names ...string) (map[string]RefEntry, error) {
	out, err := r.output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)", "--"}, names...)...)
	refs := map[string]RefEntry{}
	for line := range strings.Lines(out) {
		name, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		id, symref, _ := strings.Cut(rest, " ")
		refs[name] = RefEntry{ID: object.ID(id), Symref: symref}
	}
	return refs, err
}

// AddDanglingSymrefs completes a hook's ListRefs with the symbolic refs whose target does not exist.
// No git command lists them, yet a push to one creates the target, so they are read from their files.
func AddDanglingSymrefs(refs map[string]RefEntry, names ...string) {
	gitDir := os.DirFS(cmp.Or(os.Getenv("GIT_DIR"), "."))
	follow := func(name string) string {
		const depth = 5 // as deep as git goes
		for range depth {
			content, _ := fs.ReadFile(gitDir, name)
			target, symbolic := strings.CutPrefix(string(content), "ref:")
			if !symbolic {
				break
			}
			name = strings.TrimSpace(target)
		}
		return name
	}
	if len(names) == 0 {
		names = []string{"refs"}
	}
	for _, root := range names {
		_ = fs.WalkDir(gitDir, strings.TrimSuffix(root, "/"), func(name string, _ fs.DirEntry, _ error) error {
			if _, listed := refs[name]; !listed {
				if target := follow(name); target != name {
					refs[name] = RefEntry{Symref: target}
				}
			}
			return nil
		})
	}
}

// CommitNamed resolves what a person typed to a commit, or to the empty id if there is none.
func (r *Repo) CommitNamed(ctx context.Context, revision string) (object.ID, error) {
	out, err := r.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if exitCode(err) == 1 {
		return "", nil
	}
	id, _ := object.ParseID(out)
	return id, err
}

// HeadBranch is the full ref that HEAD names, or "" if it is detached.
func (r *Repo) HeadBranch(ctx context.Context) (string, error) {
	out, err := r.output(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// RemoteBranches returns a remote's branches by full ref, and the one that its HEAD names, if any.
func (r *Repo) RemoteBranches(ctx context.Context, from Remote) (tips map[string]object.ID, head string, err error) {
	out, err := r.run(ctx, from.transfer("ls-remote", "--symref", "--", from.URL, "HEAD", "refs/heads/*"))
	tips = map[string]object.ID{}
	for line := range strings.Lines(string(out)) {
		value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		target, symbolic := strings.CutPrefix(value, "ref: ")
		switch {
		case symbolic && name == "HEAD":
			head = target
		case !symbolic && strings.HasPrefix(name, "refs/heads/"):
			tips[name] = object.ID(value)
		}
	}
	return tips, head, err
}

// RemoteRefs returns those of a remote's refs that match a pattern, by their full names.
func (r *Repo) RemoteRefs(ctx context.Context, from Remote, pattern string) (map[string]object.ID, error) {
	out, err := r.run(ctx, from.transfer("ls-remote", "--", from.URL, pattern))
	refs := map[string]object.ID{}
	for line := range strings.Lines(string(out)) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		refs[name] = object.ID(strings.Clone(id))
	}
	return refs, err
}

// RemoteLocation is the URL or path behind a remote's name. Anything else is returned as it is.
func (r *Repo) RemoteLocation(ctx context.Context, remote Remote) (Remote, error) {
	out, err := r.output(ctx, "ls-remote", "--get-url", "--", remote.URL)
	if out == remote.URL {
		return remote, err
	}
	return ParseRemote(out), err
}

// Folders returns the absolute git directory, and the folder in which git looks for its hooks.
func (r *Repo) Folders(ctx context.Context) (gitDir, hooks string, err error) {
	out, err := r.output(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks")
	gitDir, hooks, _ = strings.Cut(out, "\n")
	return filepath.Clean(gitDir), filepath.Clean(hooks), err
}

// TagDates returns when each tag was made, by its full name. A tag without an object of its own has
// its commit's date. filters are for-each-ref's, such as --merged=COMMIT.
func (r *Repo) TagDates(ctx context.Context, filters ...string) (map[string]time.Time, error) {
	out, err := r.output(ctx, slices.Concat([]string{"for-each-ref", "--format=%(refname) %(creatordate:unix)"}, filters, []string{"refs/tags/"})...)
	dates := map[string]time.Time{}
	for line := range strings.Lines(out) {
		name, date, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		seconds, _ := strconv.ParseInt(date, 10, 64)
		dates[name] = time.Unix(seconds, 0)
	}
	return dates, err
}
