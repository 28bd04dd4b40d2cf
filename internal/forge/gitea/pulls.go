package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

const (
	// firstLook is the size of a poll's first page. Gitea does git work for each pull request listed.
	firstLook = 5
	// maxOpening is longer than Gitea takes to open a pull request.
	maxOpening = 30 * time.Second
)

// pull is a pull request, with what vouch needs.
type pull struct {
	forge.Pull
	id       int64
	comments int
}

func (r *repo) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	pulls, err := collect(func(at sdk.ListOptions) (page[sdk.PullRequest], error) {
		return r.pullsPage(ctx, sdk.ListPullRequestsOptions{ListOptions: at, State: sdk.StateOpen})
	}, toPull)
	if err != nil {
		return nil, err
	}
	return r.vouch(ctx, pulls...)
}

// PullsSince reads from the most recently updated down, since this list has no filter by time.
func (r *repo) PullsSince(ctx context.Context, since time.Time) ([]forge.Pull, error) {
	since = since.Truncate(time.Second)
	recent := func(at sdk.ListOptions) (page[sdk.PullRequest], error) {
		got, err := r.pullsPage(ctx, sdk.ListPullRequestsOptions{ListOptions: at, State: sdk.StateAll, Sort: "recentupdate"})
		if older := slices.IndexFunc(got.items, func(p *sdk.PullRequest) bool { return p.Updated.Before(since) }); older >= 0 {
			got.items, got.last = got.items[:older], true
		}
		return got, err
	}
	first, err := recent(sdk.ListOptions{Page: 1, PageSize: firstLook})
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, err
	}
	if err == nil && (first.last || len(first.items) == first.total) {
		first.last = true
		recent = func(sdk.ListOptions) (page[sdk.PullRequest], error) { return first, nil }
	}
	pulls, err := collect(recent, toPull)
	if err != nil {
		return nil, err
	}
	return r.vouch(ctx, pulls...)
}

func (r *repo) Pull(ctx context.Context, number int) (forge.Pull, error) {
	got, err := r.getPull(ctx, number)
	if err != nil {
		return forge.Pull{}, err
	}
	_, converted := toPull(got)
	pulls, err := r.vouch(ctx, converted)
	if err != nil {
		return forge.Pull{}, err
	}
	return pulls[0], nil
}

func (r *repo) getPull(ctx context.Context, number int) (*sdk.PullRequest, error) {
	got, _, err := r.api(ctx).GetPullRequest(r.owner, r.name, int64(number))
	if err == nil && incomplete(got) {
		return nil, fmt.Errorf("the forge could not describe pull request %d", number)
	}
	return got, err
}

func (r *repo) pullsPage(ctx context.Context, options sdk.ListPullRequestsOptions) (page[sdk.PullRequest], error) {
	got, err := counted(r.api(ctx).ListRepoPullRequests(r.owner, r.name, options))
	if slices.ContainsFunc(got.items, incomplete) {
		return page[sdk.PullRequest]{}, errNullItem
	}
	return got, err
}

func incomplete(p *sdk.PullRequest) bool {
	return p == nil || p.Base == nil || p.Head == nil || p.Created == nil || p.Updated == nil
}

func toPull(p *sdk.PullRequest) (int64, pull) {
	number, author := int(p.Index), accountOf(p.Poster)
	head, _ := object.ParseID(p.Head.Sha)
	return p.ID, pull{id: p.ID, comments: p.Comments, Pull: forge.Pull{
		RepoID: p.Base.RepoID, Number: number, URL: p.HTMLURL, Title: p.Title, Author: author.Login, AuthorID: author.ID,
		Body: asRead(author, forge.Text{Kind: forge.TextBody, ID: p.Index, Number: number, OnPull: true,
			Body: p.Body, URL: p.HTMLURL, Created: *p.Created, Updated: *p.Updated}),
		Open: p.State == sdk.StateOpen, Draft: p.Draft, Merged: p.HasMerged, Base: p.Base.Name, Branch: p.Head.Name,
		// An AGit push and a deleted branch have the pull ref for their head's ref.
		Fork: p.Head.RepoID != p.Base.RepoID || strings.HasPrefix(p.Head.Ref, "refs/pull/"),
		Head: head, Labels: labelNames(p.Labels), Updated: p.Updated.UTC(),
	}}
}

// vouch credits the author with the body of each pull request that nothing has touched since it
// was opened. Opening often runs into the next second and then looks like an edit, but its end
// is the timeline's first entry. That is read once for each such pull request.
func (r *repo) vouch(ctx context.Context, pulls ...pull) ([]forge.Pull, error) {
	vouched := make([]forge.Pull, len(pulls))
	for i, p := range pulls {
		vouched[i] = p.Pull
		if p.Body.Editor != "" || p.Body.Body == "" || !p.Open || p.comments > 0 || p.Updated.Sub(p.Body.Created) > maxOpening {
			continue
		}
		opened, known := r.forge.opened.Get(p.id)
		if !known {
			first, err := r.timelinePage(ctx, p.Number, sdk.ListOptions{Page: 1, PageSize: 1})
			if err != nil {
				return nil, err
			}
			if len(first.items) > 0 && first.items[0] != nil && first.items[0].Type == "pull_push" {
				opened = first.items[0].Created
			}
			r.forge.opened.Add(p.id, opened)
		}
		if opened.Equal(p.Updated) {
			vouched[i].Body.Editor, vouched[i].Body.EditorID = p.Author, p.AuthorID
		}
	}
	return vouched, nil
}
