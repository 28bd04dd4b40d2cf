package gitea

import (
	"context"
	"slices"
	"sync"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

var verdicts = map[sdk.ReviewStateType]forge.Verdict{
	sdk.ReviewStateApproved: forge.Approved, sdk.ReviewStateRequestChanges: forge.ChangesRequested, sdk.ReviewStateComment: forge.Commented,
}

// Reviews takes Writer from Gitea's "official" mark, since only an admin may ask what a user can
// do. An approval that is not official does not count, as in Gitea itself.
func (r *repo) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	reviews, err := r.submittedReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	mayWrite := r.unofficialWriters(ctx, number)
	for i, review := range reviews {
		if review.Verdict == forge.ChangesRequested && !review.Writer {
			if reviews[i].Writer, err = mayWrite(review.Text.AuthorID); err != nil {
				return nil, err
			}
		}
	}
	return reviews, nil
}

func (r *repo) submittedReviews(ctx context.Context, number int) ([]forge.Review, error) {
	all, err := collect(func(at sdk.ListOptions) (page[sdk.PullReview], error) {
		return counted(r.api(ctx).ListPullReviews(r.owner, r.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: at}))
	}, func(review *sdk.PullReview) (int64, forge.Review) { return review.ID, toReview(review, number) })
	// Pending reviews and requests for a review are in the same list.
	return slices.DeleteFunc(all, func(review forge.Review) bool { return review.Verdict == "" }), err
}

func toReview(review *sdk.PullReview, number int) forge.Review {
	verdict := verdicts[review.State]
	if review.Dismissed && verdict != "" {
		verdict = forge.Dismissed
	}
	commit, _ := object.ParseID(review.CommitID)
	author := accountOf(review.Reviewer)
	writer := review.Official && author.ID != forge.Ghost // the mark outlives the account
	// An edit changes only the review's copy in the timeline, so this body is always its author's.
	return forge.Review{Verdict: verdict, Commit: commit, Writer: writer, Text: asRead(author, forge.Text{
		Kind: forge.TextReview, ID: review.ID, Number: number, OnPull: true,
		Body: review.Body, URL: review.HTMLURL, Created: review.Submitted, Updated: review.Submitted,
	})}
}

// unofficialWriters tells whether the author of an unofficial review is a writer all the same.
// A writer lacks the mark when a branch rule lists other approvers, and loses it when anyone, the
// worker included, asks them for a new review. Only then does the list of assignees decide: it
// holds every writer, but also the members of read-only teams, who cannot be told apart.
func (r *repo) unofficialWriters(ctx context.Context, number int) func(author int64) (bool, error) {
	assignees := sync.OnceValues(func() ([]*sdk.User, error) {
		users, _, err := r.api(ctx).GetAssignees(r.owner, r.name)
		return users, err
	})
	protected := sync.OnceValues(func() (bool, error) {
		pull, err := r.getPull(ctx, number)
		if err != nil {
			return false, err
		}
		branch, _, err := r.api(ctx).GetRepoBranch(r.owner, r.name, pull.Base.Name)
		return err == nil && branch.Protected, err
	})
	timeline := sync.OnceValues(func() ([]*entry, error) { return r.timeline(ctx, number) })
	return func(author int64) (bool, error) {
		users, err := assignees()
		if !slices.ContainsFunc(users, func(user *sdk.User) bool { return accountOf(user).ID == author }) {
			return false, err
		}
		if ruled, err := protected(); ruled || err != nil {
			return ruled, err
		}
		entries, err := timeline()
		return slices.ContainsFunc(entries, func(e *entry) bool {
			return e.Type == "change_target_branch" || e.Type == "review_request" && accountOf(e.Assignee).ID == author
		}), err
	}
}
