package gitea

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

const (
	labelColor = "#6e7781"
	maxTitle   = 255
)

func (r *repo) Comment(ctx context.Context, number int, body string) (int64, error) {
	comment, _, err := r.api(ctx).CreateIssueComment(r.owner, r.name, int64(number), sdk.CreateIssueCommentOption{Body: body})
	if err != nil {
		return 0, r.orMissing(ctx, number, err)
	}
	return comment.ID, nil
}

func (r *repo) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := r.api(ctx).EditIssueComment(r.owner, r.name, id, sdk.EditIssueCommentOption{Body: body})
	return err
}

// MarkMerged records a manual merge. Gitea checks only that the commit is on the base branch,
// not that it holds the pull request's head.
func (r *repo) MarkMerged(ctx context.Context, number int, merge object.ID) error {
	_, _, refusal := r.api(ctx).MergePullRequest(r.owner, r.name, int64(number),
		sdk.MergePullRequestOption{Style: sdk.MergeStyleManuallyMerged, MergeCommitID: string(merge)})
	notAllowed := hasStatus(refusal, http.StatusMethodNotAllowed)
	if !notAllowed && !hasStatus(refusal, http.StatusNotFound) && !hasStatus(refusal, http.StatusConflict) {
		return refusal
	}
	// Each of these has several causes, which the pull request's state tells apart.
	pull, err := r.getPull(ctx, number)
	switch {
	case err != nil:
		return err
	case pull.HasMerged:
		return nil
	case pull.State == sdk.StateClosed:
		return forge.ErrClosed
	case notAllowed:
		return fmt.Errorf("%w; run `landbot setup` to allow manual merges, and put landbot's account on the branch's merge allow-list", refusal)
	}
	return refusal
}

func (r *repo) Retarget(ctx context.Context, number int, base string) error {
	edited, _, err := r.api(ctx).EditPullRequest(r.owner, r.name, int64(number), sdk.EditPullRequestOption{Base: base})
	switch {
	case hasStatus(err, http.StatusConflict):
		return fmt.Errorf("%w: %w", forge.ErrPullExists, err)
	case hasStatus(err, http.StatusUnprocessableEntity):
		return fmt.Errorf("%w: %w", forge.ErrNotOpen, err)
	case err == nil && edited.State == sdk.StateClosed: // Gitea ignores a merged one's new base, and reports success
		return forge.ErrNotOpen
	}
	return err
}

func (r *repo) CreateIssue(ctx context.Context, title, body string, labels []string) (forge.Issue, error) {
	ids, err := r.labelIDs(ctx, labels...)
	if err != nil {
		return forge.Issue{}, err
	}
	issue, _, err := r.api(ctx).CreateIssue(r.owner, r.name, sdk.CreateIssueOption{Title: cut(title, maxTitle), Body: body, Labels: ids})
	if err != nil {
		return forge.Issue{}, err
	}
	return toIssue(issue), nil
}

func (r *repo) AddLabel(ctx context.Context, number int, label string) error {
	ids, err := r.labelIDs(ctx, label)
	if err == nil {
		_, _, err = r.api(ctx).AddIssueLabels(r.owner, r.name, int64(number), sdk.IssueLabelsOption{Labels: ids})
	}
	return err
}

func (r *repo) EnsureLabel(ctx context.Context, label string) error {
	_, err := r.labelIDs(ctx, label)
	return err
}

// labelIDs creates the labels that are missing. Gitea ignores an unknown name, and would accept
// a second label of the same name.
func (r *repo) labelIDs(ctx context.Context, names ...string) ([]int64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := r.labels(ctx)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, name := range names {
		at := slices.IndexFunc(known, func(label *sdk.Label) bool { return strings.EqualFold(label.Name, name) })
		if at < 0 {
			label, _, err := r.api(ctx).CreateLabel(r.owner, r.name, sdk.CreateLabelOption{Name: name, Color: labelColor})
			if err != nil {
				return nil, err
			}
			at, known = len(known), append(known, label)
		}
		ids = append(ids, known[at].ID)
	}
	return ids, nil
}

// labels lists the repository's labels, then those of its organisation, if it has one that landbot can read.
func (r *repo) labels(ctx context.Context) ([]*sdk.Label, error) {
	whole := func(label *sdk.Label) (int64, *sdk.Label) { return label.ID, label }
	own, err := collect(func(at sdk.ListOptions) (page[sdk.Label], error) {
		return counted(r.api(ctx).ListRepoLabels(r.owner, r.name, sdk.ListLabelsOptions{ListOptions: at}))
	}, whole)
	if err != nil {
		return nil, err
	}
	shared, err := collect(func(at sdk.ListOptions) (page[sdk.Label], error) {
		return counted(r.api(ctx).ListOrgLabels(r.owner, sdk.ListOrgLabelsOptions{ListOptions: at}))
	}, whole)
	if err != nil && !refused(err) {
		return nil, err
	}
	return append(own, shared...), nil
}

func (r *repo) Close(ctx context.Context, number int) error {
	_, _, refusal := r.api(ctx).EditIssue(r.owner, r.name, int64(number), sdk.EditIssueOption{State: new(sdk.StateClosed)})
	if hasStatus(refusal, http.StatusPreconditionFailed) { // merged, or held open by a dependency
		if issue, _, err := r.api(ctx).GetIssue(r.owner, r.name, int64(number)); err == nil && issue.State == sdk.StateClosed {
			return nil
		}
	}
	return refusal
}
