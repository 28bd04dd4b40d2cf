package gitea

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/config"
	"landbot/internal/forge"
)

// latestClosed is how many closed pull requests PullsFrom looks through, in pages of any size.
const latestClosed = 50

// Contribute is Visit for a worker who proposes work.
func Contribute(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Contributor, error) {
	f, err := newForge(config.Forge{Name: string(config.Gitea), URL: webURL, Token: token}, transport)
	if err != nil {
		return nil, err
	}
	return f.repo(name), nil
}

func (r *repo) Self(ctx context.Context) (string, error) { return r.forge.Self(ctx) }

func (r *repo) Home(ctx context.Context) (forge.Home, error) {
	found, err := r.describe(ctx)
	if err != nil {
		return forge.Home{}, err
	}
	home := forge.Home{Name: found.FullName, DefaultBranch: found.DefaultBranch}
	if found.Parent != nil {
		home.Parent = found.Parent.FullName
	}
	return home, nil
}

// PullsFrom sifts the open pull requests, then the latest closed ones. Gitea's list has no filter
// by head, and its lookup by base and head gives one pull request, which may be long closed.
func (r *repo) PullsFrom(ctx context.Context, head forge.Head) ([]forge.Pull, error) {
	open, err := r.siftPulls(ctx, head, sdk.StateOpen)
	if err != nil || len(open) > 0 {
		return open, err
	}
	return r.siftPulls(ctx, head, sdk.StateClosed)
}

func (r *repo) siftPulls(ctx context.Context, head forge.Head, state sdk.StateType) ([]forge.Pull, error) {
	read := 0
	listed, err := collect(func(at sdk.ListOptions) (page[sdk.PullRequest], error) {
		if at.Page == 1 {
			read = 0
		}
		options := sdk.ListPullRequestsOptions{ListOptions: at, State: state}
		if state == sdk.StateClosed {
			options.Sort = "recentupdate"
		}
		got, err := r.pullsPage(ctx, options)
		read += len(got.items)
		got.last = state == sdk.StateClosed && read >= latestClosed
		return got, err
	}, func(p *sdk.PullRequest) (int64, *sdk.PullRequest) { return p.ID, p })
	var pulls []forge.Pull
	for _, p := range listed {
		if p.Head.Name == head.Branch && p.Head.Repository != nil && strings.EqualFold(p.Head.Repository.FullName, head.Repo) {
			_, converted := toPull(p)
			pulls = append(pulls, converted.Pull)
		}
	}
	slices.SortFunc(pulls, func(a, b forge.Pull) int { return b.Number - a.Number })
	return pulls, err
}

func (r *repo) OpenPull(ctx context.Context, proposal forge.Proposal) (forge.Pull, error) {
	head := proposal.Head.Branch
	owner, _, _ := strings.Cut(proposal.Head.Repo, "/")
	if !strings.EqualFold(owner, r.owner) {
		head = owner + ":" + head
	}
	opened, _, err := r.api(ctx).CreatePullRequest(r.owner, r.name, sdk.CreatePullRequestOption{
		Head: head, Base: proposal.Base, Title: cut(proposal.Title, maxTitle), Body: proposal.Body,
	})
	switch {
	case hasStatus(err, http.StatusConflict):
		return forge.Pull{}, fmt.Errorf("%w: %w", forge.ErrPullExists, err)
	case err != nil:
		return forge.Pull{}, err
	case incomplete(opened):
		return forge.Pull{}, fmt.Errorf("the forge could not describe the new pull request from %s", head)
	}
	_, converted := toPull(opened)
	return converted.Pull, nil
}
