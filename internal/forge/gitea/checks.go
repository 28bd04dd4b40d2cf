package gitea

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

const maxStatusTitle = 255

// Gitea stores any word as a state; the others are pending.
var checkStates = map[sdk.StatusState]forge.CheckState{
	"success": forge.Success, "failure": forge.Failure, "error": forge.Errored, "warning": forge.Skipped, "skipped": forge.Skipped,
}

var statusStates = map[forge.CheckState]sdk.StatusState{
	forge.Success: "success", forge.Failure: "failure", forge.Skipped: "warning",
}

// Checks reads the commit's whole history of statuses: the combined status keeps one per name,
// so a green twin would hide a red one.
func (r *repo) Checks(ctx context.Context, commit object.ID) ([]forge.Check, error) {
	history, err := collect(func(at sdk.ListOptions) (page[sdk.Status], error) {
		// Oldest first, despite its name. The default order is by the second, and arbitrary within one.
		return getPage[sdk.Status](ctx, r, "/statuses/"+url.PathEscape(string(commit)), url.Values{"sort": {"highestindex"}}, at)
	}, func(status *sdk.Status) (int64, forge.Check) {
		return status.ID, forge.Check{Name: status.Context, From: accountOf(status.Creator).Login,
			State: cmp.Or(checkStates[status.State], forge.Pending), URL: r.forge.absolute(status.TargetURL)}
	})
	var latest []forge.Check
	places := map[[2]string]int{}
	for _, check := range history {
		key := [2]string{check.From, check.Name}
		if at, seen := places[key]; seen {
			latest[at] = check
		} else {
			places[key], latest = len(latest), append(latest, check)
		}
	}
	return latest, err
}

// absolute completes the links of Gitea Actions, which start at the server's root.
func (f *Forge) absolute(link string) string {
	if !strings.HasPrefix(link, "/") {
		return link
	}
	return f.origin + link
}

func (r *repo) SetStatus(ctx context.Context, commit object.ID, status forge.Status) error {
	_, _, err := r.api(ctx).CreateStatus(r.owner, r.name, string(commit), sdk.CreateStatusOption{
		Context: forge.StatusName, State: cmp.Or(statusStates[status.State], sdk.StatusPending),
		Description: cut(status.Title, maxStatusTitle), TargetURL: status.URL,
	})
	return err
}

func (r *repo) IsProtected(ctx context.Context, name string) (bool, error) {
	branch, _, err := r.api(ctx).GetRepoBranch(r.owner, r.name, name)
	return err == nil && branch.Protected, err
}

// Protection reads the branch, which shows its rule to any reader; the rules themselves need an admin.
func (r *repo) Protection(ctx context.Context, name string) (forge.Protection, error) {
	branch, _, err := r.api(ctx).GetRepoBranch(r.owner, r.name, name)
	if err != nil {
		return forge.Protection{}, err
	}
	protection := forge.Protection{Approvals: int(branch.RequiredApprovals)}
	if !branch.EnableStatusCheck {
		return protection, nil
	}
	patterns := branch.StatusCheckContexts
	if len(patterns) == 0 {
		patterns = []string{"*"} // Gitea then requires every status
	}
	for _, pattern := range patterns {
		if pattern != forge.StatusName {
			protection.Checks = append(protection.Checks, forge.RequiredCheck{Name: pattern, Glob: strings.ContainsAny(pattern, "*?[{")})
		}
	}
	return protection, nil
}
