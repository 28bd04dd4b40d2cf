package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

var verdicts = map[string]forge.Verdict{
	"APPROVED": forge.Approved, "CHANGES_REQUESTED": forge.ChangesRequested,
	"COMMENTED": forge.Commented, "DISMISSED": forge.Dismissed,
}

func (r *repo) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	reviews, err := r.submittedReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	readHistory := sync.OnceValues(func() (history, error) { return r.historyOf(ctx, number) })
	for i := range reviews {
		review := &reviews[i]
		if !review.App && (review.Verdict == forge.Approved || review.Verdict == forge.ChangesRequested) {
			if review.Writer, err = r.mayWrite(ctx, review.Text.WrittenBy()); err != nil {
				return nil, err
			}
		}
		if review.Verdict != forge.Approved || !review.Writer && !review.App {
			continue
		}
		first, err := r.forge.approvals.get(fmt.Sprint(review.Text.ID), func() (approval, error) {
			past, err := readHistory()
			return past.approval(*review), err
		})
		if err != nil {
			return nil, err
		}
		review.Commit, review.Requester = first.commit, first.byRequester
	}
	return reviews, nil
}

// approval is what an approving review meant when it was first seen.
type approval struct {
	commit      object.ID
	byRequester bool
}

// history is what a pull request's events say about its approvals.
type history struct {
	forcePushed time.Time     // last
	requester   forge.Account // who asked Copilot for it, if that opened it
}

// approval believes no commit of a review from before a force-push. If the patch stayed the same,
// GitHub has moved the review to a commit that its author never saw.
func (h history) approval(review forge.Review) approval {
	meant := approval{byRequester: h.requester.Is(review.Text.WrittenBy())}
	if review.Text.Created.After(h.forcePushed) {
		meant.commit = review.Commit
	}
	return meant
}

// historyOf takes for Copilot's requester the first person who set it to work or was assigned.
// Unlike the list of assignees, events cannot be changed.
func (r *repo) historyOf(ctx context.Context, number int) (history, error) {
	pull, err := r.Pull(ctx, number)
	if err != nil {
		return history{}, err
	}
	type event struct {
		ForcePushed time.Time
		Person      forge.Account
	}
	c := r.client
	c.scope = "history" // Labeler keeps another part of the same reply
	events, err := list(ctx, c, r.issuePath(number)+"/events", nil, some(func(e *gh.IssueEvent) (event, bool) {
		switch e.GetEvent() {
		case "head_ref_force_pushed":
			return event{ForcePushed: e.GetCreatedAt().UTC()}, true
		case "copilot_work_started":
			return event{Person: userOf(e.Actor)}, !isApp(e.Actor)
		case "assigned":
			return event{Person: userOf(e.Assignee)}, !isApp(e.Assignee)
		}
		return event{}, false
	}))
	var past history
	for _, e := range events {
		past.forcePushed = later(past.forcePushed, e.ForcePushed)
		if isCopilot(pull.Author) {
			past.requester = cmp.Or(past.requester, e.Person)
		}
	}
	return past, err
}

// submittedReviews leaves each Editor empty, since GitHub does not tell whether a review was edited.
func (r *repo) submittedReviews(ctx context.Context, number int) ([]forge.Review, error) {
	submitted := func(review *gh.PullRequestReview) (forge.Review, bool) {
		verdict, known := verdicts[review.GetState()]
		commit, _ := object.ParseID(review.GetCommitID())
		author, at := userOf(review.GetUser()), review.GetSubmittedAt().UTC()
		return forge.Review{Verdict: verdict, Commit: commit, App: isApp(review.User), Text: forge.Text{
			Kind: forge.TextReview, ID: review.GetID(), Number: number, OnPull: true,
			Author: author.Login, AuthorID: author.ID, Body: review.GetBody(), URL: review.GetHTMLURL(), Created: at, Updated: at,
		}}, known
	}
	reviews, err := list(ctx, r.client, fmt.Sprintf("%s/pulls/%d/reviews", r.path, number), nil, some(submitted))
	if err != nil {
		return nil, err
	}
	// A review is numbered when it is begun, which may be long before it is submitted.
	sortByCreation(reviews, func(review forge.Review) forge.Text { return review.Text })
	return reviews, nil
}

// mayWrite asks outright, because author_association shows a private member as a stranger.
// Of an App, GitHub says "none" or 404 whatever it may do.
func (r *repo) mayWrite(ctx context.Context, user forge.Account) (bool, error) {
	if user.ID == forge.Ghost {
		return false, nil
	}
	path := r.path + "/collaborators/" + url.PathEscape(user.Login) + "/permission"
	return r.forge.writers.get(fmt.Sprint(strings.ToLower(path), " ", user.ID), func() (bool, error) {
		// This field folds maintain and custom roles into the base role that they extend.
		permission, err := get(ctx, r.client, path, (*gh.RepositoryPermissionLevel).GetPermission)
		if errors.Is(err, forge.ErrNotFound) && statusOf(err) != 0 { // of the user, not of the installation
			return false, nil
		}
		return permission == "write" || permission == "admin", err
	})
}
