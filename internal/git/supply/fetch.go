package supply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

const (
	maxRenames    = 3
	askTime       = time.Minute
	advertisement = "/info/refs?service=git-upload-pack"
)

// client follows no redirect: each is judged first.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

type pin struct {
	repo   string
	commit object.ID
}

type fetched struct {
	repo      *git.Repo
	leaves    []git.Leaf
	lack, err error
}

// load gives a module its files, or its lack. An error is an outage.
func (f *filling) load(ctx context.Context, m *module) error {
	key := pin{m.at.key(), m.link.ID}
	got, asked := f.fetched[key]
	if !asked {
		got = f.fetch(ctx, m.at, m.link.ID)
		f.fetched[key] = got
	}
	m.repo, m.leaves, m.lack = got.repo, got.leaves, got.lack
	return got.err
}

func (f *filling) fetch(ctx context.Context, at address, commit object.ID) fetched {
	entry := f.entry(at, string(commit))
	err := f.cache.fill(ctx, entry, func(dir string) (string, error) { return dir, f.fetchInto(ctx, dir, at, commit) })
	switch {
	case errors.Is(err, git.ErrNoSuchCommit):
		return fetched{lack: fmt.Errorf("%s at %s: %w", at, commit.Short(), err)}
	case errors.Is(err, git.ErrUnreadable), errors.Is(err, git.ErrRedirected):
		return fetched{lack: fmt.Errorf("%s: %w", at, err), err: f.stillServed(ctx)}
	case err != nil:
		return fetched{err: err}
	}
	repo := git.OpenPinned(entry)
	leaves, err := repo.Leaves(ctx, commit)
	if err != nil && ctx.Err() == nil {
		discard(entry) // it is damaged
	}
	return fetched{repo: repo, leaves: leaves, err: err}
}

func (f *filling) fetchInto(ctx context.Context, dir string, at address, commit object.ID) error {
	if err := f.connect(ctx); err != nil {
		return err
	}
	err := git.FetchPinned(ctx, dir, f.remoteAt(at), commit)
	if !errors.Is(err, git.ErrRedirected) {
		return err
	}
	renamed, readable, err := f.follow(ctx, at, true)
	switch {
	case err != nil:
		return err
	case !readable:
		return git.ErrRedirected
	}
	return git.FetchPinned(ctx, dir, f.remoteAt(renamed), commit)
}

// stillServed tells a repository that is closed to landbot from a moment in which all of them are.
func (f *filling) stillServed(ctx context.Context) error {
	_, err := f.repo.RemoteRefs(ctx, f.remote, "HEAD")
	return err
}

// public reports whether a repository may be read without an account. Only HTTP can tell.
func (f *filling) public(ctx context.Context, at address) (bool, error) {
	if !at.overHTTP() {
		return false, nil
	}
	_, readable, err := f.follow(ctx, at, false)
	if err == nil && !readable {
		err = f.stillServed(ctx)
	}
	return readable, err
}

// follow finds the name under which a repository answers, as far as redirects lead to siblings.
func (f *filling) follow(ctx context.Context, at address, asLandbot bool) (_ address, readable bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	for range maxRenames + 1 {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.url()+advertisement, nil)
		if err != nil {
			return at, false, err
		}
		if asLandbot && f.remote.User != "" {
			request.SetBasicAuth(f.remote.User, f.remote.Password)
		}
		response, err := client.Do(request)
		if err != nil {
			return at, false, err
		}
		_ = response.Body.Close()
		next, moved := renamedTo(at, response)
		switch code := response.StatusCode; {
		case code >= http.StatusInternalServerError, code == http.StatusTooManyRequests:
			return at, false, fmt.Errorf("%s answered %d", at, code)
		case !moved: // a page that asks for a login may come with 200 too
			return at, code == http.StatusOK && strings.Contains(response.Header.Get("Content-Type"), "x-git-upload-pack"), nil
		}
		at = next
	}
	return at, false, nil
}

func renamedTo(at address, response *http.Response) (address, bool) {
	location, err := response.Location()
	if err != nil {
		return address{}, false
	}
	location.RawQuery = ""
	repository, isGit := strings.CutSuffix(location.String(), "/info/refs")
	next, err := at.sibling(repository)
	return next, isGit && err == nil
}
