package gitea

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sort"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// taskSlack covers the moment between a task's record and the status that tells of it.
const taskSlack = time.Minute

// tasksPage reads the repository's tasks, newest first. The lists of runs and jobs have a filter by
// commit, but Gitea shows them only to the repository's owner.
func (r *repo) tasksPage(ctx context.Context, number, size int) (page[task], error) {
	var reply struct {
		Tasks []*task `json:"workflow_runs"`
		Total int     `json:"total_count"`
	}
	_, err := get(ctx, r, paged("/actions/tasks", url.Values{}, sdk.ListOptions{Page: number, PageSize: size}), &reply)
	if slices.Contains(reply.Tasks, nil) {
		return page[task]{}, errNullItem
	}
	return page[task]{items: reply.Tasks, total: reply.Total}, err
}

// tasks lists those on a commit that began within a span, newest first. A zero until is no end.
func (r *repo) tasks(ctx context.Context, commit object.ID, since, until time.Time) ([]task, error) {
	got, err := r.tasksPage(ctx, 1, fullPage)
	size, number := len(got.items), 1
	reaches := func(p page[task], moment time.Time) bool {
		return len(p.items) == 0 || p.items[len(p.items)-1].Began.Before(moment)
	}
	if err == nil && !until.IsZero() && !reaches(got, until) {
		// Halving finds an old commit's tasks without reading all that came after.
		number = 1 + sort.Search(got.total/size, func(before int) bool {
			probe, unread := r.tasksPage(ctx, before+1, fullPage)
			err = cmp.Or(err, unread)
			return reaches(probe, until)
		})
		if err == nil {
			got, err = r.tasksPage(ctx, number, fullPage)
		}
	}
	var found []task
	for err == nil {
		for _, t := range got.items {
			if t.Commit == string(commit) {
				found = append(found, *t)
			}
		}
		if reaches(got, since) || number*size >= got.total {
			return found, nil
		}
		number++
		got, err = r.tasksPage(ctx, number, fullPage)
	}
	return nil, err
}

func (r *repo) diagnoseActions(ctx context.Context, self string) forge.Diagnosis {
	const check = "actions"
	_, err := r.tasksPage(ctx, 1, 1)
	switch {
	case refused(err):
		return forge.Diagnosis{Check: check, Warning: true,
			Detail: self + " cannot read the jobs of Actions, so nothing satisfies `from: " + r.forge.dialect.actions.Login + "`",
			Fix:    "If Actions is your CI, give " + self + "'s team read access to Actions."}
	case err != nil:
		return unanswered(check, err)
	}
	return passed(check, self+" can read the jobs of Actions")
}
