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

var statusStates = map[forge.CheckState]sdk.StatusState{
	forge.Success: "success", forge.Failure: "failure", forge.Skipped: "warning",
}

// Checks falls back on the statuses where it may not read the tasks of Actions. They are then nobody's.
func (r *repo) Checks(ctx context.Context, commit object.ID) ([]forge.Check, error) {
	history, err := r.statuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	statuses := latest(history)
	if claimed := claims(history); len(claimed) > 0 {
		since, until := taskSpan(claimed)
		tasks, err := r.tasks(ctx, commit, since, until)
		if err == nil {
			statuses = verify(history, tasks, r.forge.dialect.actions.Login)
		} else if !refused(err) {
			return nil, err
		}
	}
	var checks []forge.Check
	for _, s := range statuses {
		checks = append(checks, s.Check)
	}
	return checks, nil
}

// statuses reads the commit's whole history, oldest first: the combined status keeps one per name,
// so a green twin would hide a red one.
func (r *repo) statuses(ctx context.Context, commit object.ID) ([]status, error) {
	return collect(func(at sdk.ListOptions) (page[sdk.Status], error) {
		// Oldest first, despite its name. The default order is by the second, and arbitrary within one.
		return getPage[sdk.Status](ctx, r, "/statuses/"+url.PathEscape(string(commit)), url.Values{"sort": {"highestindex"}}, at)
	}, func(s *sdk.Status) (int64, status) { return s.ID, status{r.forge.toCheck(s), s.Created} })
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
			protection.Checks = append(protection.Checks, forge.RequiredCheck{Name: pattern, Glob: strings.ContainsAny(pattern, "*?[{"), Skippable: true})
		}
	}
	return protection, nil
}
