package life

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
)

// StandingReviews keeps each writer's latest approval or request for changes, unless it was
// dismissed. The pull request's own author has no say, nor has an account that was deleted.
func StandingReviews(reviews []Review, author Account) []Review {
	var standing []Review
	for _, review := range reviews {
		reviewer := review.Text.WrittenBy()
		if review.Verdict == Commented || reviewer.ID == Ghost || reviewer.Is(author) {
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier Review) bool { return earlier.Text.WrittenBy().Is(reviewer) })
		if review.Writer && review.Verdict != Dismissed {
			standing = append(standing, review)
		}
	}
	return standing
}

// TallyReviews says how a pull request's reviews stand for one sha. It fills in all but Required.
func TallyReviews(reviews []Review, author Account, sha object.ID) checks.Reviews {
	var tally checks.Reviews
	for _, review := range StandingReviews(reviews, author) {
		if review.Verdict == ChangesRequested {
			tally.Objectors = append(tally.Objectors, review.Text.Author)
		} else if review.Commit == sha {
			tally.Approvals++
		}
	}
	return tally
}

// NewestApproval is the last standing approval of a pull request's head, if it has one.
func NewestApproval(reviews []Review, pull Pull) (Review, bool) {
	for _, review := range slices.Backward(StandingReviews(reviews, pull.OpenedBy())) {
		if review.Verdict == Approved && review.Commit == pull.Head {
			return review, true
		}
	}
	return Review{}, false
}
