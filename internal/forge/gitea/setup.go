package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
)

// hookEvents are the events that landbot needs, beside those for CI's results.
var hookEvents = []string{
	"push", "delete", "issues", "issue_comment", "issue_label",
	"pull_request", "pull_request_comment", "pull_request_label", "pull_request_review", "pull_request_sync",
}

// ErrNotAdmin means that the token may not change a repository's settings.
var ErrNotAdmin = errors.New("the token has no admin rights on the repository")

// stamp is a branch filter that lets everything through and carries a digest of the secret.
// Gitea neither shows nor changes a webhook's secret; the stamp shows whether it is the present
// one, and which webhook is landbot's after its address has changed.
func (f *Forge) stamp() string {
	return fmt.Sprintf("{**,landbot-%x}", f.sign([]byte("landbot webhook stamp"))[:4])
}

var anyStamp = regexp.MustCompile(`^\{\*\*,landbot-[0-9a-f]+\}$`)

// hookFault says why landbot would miss events through a webhook, or "".
func (f *Forge) hookFault(hook *sdk.Hook) string {
	missing := slices.DeleteFunc(slices.Concat(hookEvents, f.dialect.statusEvents), func(event string) bool {
		// A push event announces a deletion by git too.
		return event == "delete" || slices.Contains(hook.Events, cmp.Or(f.dialect.listedAs[event], event))
	})
	switch filter := hook.BranchFilter; {
	case !hook.Active:
		return "is switched off"
	case hook.Type != string(sdk.HookTypeGitea) && hook.Type != string(f.config.Kind) || hook.Config["content_type"] != "json":
		return "is not of type " + f.dialect.title + " with content type application/json"
	case len(missing) > 0:
		return "lacks the events " + strings.Join(missing, ", ")
	case anyStamp.MatchString(filter) && filter != f.stamp():
		return "signs with another secret than the config's webhook_secret"
	case !slices.Contains([]string{"", "*", "**", f.stamp()}, filter):
		return "leaves out branches that do not match " + filter
	}
	return ""
}

// Report is what a step of setup changed, and what else an admin should know.
type Report struct {
	Changes []string
	Remarks []string
}

// Prepare allows manual merges in a repository and gives it one webhook to webhookURL. Its report
// holds also beside an error. The token must be an admin's.
func (f *Forge) Prepare(ctx context.Context, name, webhookURL string) (done Report, err error) {
	r := f.repo(name)
	settings, _, err := r.api(ctx).GetRepo(r.owner, r.name)
	if err != nil {
		return done, err
	}
	if settings.Permissions == nil || !settings.Permissions.Admin {
		return done, ErrNotAdmin
	}
	if done.Changes, err = r.prepareHook(ctx, webhookURL); err != nil {
		return done, err
	}
	allowed, shown, err := r.allowsManualMerge(ctx)
	if allowed || err != nil {
		return done, err
	}
	// Without the first setting, Gitea silently ignores the second.
	if _, _, err := r.api(ctx).EditRepo(r.owner, r.name, sdk.EditRepoOption{HasPullRequests: new(true), AllowManualMerge: new(true)}); err != nil {
		return done, err
	}
	if shown {
		done.Changes = append(done.Changes, "allowed manual merges")
	} else {
		done.Remarks = append(done.Remarks, "manual merges are now allowed; the server does not show whether they were")
	}
	return done, nil
}

func (r *repo) hooks(ctx context.Context) ([]*sdk.Hook, error) {
	return collect(func(at sdk.ListOptions) (page[sdk.Hook], error) {
		return counted(r.api(ctx).ListRepoHooks(r.owner, r.name, sdk.ListHooksOptions{ListOptions: at}))
	}, func(hook *sdk.Hook) (int64, *sdk.Hook) { return hook.ID, hook })
}

// prepareHook replaces a faulty webhook, the new one first, so that no event falls between them.
func (r *repo) prepareHook(ctx context.Context, webhookURL string) ([]string, error) {
	all, err := r.hooks(ctx)
	if err != nil {
		return nil, err
	}
	stamp := r.forge.stamp()
	ours := slices.DeleteFunc(all, func(hook *sdk.Hook) bool { return hook.Config["url"] != webhookURL && hook.BranchFilter != stamp })
	sound := slices.IndexFunc(ours, func(hook *sdk.Hook) bool {
		return hook.Config["url"] == webhookURL && hook.BranchFilter == stamp && r.forge.hookFault(hook) == ""
	})
	var changes []string
	if sound < 0 {
		hook := sdk.CreateHookOption{Type: sdk.HookTypeGitea, Active: true, BranchFilter: stamp,
			Events: slices.Concat(hookEvents, r.forge.dialect.statusEvents, r.forge.dialect.runEvents),
			Config: map[string]string{"url": webhookURL, "content_type": "json", "secret": string(r.forge.config.WebhookSecret)}}
		for _, old := range ours {
			if old.Config["url"] == webhookURL {
				hook.AuthorizationHeader = old.AuthorizationHeader // an admin's, for a proxy
			}
		}
		if _, _, err := r.api(ctx).CreateRepoHook(r.owner, r.name, hook); err != nil {
			return nil, err
		}
		changes = append(changes, "added a webhook to "+webhookURL)
	}
	for i, old := range ours {
		if i == sound {
			continue
		}
		if _, err := r.api(ctx).DeleteRepoHook(r.owner, r.name, old.ID); err != nil {
			return changes, err
		}
		changes = append(changes, "removed landbot's earlier webhook")
	}
	return changes, nil
}

// allowsManualMerge reads a setting that the SDK lacks, and that Forgejo does not show.
func (r *repo) allowsManualMerge(ctx context.Context) (allowed, shown bool, err error) {
	var settings struct {
		Allowed *bool `json:"allow_manual_merge"`
	}
	_, err = get(ctx, r, "", &settings)
	return settings.Allowed != nil && *settings.Allowed, settings.Allowed != nil, err
}
