package hosted

import (
	"context"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
)

// Reviews says how a pull request's reviews stand for one sha, under a rule with these approvers.
func (r *Repo) Reviews(ctx context.Context, number int, sha object.ID, names []string) (checks.Reviews, error) {
	pull, _ := r.Known(number)
	reviews, approvers, err := r.reviewsAndApprovers(ctx, pull.OpenedBy(), number, names)
	return life.TallyReviews(reviews, pull.OpenedBy(), sha, approvers), err
}

// NewestApproval is the last approval of a pull request's head that a rule with these approvers takes.
func (r *Repo) NewestApproval(ctx context.Context, pull forge.Pull, names []string) (forge.Review, bool, error) {
	reviews, approvers, err := r.reviewsAndApprovers(ctx, pull.OpenedBy(), pull.Number, names)
	review, approved := life.NewestApproval(reviews, pull, approvers)
	return review, approved, err
}

// reviewsAndApprovers looks up only those whose approval stands, so a stranger's review costs nothing.
func (r *Repo) reviewsAndApprovers(ctx context.Context, author life.Account, number int, names []string) ([]forge.Review, life.Approvers, error) {
	approvers := life.Approvers{Named: len(names) > 0}
	reviews, err := r.ReviewsOf(ctx, number)
	if err != nil || !approvers.Named {
		return reviews, approvers, err
	}
	for _, review := range life.StandingReviews(reviews, author) {
		if review.Verdict != life.Approved {
			continue
		}
		listed, err := r.Roles.Among(ctx, review.Text.WrittenBy(), names...)
		if err != nil {
			return nil, approvers, err
		}
		if listed {
			approvers.Listed = append(approvers.Listed, review.Text.WrittenBy())
		}
	}
	return reviews, approvers, nil
}
