package life

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
)

// Approvers is whose approval a rule takes. The zero value takes any writer's.
type Approvers struct {
	Named  bool      // the rule names some
	Listed []Account // those of a pull request's reviewers that it names
}

func (a Approvers) lists(review Review) bool {
	return slices.ContainsFunc(a.Listed, review.Text.WrittenBy().Is)
}

// StandingReviews keeps each writer's and each App's latest approval or request for changes, unless
// it was dismissed. The pull request's own author has no say, nor has an account that was deleted.
func StandingReviews(reviews []Review, author Account) []Review {
	var standing []Review
	for _, review := range reviews {
		reviewer := review.Text.WrittenBy()
		if review.Verdict == Commented || reviewer.ID == Ghost || reviewer.Is(author) {
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier Review) bool { return earlier.Text.WrittenBy().Is(reviewer) })
		if (review.Writer || review.App) && review.Verdict != Dismissed {
			standing = append(standing, review)
		}
	}
	return standing
}

// approves reports whether a standing review is an approval of the sha that counts. Any workflow
// can approve as an App, so an App must be listed.
func (r Review) approves(sha object.ID, approvers Approvers) bool {
	return r.Verdict == Approved && r.Commit == sha && !r.Requester && (!r.App || approvers.lists(r))
}

// TallyReviews says how a pull request's reviews stand for one sha. It fills in all but Required.
func TallyReviews(reviews []Review, author Account, sha object.ID, approvers Approvers) checks.Reviews {
	var tally checks.Reviews
	for _, review := range StandingReviews(reviews, author) {
		switch {
		case review.Verdict == ChangesRequested:
			tally.Objectors = append(tally.Objectors, review.Text.Author)
		case review.approves(sha, approvers):
			tally.Approvals++
			if approvers.lists(review) {
				tally.ByApprovers++
			}
		case review.Commit == sha:
			tally.Discounted = append(tally.Discounted, review.Text.Author)
		}
	}
	return tally
}

// NewestApproval is the last standing approval of a pull request's head that a rule takes, if it has one.
func NewestApproval(reviews []Review, pull Pull, approvers Approvers) (Review, bool) {
	for _, review := range slices.Backward(StandingReviews(reviews, pull.OpenedBy())) {
		if review.approves(pull.Head, approvers) && (!approvers.Named || approvers.lists(review)) {
			return review, true
		}
	}
	return Review{}, false
}
