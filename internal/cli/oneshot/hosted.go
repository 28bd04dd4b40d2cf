package oneshot

import (
	"context"
	"fmt"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/forge/roles"
	"landbot/internal/forge/view"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/hosted"
	"landbot/internal/protocol"
)

// onForge is the repository's forge. A line may name a pull request there, or none.
type onForge struct {
	*hosted.Repo
	url      string
	named    map[int]bool // the pull requests that the lines name
	unpushed []object.ID
}

func connectForge(cfg *config.Config, policy *config.Repo, repo string) (*onForge, error) {
	if policy.Forge == "" {
		return nil, nil
	}
	settings := cfg.Forges[policy.Forge]
	client, err := connect.New(settings, nil)
	if err != nil {
		return nil, err
	}
	api := forge.Sure{Repo: client.Repo(repo)}
	return &onForge{url: settings.URL + "/" + repo, named: map[int]bool{}, Repo: &hosted.Repo{
		View: view.New(api, time.Now), API: api, Policies: config.Policies{policy},
		Roles: &roles.Roles{Forge: client, IDs: settings.AccountIDs, Now: time.Now},
	}}, nil
}

// pullAt reads the pull request at a URL, if that is one of this repository's.
func (f *onForge) pullAt(ctx context.Context, url string) (forge.Pull, bool, error) {
	_, number, isPull := protocol.PullNumber(url)
	if !isPull || !(protocol.Line{URL: url}).NamesPull(fmt.Sprintf("%s/pull/%d", f.url, number)) {
		return forge.Pull{}, false, nil
	}
	f.named[number] = true
	pull, err := f.Pull(ctx, number)
	return pull, true, err
}

// Reviews finds none for a line whose URL is elsewhere, so a rule that needs some keeps it waiting.
func (f *onForge) Reviews(ctx context.Context, number int, sha object.ID, approvers []string) (checks.Reviews, error) {
	if !f.named[number] {
		return checks.Reviews{}, nil
	}
	return f.Repo.Reviews(ctx, number, sha, approvers)
}

// workerPulls starts a pass, and lists the open pull requests by listed workers.
func (f *onForge) workerPulls(ctx context.Context) ([]forge.Pull, error) {
	f.Begin(true)
	if err := f.SyncPulls(ctx); err != nil {
		return nil, err
	}
	return f.WorkerPulls(ctx)
}

func (f *onForge) confirm(ctx context.Context, requests []land.Request) (bool, error) {
	landing := make([]view.Landing, len(requests))
	for i, request := range requests {
		landing[i].SHA = request.SHA
		if f.named[request.Pull.Number] {
			landing[i].Number = request.Pull.Number
		}
	}
	if moved, err := f.Reread(ctx, requests[0].Pull.Base, landing); err != nil || moved {
		return false, err
	}
	for _, request := range requests {
		if pull, named, err := f.pullAt(ctx, request.Pull.URL); err != nil || named && !request.Pull.Stands(pull) {
			return false, err
		}
	}
	return true, nil
}
