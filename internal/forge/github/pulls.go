package github

import (
	"context"
	"fmt"
	"net/url"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// pollPageSize is small because GitHub builds a page even to answer 304, and limits CPU time too.
const pollPageSize = 30

func (r *repo) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	query := url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}}
	pulls, err := list(ctx, r.client, r.path+"/pulls", query, each(pullOf))
	return distinct(pulls, pullNumber), err
}

// PullsSince reads from the newest until it meets an older one, for this list has no "since".
func (r *repo) PullsSince(ctx context.Context, since time.Time) ([]forge.Pull, error) {
	keep := func(page []*gh.PullRequest) batch[forge.Pull] {
		recent := some(func(p *gh.PullRequest) (forge.Pull, bool) { return pullOf(p), atOrAfter(p.GetUpdatedAt(), since) })(page)
		recent.Last = len(recent.Items) < recent.Sent
		return recent
	}
	c := r.client
	c.scope = timestamp(since) // what is kept of a page depends on it
	query := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}
	first, err := readPage(ctx, c, r.path+"/pulls", withPageSize(query, pollPageSize), pollPageSize, keep)
	if err != nil || first.next == "" {
		return first.Items, err
	}
	pulls, err := list(ctx, c, r.path+"/pulls", query, keep)
	return distinct(pulls, pullNumber), err
}

func (r *repo) Pull(ctx context.Context, number int) (forge.Pull, error) {
	return get(ctx, r.client, fmt.Sprintf("%s/pulls/%d", r.path, number), pullOf)
}

// MarkMerged only looks: GitHub decides by itself, once the head is reachable from the base.
func (r *repo) MarkMerged(ctx context.Context, number int, _ object.ID) error {
	pull, err := r.Pull(ctx, number)
	switch {
	case err != nil || pull.Merged:
		return err
	case pull.Open:
		return forge.ErrNotMerged
	default:
		return forge.ErrClosed
	}
}

func (r *repo) Retarget(ctx context.Context, number int, base string) error {
	_, _, err := r.rest.PullRequests.Edit(ctx, r.owner, r.name, number, &gh.PullRequest{Base: &gh.PullRequestBranch{Ref: &base}})
	return translateInvalidPull(err)
}

func pullNumber(p forge.Pull) int { return p.Number }

func pullOf(p *gh.PullRequest) forge.Pull {
	head, _ := object.ParseID(p.GetHead().GetSHA())
	author := userOf(p.GetUser())
	return forge.Pull{
		RepoID: p.GetBase().GetRepo().GetID(), Number: p.GetNumber(), URL: p.GetHTMLURL(), Title: p.GetTitle(),
		Author: author.Login, AuthorID: author.ID,
		Body: asRead(author, forge.Text{
			Kind: forge.TextBody, ID: int64(p.GetNumber()), Number: p.GetNumber(), OnPull: true,
			Body: p.GetBody(), URL: p.GetHTMLURL(),
			Created: p.GetCreatedAt().UTC(), Updated: p.GetUpdatedAt().UTC(),
		}),
		Open: p.GetState() == "open", Draft: p.GetDraft(),
		Merged: p.MergedAt != nil, // lists have no "merged"
		Base:   p.GetBase().GetRef(), Branch: p.GetHead().GetRef(), Head: head,
		Fork:   p.GetHead().GetRepo().GetID() != p.GetBase().GetRepo().GetID(),
		Labels: labelNames(p.Labels), Updated: p.GetUpdatedAt().UTC(),
	}
}

func labelNames(labels []*gh.Label) []string {
	var names []string
	for _, label := range labels {
		names = append(names, label.GetName())
	}
	return names
}
