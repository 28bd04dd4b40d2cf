package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

// maxText is how many characters of a text are kept. Gitea itself sets no limit.
const maxText = 1 << 20

func labelNames(labels []*sdk.Label) []string {
	var names []string
	for _, label := range labels {
		if label != nil {
			names = append(names, label.Name)
		}
	}
	return names
}

// asRead completes a text that came from the API. That names no editor, and any writer may edit
// any text, so the author answers only for a text that shows no later change.
func asRead(author forge.Account, text forge.Text) forge.Text {
	text.Author, text.AuthorID = author.Login, author.ID
	text.Body, text.Created, text.Updated = cut(text.Body, maxText), text.Created.UTC(), text.Updated.UTC()
	if text.Updated.Equal(text.Created) {
		text.Editor, text.EditorID = author.Login, author.ID
	}
	return text
}

func commentText(c *sdk.Comment) (int64, forge.Text) {
	number, _ := strconv.Atoi(path.Base(cmp.Or(c.PRURL, c.IssueURL)))
	author := authorOf(accountOf(c.Poster), c.OriginalAuthor)
	return c.ID, asRead(author, forge.Text{Kind: forge.TextComment, ID: c.ID, Number: number, OnPull: c.PRURL != "",
		Body: c.Body, URL: c.HTMLURL, Created: c.Created, Updated: c.Updated})
}

func (r *repo) CommentsSince(ctx context.Context, since time.Time) ([]forge.Text, time.Time, error) {
	var now time.Time
	texts, err := collect(func(at sdk.ListOptions) (page[sdk.Comment], error) {
		start := time.Now()
		comments, response, err := r.api(ctx).ListRepoIssueComments(r.owner, r.name, sdk.ListIssueCommentOptions{ListOptions: at, Since: since.UTC()})
		if err == nil && now.IsZero() {
			now, err = clockBefore(response.Header, time.Since(start))
		}
		return counted(comments, response, err)
	}, commentText)
	if err != nil {
		return nil, time.Time{}, err
	}
	return texts, now, nil
}

// clockBefore is no later than Gitea's clock when a request began. Date is stamped after the read.
func clockBefore(reply http.Header, took time.Duration) (time.Time, error) {
	date, err := http.ParseTime(reply.Get("Date"))
	if err != nil {
		return time.Time{}, fmt.Errorf("the forge's reply has no usable Date header: %w", err)
	}
	return date.Add(-took).Truncate(time.Second), nil
}

// Comments makes one request: this list ignores paging. Only if that is too large does it fall
// back on the timeline, which has pages.
func (r *repo) Comments(ctx context.Context, number int) ([]forge.Text, error) {
	comments, _, err := r.api(ctx).ListIssueComments(r.owner, r.name, int64(number), sdk.ListIssueCommentOptions{ListOptions: sdk.ListOptions{Page: -1}})
	if errors.Is(err, errTooLarge) {
		var entries []*entry
		entries, err = r.timeline(ctx, number)
		for _, e := range entries {
			if e.Type == "comment" {
				comments = append(comments, &e.Comment)
			}
		}
	}
	if err != nil {
		return nil, r.orMissing(ctx, number, err)
	}
	if slices.Contains(comments, nil) {
		return nil, errNullItem
	}
	texts := make([]forge.Text, len(comments))
	for i, comment := range comments {
		_, texts[i] = commentText(comment)
	}
	return texts, nil
}

// orMissing finds out whether a 500 means that the issue was deleted, as it does for its comments.
func (r *repo) orMissing(ctx context.Context, number int, err error) error {
	if hasStatus(err, http.StatusInternalServerError) {
		if _, _, missing := r.api(ctx).GetIssue(r.owner, r.name, int64(number)); errors.Is(missing, forge.ErrNotFound) {
			return missing
		}
	}
	return err
}

func (r *repo) Issues(ctx context.Context, filter forge.IssueFilter) ([]forge.Issue, error) {
	options := sdk.ListIssueOption{Type: sdk.IssueTypeIssue, State: sdk.StateAll, Since: filter.Since.UTC(), CreatedBy: filter.Author}
	if filter.OpenOnly {
		options.State = sdk.StateOpen
	}
	return collect(func(at sdk.ListOptions) (page[sdk.Issue], error) {
		options.ListOptions = at
		return counted(r.api(ctx).ListRepoIssues(r.owner, r.name, options))
	}, func(i *sdk.Issue) (int64, forge.Issue) { return i.Index, toIssue(i) })
}

func (r *repo) Issue(ctx context.Context, number int) (forge.Issue, error) {
	issue, _, err := r.api(ctx).GetIssue(r.owner, r.name, int64(number))
	if err != nil {
		return forge.Issue{}, err
	}
	if issue.PullRequest != nil {
		return forge.Issue{}, fmt.Errorf("#%d is a pull request, and the issue is %w", number, forge.ErrNotFound)
	}
	return toIssue(issue), nil
}

func toIssue(i *sdk.Issue) forge.Issue {
	author := authorOf(accountOf(i.Poster), i.OriginalAuthor)
	return forge.Issue{
		Number: int(i.Index), URL: i.HTMLURL, Title: i.Title, Open: i.State == sdk.StateOpen, Labels: labelNames(i.Labels),
		Body: asRead(author, forge.Text{Kind: forge.TextBody, ID: i.Index, Number: int(i.Index),
			Body: i.Body, URL: i.HTMLURL, Created: i.Created, Updated: i.Updated}),
	}
}
