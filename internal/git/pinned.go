package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/lazy"
)

// Leaf is a file, link or submodule, anywhere in a tree.
type Leaf struct {
	Path string
	Mode object.Mode
	ID   object.ID
}

// Leaves lists all that a commit or tree holds.
func (r *Repo) Leaves(ctx context.Context, tree object.ID) ([]Leaf, error) {
	out, err := r.run(ctx, call{args: []string{"ls-tree", "-r", "-z", "--full-tree", string(tree)}})
	if err != nil {
		return nil, err
	}
	var leaves []Leaf
	for _, line := range nulFields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-tree: %q", line)
		}
		leaves = append(leaves, Leaf{Path: path, Mode: object.Mode(fields[0]), ID: object.ID(fields[2])})
	}
	return leaves, nil
}

// maxSettingsBlob is the largest file that SettingsIn reads.
const maxSettingsBlob = 1 << 20

// SettingsIn reads a blob that is written like git's config, such as .gitmodules, and obeys none of
// it. One that is too large or malformed says nothing.
func (r *Repo) SettingsIn(ctx context.Context, blob object.ID) (map[string]string, error) {
	headers, err := r.Headers(ctx, blob)
	if err != nil || headers[blob].Size > maxSettingsBlob {
		return nil, err
	}
	out, err := r.run(ctx, call{args: []string{"config", "--no-includes", "--blob", string(blob), "-z", "--list"}})
	if exitCode(err) > 0 {
		return nil, nil
	}
	settings := map[string]string{}
	for _, entry := range nulFields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	return settings, err
}

// What a remote that answers may say to FetchPinned.
var (
	ErrNoSuchCommit = errors.New("the repository has no such commit")
	ErrUnreadable   = errors.New("the repository does not exist, or may not be read")
	ErrRedirected   = errors.New("the repository has moved")
)

var (
	noSuchCommit = lazy.Regexp(`not our ref|couldn't find remote ref|mismatched (algorithms|object format)`)
	unreadable   = lazy.Regexp(`(?i)repository.* not found|returned error: 40[134]|authentication failed|could not read username|` +
		`does not appear to be a git repository|could not read from remote repository|repository not exported`)
	redirected = lazy.Regexp(`returned error: 30[12378]`)
)

// OpenPinned opens what FetchPinned made.
func OpenPinned(dir string) *Repo { return mirrorAt(dir) }

// FetchPinned makes an empty folder a bare repository that holds one commit of a remote. It follows
// no redirect, since git would take the credentials along.
func FetchPinned(ctx context.Context, dir string, from Remote, commit object.ID) error {
	if _, err := Open(dir).output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+objectFormat(commit)); err != nil {
		return err
	}
	repo := mirrorAt(dir)
	fetch := func(what ...string) error {
		options := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules"}
		c := from.transfer(append(options, what...)...)
		c.config = append(c.config, "http.followRedirects=false")
		_, err := repo.run(ctx, c)
		return err
	}
	err := fetch("--depth=1", "--", from.URL, string(commit)+":refs/pinned")
	// Under git's first protocol, a server may give out only what its refs name.
	if strings.Contains(stderrOf(err), "unadvertised object") {
		err = fetch("--", from.URL, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	switch said := stderrOf(err); {
	case noSuchCommit().MatchString(said):
		return ErrNoSuchCommit
	case redirected().MatchString(said):
		return ErrRedirected
	case unreadable().MatchString(said):
		return ErrUnreadable
	case err != nil:
		return err
	}
	headers, err := repo.Headers(ctx, commit)
	if err == nil && headers[commit].Type != "commit" {
		return ErrNoSuchCommit
	}
	return err
}

func stderrOf(err error) string {
	if failed, exited := errors.AsType[*Error](err); exited {
		return failed.Stderr
	}
	return ""
}
