package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// Remote is a repository to fetch from and push to.
type Remote struct {
	URL            string // or a path; never holds a password
	User, Password string // for HTTP
}

// ParseRemote moves the credentials of an HTTP URL out of it, so that they reach no argv.
func ParseRemote(location string) Remote {
	parsed, err := url.Parse(location)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return Remote{URL: location}
	}
	user := parsed.User
	password, _ := user.Password()
	parsed.User = nil
	return Remote{URL: parsed.String(), User: user.Username(), Password: password}
}

// String is safe to log.
func (r Remote) String() string { return r.URL }

// transfer prepares a call that talks to the remote. Credentials travel in the environment,
// where neither other users nor the repository's config see them.
func (r Remote) transfer(args ...string) call {
	// A stalled connection must end, or it would hold its repository for good.
	c := call{args: args, config: []string{"http.lowSpeedLimit=1", "http.lowSpeedTime=60"}, limit: longDeadline}
	if r.User == "" {
		return c
	}
	inherited, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	basic := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Password))
	c.env = []string{
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", inherited+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=http.%s.extraHeader", inherited, r.URL),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=Authorization: Basic %s", inherited, basic),
	}
	return c
}

// Fetch applies the refspecs and prunes what the remote no longer has. Git's progress goes to
// progress, if that is not nil.
func (r *Repo) Fetch(ctx context.Context, from Remote, refspecs []string, progress io.Writer) error {
	verbosity := "--quiet"
	if progress != nil {
		verbosity = "--progress"
	}
	c := from.transfer("fetch", verbosity, "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance",
		"--no-recurse-submodules", "--stdin", "--", from.URL)
	c.stdin, c.stderr = strings.NewReader(strings.Join(refspecs, "\n")+"\n"), progress
	_, err := r.run(ctx, c)
	return err
}

// ErrMoved means that a compare-and-swap lost: the ref was not where it was expected.
var ErrMoved = errors.New("the branch moved")

// RejectedError is a push that the remote understood and declined.
type RejectedError struct{ Reason string }

func (e *RejectedError) Error() string { return "the remote declined the push: " + e.Reason }

// Swap moves a remote ref from one commit to another, and only if it is still at the first.
func (r *Repo) Swap(ctx context.Context, to Remote, ref string, from, next object.ID) error {
	return r.push(ctx, to, []string{"--force-with-lease=" + ref + ":" + string(from)}, []string{string(next) + ":" + ref})
}

// SetRefs forces remote refs to the given commits in one push. An empty id deletes its ref.
func (r *Repo) SetRefs(ctx context.Context, to Remote, refs map[string]object.ID) error {
	if len(refs) == 0 {
		return nil
	}
	var refspecs []string
	for ref, id := range refs {
		refspecs = append(refspecs, "+"+string(id)+":"+ref)
	}
	return r.push(ctx, to, nil, refspecs)
}

func (r *Repo) push(ctx context.Context, to Remote, options, refspecs []string) error {
	args := append([]string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed"}, options...)
	out, err := r.run(ctx, to.transfer(append(append(args, "--", to.URL), refspecs...)...))
	failed, exited := errors.AsType[*Error](err)
	switch {
	case !exited:
		return err
	case bytes.Contains(out, []byte("(stale info)")), strings.Contains(failed.Stderr, "cannot lock ref"):
		return ErrMoved
	case bytes.Contains(out, []byte("[remote rejected]")):
		_, summary, _ := strings.Cut(string(out), "[remote rejected] ")
		summary, _, _ = strings.Cut(summary, "\n")
		said, _, _ := strings.Cut(failed.Stderr, "error: failed to push")
		return &RejectedError{Reason: strings.TrimSpace(summary + "\n" + said)}
	}
	return err
}
