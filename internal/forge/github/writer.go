package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// GitHub's limits. It states most in characters and enforces some in bytes, so all count bytes here.
const (
	maxText        = 65535
	maxTitle       = 255
	maxMessage     = 64000
	maxAnnotations = 50
)

func (r *repo) Comment(ctx context.Context, number int, body string) (int64, error) {
	comment, _, err := r.rest.Issues.CreateComment(ctx, r.owner, r.name, number, &gh.IssueComment{Body: new(fit(body, maxText))})
	if err == nil && comment.GetID() == 0 {
		return 0, errors.New("GitHub's reply names no comment")
	}
	return comment.GetID(), translate(err)
}

func (r *repo) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := r.rest.Issues.EditComment(ctx, r.owner, r.name, id, &gh.IssueComment{Body: new(fit(body, maxText))})
	return translate(err)
}

var conclusions = map[forge.CheckState]string{
	forge.Success: "success", forge.Failure: "failure",
	// GitHub lets a neutral or skipped run satisfy a required check, which a withdrawal must not.
	forge.Skipped: "cancelled", forge.Errored: "cancelled",
}

// SetStatus adds a run, which supersedes those of its name. Updating one would need a read to
// find it, and would keep its old annotations.
func (r *repo) SetStatus(ctx context.Context, commit object.ID, status forge.Status) error {
	run := gh.CreateCheckRunOptions{Name: forge.StatusName, HeadSHA: string(commit), Status: new("in_progress"), Output: outputOf(status)}
	if conclusion, done := conclusions[status.State]; done {
		run.Status, run.Conclusion = new("completed"), &conclusion
	}
	if status.URL != "" {
		run.DetailsURL = &status.URL
	}
	_, _, err := r.rest.Checks.CreateCheckRun(ctx, r.owner, r.name, run)
	return translate(err)
}

func outputOf(status forge.Status) *gh.CheckRunOutput {
	title := cmp.Or(status.Title, forge.StatusName)
	summary := cmp.Or(status.Summary, title)
	output := &gh.CheckRunOutput{Title: new(fit(title, maxTitle))}
	level := "notice"
	if status.State == forge.Failure {
		level = "failure"
	}
	left := 0
	for _, a := range status.Annotations {
		if a.Path == "" || len(output.Annotations) == maxAnnotations {
			left++
			continue
		}
		output.Annotations = append(output.Annotations, &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: new(1), EndLine: new(1), AnnotationLevel: &level,
			Title: new(fit(a.Title, maxTitle)), Message: new(fit(cmp.Or(a.Message, a.Title, title), maxMessage)),
		})
	}
	if left > 0 {
		summary += fmt.Sprintf("\n\nFindings without an annotation: %d.", left)
	}
	output.Summary = new(fit(summary, maxText))
	return output
}

// fit cuts the middle out of a text that is too long: a reply's last line is read by machines.
func fit(text string, limit int) string {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if len(text) <= limit {
		return text
	}
	const gap = " … "
	tail := limit / 4
	head := limit - tail - len(gap)
	return strings.ToValidUTF8(text[:head], "") + gap + strings.ToValidUTF8(text[len(text)-tail:], "")
}

func (r *repo) CreateIssue(ctx context.Context, title, body string, labels []string) (forge.Issue, error) {
	request := &gh.IssueRequest{Title: new(fit(title, maxTitle)), Body: new(fit(body, maxText))}
	for _, label := range labels {
		if err := r.EnsureLabel(ctx, label); err != nil {
			return forge.Issue{}, err
		}
		request.Labels = &labels
	}
	issue, _, err := r.rest.Issues.Create(ctx, r.owner, r.name, request)
	if err != nil {
		return forge.Issue{}, translate(err)
	}
	if issue.GetNumber() == 0 {
		return forge.Issue{}, errors.New("GitHub's reply names no issue")
	}
	return issueOf(issue), nil
}

func (r *repo) AddLabel(ctx context.Context, number int, label string) error {
	if err := r.EnsureLabel(ctx, label); err != nil {
		return err
	}
	// go-github sends a bare array, which the published schema does not allow.
	return r.send(ctx, http.MethodPost, r.issuePath(number)+"/labels", map[string][]string{"labels": {label}})
}

func (r *repo) EnsureLabel(ctx context.Context, label string) error {
	_, err := get(ctx, r.client, r.path+"/labels/"+url.PathEscape(label), (*gh.Label).GetName)
	if statusOf(err) != http.StatusNotFound {
		return err
	}
	_, _, err = r.rest.Issues.CreateLabel(ctx, r.owner, r.name, &gh.Label{Name: &label, Color: new("ededed")})
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && len(refusal.Errors) == 1 && refusal.Errors[0].Code == "already_exists" {
		return nil
	}
	return translate(err)
}

func (r *repo) Close(ctx context.Context, number int) error {
	_, _, err := r.rest.Issues.Edit(ctx, r.owner, r.name, number, &gh.IssueRequest{State: new("closed")})
	if statusOf(err) == http.StatusUnprocessableEntity { // a merged pull request's state cannot be set
		if pull, readErr := r.Pull(ctx, number); readErr == nil && !pull.Open {
			return nil
		}
	}
	return translate(err)
}
