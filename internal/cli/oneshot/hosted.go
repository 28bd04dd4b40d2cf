package oneshot

import (
	"context"
	"fmt"

	"landbot/internal/bot/intake"
	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/forge/view"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/protocol"
)

// hosted is the repository's forge. A line may name a pull request there, or none.
type hosted struct {
	*view.View
	api   forge.Repo
	roles *intake.Roles
	url   string
	named map[int]bool // the pull requests that the lines name
}

func connectForge(cfg *config.Config, policy *config.Repo, repo string) (*hosted, error) {
	if policy.Forge == "" {
		return nil, nil
	}
	settings := cfg.Forges[policy.Forge]
	client, err := connect.New(settings, nil)
	if err != nil {
		return nil, err
	}
	api := client.Repo(repo)
	return &hosted{View: view.New(api), api: api, roles: &intake.Roles{Forge: client}, url: settings.URL + "/" + repo, named: map[int]bool{}}, nil
}

// pullAt reads the pull request at a URL, if that is one of this repository's.
func (h *hosted) pullAt(ctx context.Context, url string) (forge.Pull, bool, error) {
	_, number, isPull := protocol.PullNumber(url)
	if !isPull || !(protocol.Line{URL: url}).NamesPull(fmt.Sprintf("%s/pull/%d", h.url, number)) {
		return forge.Pull{}, false, nil
	}
	h.named[number] = true
	if err := h.SyncPulls(ctx); err != nil {
		return forge.Pull{}, false, err
	}
	pull, err := h.Pull(ctx, number)
	return pull, true, err
}

// Reviews finds none for a line whose URL is elsewhere, so a rule that needs some keeps it waiting.
func (h *hosted) Reviews(ctx context.Context, number int, sha object.ID) (checks.Reviews, error) {
	if !h.named[number] {
		return checks.Reviews{}, nil
	}
	return h.View.Reviews(ctx, number, sha)
}

func (h *hosted) addHeads(ctx context.Context, policy *config.Repo, heads map[object.ID]int) error {
	if err := h.SyncPulls(ctx); err != nil {
		return err
	}
	for _, pull := range h.OpenPulls() {
		listed, err := h.roles.Among(ctx, pull.Author, policy.Workers...)
		if err != nil {
			return err
		}
		if listed {
			heads[pull.Head] = pull.Number
		}
	}
	return nil
}

func (h *hosted) confirm(ctx context.Context, claims []land.Request) (bool, error) {
	landing := make([]view.Landing, len(claims))
	for i, claim := range claims {
		landing[i].SHA = claim.SHA
		if h.named[claim.Pull.Number] {
			landing[i].Number = claim.Pull.Number
		}
	}
	return h.Confirm(ctx, claims[0].Pull.Base, landing)
}
