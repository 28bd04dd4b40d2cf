package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/config"
	"landbot/internal/forge"
)

// Contribute is Visit for a worker who proposes work.
func Contribute(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Contributor, error) {
	return newVisitor(webURL, name, token, transport)
}

func (v visitor) Self(ctx context.Context) (string, error) {
	login, err := get(ctx, v.client, "user", (*gh.User).GetLogin)
	if err == nil && login == "" {
		return "", errors.New("GitHub's reply names no user")
	}
	return login, err
}

func (v visitor) Home(ctx context.Context) (forge.Home, error) {
	return get(ctx, v.client, v.path, func(r *gh.Repository) forge.Home {
		return forge.Home{Name: r.GetFullName(), DefaultBranch: r.GetDefaultBranch(), Parent: r.GetParent().GetFullName()}
	})
}

// PullsFrom checks each head itself: GitHub's filter goes by the owner, who may have several
// repositories in one network of forks.
func (v visitor) PullsFrom(ctx context.Context, head forge.Head) ([]forge.Pull, error) {
	fromHead := func(p *gh.PullRequest) (forge.Pull, bool) {
		return pullOf(p), p.GetHead().GetRef() == head.Branch && strings.EqualFold(p.GetHead().GetRepo().GetFullName(), head.Repo)
	}
	c := v.client
	c.scope = head.Repo // what is kept of a page depends on it
	query := url.Values{"state": {"all"}, "head": {headLabel(head)}, "sort": {"created"}, "direction": {"desc"}}
	pulls, err := list(ctx, c, v.path+"/pulls", query, some(fromHead))
	if slices.ContainsFunc(pulls, func(p forge.Pull) bool { return p.Open }) {
		pulls = slices.DeleteFunc(pulls, func(p forge.Pull) bool { return !p.Open })
	}
	return distinct(pulls, pullNumber), err
}

func headLabel(head forge.Head) string {
	owner, _, _ := strings.Cut(head.Repo, "/")
	return owner + ":" + head.Branch
}

func (v visitor) OpenPull(ctx context.Context, proposal forge.Proposal) (forge.Pull, error) {
	request := &gh.NewPullRequest{
		Title: new(fit(proposal.Title, maxTitle)), Body: new(fit(proposal.Body, maxText)),
		Head: new(headLabel(proposal.Head)), Base: &proposal.Base,
	}
	owner, name, _ := strings.Cut(proposal.Head.Repo, "/")
	if strings.EqualFold(owner, v.owner) && !strings.EqualFold(name, v.name) {
		request.HeadRepo = &proposal.Head.Repo
	}
	opened, _, err := v.rest.PullRequests.Create(ctx, v.owner, v.name, request)
	if err != nil {
		return forge.Pull{}, translateInvalidPull(err)
	}
	if opened.GetNumber() == 0 {
		return forge.Pull{}, errors.New("GitHub's reply names no pull request")
	}
	return pullOf(opened), nil
}

// translateInvalidPull tells apart the causes of a 422 to a new pull request or a new base. Most
// have no code of their own, only their words.
func translateInvalidPull(err error) error {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok || statusOf(err) != http.StatusUnprocessableEntity {
		return translate(err)
	}
	for _, detail := range refusal.Errors {
		var cause error
		switch words := strings.ToLower(detail.Message); {
		case strings.Contains(words, "already exists"):
			cause = forge.ErrPullExists
		case strings.Contains(words, "commits between"):
			cause = forge.ErrNoCommits
		case strings.Contains(words, "closed pull request"):
			cause = forge.ErrNotOpen
		case detail.Code == "invalid" && (detail.Field == "base" || detail.Field == "head"):
			cause = forge.ErrNotFound
		default:
			continue
		}
		return fmt.Errorf("%w: %w", cause, translate(err))
	}
	return translate(err)
}
