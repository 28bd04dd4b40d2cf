package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

func (r *repo) CommentsSince(ctx context.Context, since time.Time) ([]forge.Text, time.Time, error) {
	query := withSince(url.Values{"sort": {"created"}, "direction": {"asc"}}, since)
	recent := func(comment *gh.IssueComment) (forge.Text, bool) {
		return commentOf(comment), atOrAfter(comment.GetUpdatedAt(), since)
	}
	comments, now, err := listAt(ctx, r.client, r.path+"/issues/comments", query, some(recent))
	if err == nil && now.IsZero() {
		return nil, now, errors.New("GitHub's reply has no Date header")
	}
	return distinct(comments, textID), now, err
}

func (r *repo) Comments(ctx context.Context, number int) ([]forge.Text, error) {
	comments, err := list(ctx, r.client, r.issuePath(number)+"/comments", nil, each(commentOf))
	return distinct(comments, textID), err
}

func (r *repo) Issues(ctx context.Context, filter forge.IssueFilter) ([]forge.Issue, error) {
	query := withSince(url.Values{"state": {"all"}, "sort": {"created"}, "direction": {"asc"}}, filter.Since)
	if filter.OpenOnly {
		query.Set("state", "open")
	}
	if filter.Author != "" {
		query.Set("creator", filter.Author)
	}
	wanted := func(issue *gh.Issue) (forge.Issue, bool) {
		return issueOf(issue), !issue.IsPullRequest() && atOrAfter(issue.GetUpdatedAt(), filter.Since)
	}
	issues, err := list(ctx, r.client, r.path+"/issues", query, some(wanted))
	return distinct(issues, func(issue forge.Issue) int { return issue.Number }), err
}

func (r *repo) Issue(ctx context.Context, number int) (forge.Issue, error) {
	type item struct {
		Issue  forge.Issue
		IsPull bool
		Home   string // the API's URL of its repository
	}
	found, err := get(ctx, r.client, r.issuePath(number), func(issue *gh.Issue) item {
		return item{issueOf(issue), issue.IsPullRequest(), issue.GetRepositoryURL()}
	})
	if err != nil {
		return forge.Issue{}, err
	}
	if found.IsPull {
		return forge.Issue{}, fmt.Errorf("#%d is a pull request, and the issue is %w", number, forge.ErrNotFound)
	}
	standsIn := func(path string) bool { return strings.HasSuffix(strings.ToLower(found.Home), strings.ToLower(path)) }
	if standsIn(r.path) {
		return found.Issue, nil
	}
	// GitHub redirects both when the repository was renamed and when the issue was moved.
	current, err := r.Repository(ctx)
	if err != nil {
		return forge.Issue{}, err
	}
	if !standsIn(repoPath(current.Name)) {
		return forge.Issue{}, fmt.Errorf("#%d was moved to another repository, and is %w", number, forge.ErrNotFound)
	}
	return found.Issue, nil
}

func (r *repo) Labeler(ctx context.Context, number int, label string) (forge.Account, error) {
	type labelling struct {
		Label string
		By    forge.Account
	}
	added := func(event *gh.IssueEvent) (labelling, bool) {
		return labelling{event.GetLabel().GetName(), userOf(event.GetActor())}, event.GetEvent() == "labeled"
	}
	labellings, err := list(ctx, r.client, r.issuePath(number)+"/events", nil, some(added))
	for _, labelled := range slices.Backward(labellings) {
		if strings.EqualFold(labelled.Label, label) {
			return labelled.By, nil
		}
	}
	return forge.Account{}, err
}

func (r *repo) issuePath(number int) string { return fmt.Sprintf("%s/issues/%d", r.path, number) }

// withSince asks for one second more, since GitHub promises only what was updated after the time.
func withSince(query url.Values, since time.Time) url.Values {
	if since.Unix() > 0 {
		query.Set("since", timestamp(since.Add(-time.Second)))
	}
	return query
}

func atOrAfter(updated gh.Timestamp, since time.Time) bool { return updated.Unix() >= since.Unix() }

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func issueOf(issue *gh.Issue) forge.Issue {
	return forge.Issue{
		Number: issue.GetNumber(), URL: issue.GetHTMLURL(), Title: issue.GetTitle(),
		Open: issue.GetState() == "open", Labels: labelNames(issue.Labels),
		Body: asRead(userOf(issue.GetUser()), forge.Text{
			Kind: forge.TextBody, ID: int64(issue.GetNumber()), Number: issue.GetNumber(),
			Body: issue.GetBody(), URL: issue.GetHTMLURL(),
			Created: issue.GetCreatedAt().UTC(), Updated: issue.GetUpdatedAt().UTC(),
		}),
	}
}

// commentOf learns from a comment's links where it stands: a list says so nowhere else.
func commentOf(comment *gh.IssueComment) forge.Text {
	number, _ := strconv.Atoi(path.Base(comment.GetIssueURL()))
	return asRead(userOf(comment.GetUser()), forge.Text{
		Kind: forge.TextComment, ID: comment.GetID(), Number: number,
		OnPull: path.Base(path.Dir(comment.GetHTMLURL())) == "pull",
		Body:   comment.GetBody(), URL: comment.GetHTMLURL(),
		Created: comment.GetCreatedAt().UTC(), Updated: comment.GetUpdatedAt().UTC(),
	})
}

// asRead credits the author only with a text that never changed: any writer can edit it, and
// the REST API does not say who did.
func asRead(author forge.Account, text forge.Text) forge.Text {
	text.Author, text.AuthorID = author.Login, author.ID
	if text.Created.Equal(text.Updated) {
		text.Editor, text.EditorID = author.Login, author.ID
	}
	return text
}

func textID(text forge.Text) int64 { return text.ID }

func sortByCreation[T any](items []T, text func(T) forge.Text) {
	slices.SortStableFunc(items, func(a, b T) int { return text(a).Created.Compare(text(b).Created) })
}
