package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	hooks "github.com/go-playground/webhooks/v6/github"
	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

var eventKinds = map[string]forge.EventKind{
	"issue_comment": forge.EventComment, "pull_request": forge.EventPull, "pull_request_review": forge.EventReview,
	"issues": forge.EventIssue, "push": forge.EventPush,
	"check_run": forge.EventCheck, "check_suite": forge.EventCheck, "status": forge.EventCheck,
	"installation": forge.EventRepositories, "installation_repositories": forge.EventRepositories,
	"installation_target": forge.EventRepositories, "repository": forge.EventRepositories,
}

// The actions of a repository event that change what landbot can reach.
var reachActions = []string{"created", "deleted", "renamed", "transferred", "archived", "unarchived"}

// envelope is what routes an event. It is decoded apart from the webhook library, which lacks some
// of these fields and rejects a whole payload over one timestamp that landbot never reads.
type envelope struct {
	Action     string
	Repository struct {
		ID       int64
		FullName string `json:"full_name"`
	}
	Sender       forge.Account
	Installation struct{ ID int64 }
	Changes      struct{ Body *struct{} }
	Issue        struct{ Number int }
	PullRequest  struct{ Number int } `json:"pull_request"`
	CheckRun     checkEnvelope        `json:"check_run"`
	CheckSuite   checkEnvelope        `json:"check_suite"`
	Ref, After   string               // of a push
	SHA, State   string               // of a status
}

// checkEnvelope names a commit, not pull requests: for a fork's, that list is empty.
type checkEnvelope struct {
	HeadSHA string `json:"head_sha"`
	Status  string
	App     struct{ ID int64 }
}

// ParseWebhook checks the signature itself: the webhook library checks none when the secret is
// empty, for an event that it does not know, or for a form.
func (f *Forge) ParseWebhook(header http.Header, body []byte) (forge.Event, error) {
	signature := header.Get(gh.SHA256SignatureHeader)
	if f.cfg.WebhookSecret == "" || !strings.HasPrefix(signature, "sha256=") ||
		gh.ValidateSignature(signature, body, []byte(f.cfg.WebhookSecret)) != nil {
		return forge.Event{}, forge.ErrSignature
	}
	name := header.Get(gh.EventTypeHeader)
	ignored := forge.Event{Delivery: header.Get(gh.DeliveryIDHeader)}
	if eventKinds[name] == forge.EventIgnored {
		return ignored, nil
	}
	if bytes.HasPrefix(body, []byte("payload=")) { // told by the body, which is signed, unlike its content type
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return forge.Event{}, fmt.Errorf("malformed %s form: %w", name, err)
		}
		body = []byte(form.Get("payload"))
	}
	var e envelope
	if err := json.Unmarshal(body, &e); err != nil {
		return forge.Event{}, fmt.Errorf("malformed %s payload: %w", name, err)
	}
	ownCheck := e.CheckRun.App.ID == f.cfg.AppID || e.CheckSuite.App.ID == f.cfg.AppID
	if ownCheck || (name == "repository" && !slices.Contains(reachActions, e.Action)) {
		return ignored, nil
	}
	event := forge.Event{Kind: eventKinds[name], Delivery: ignored.Delivery, Repo: e.Repository.FullName, RepoID: e.Repository.ID}
	sender := identify(e.Sender.Login, e.Sender.ID)
	event.Sender, event.SenderID = sender.Login, sender.ID
	complete := event.Repo != ""
	switch event.Kind {
	case forge.EventRepositories:
		f.installations.forget(e.Installation.ID)
		return event, nil
	case forge.EventPush:
		event.Ref = e.Ref
		if after, _ := object.ParseID(e.After); !after.IsZero() {
			event.Commit = after
		}
		complete = complete && event.Ref != ""
	case forge.EventCheck:
		event.Commit, _ = object.ParseID(e.CheckRun.HeadSHA + e.CheckSuite.HeadSHA + e.SHA)
		event.Unfinished = e.State == "pending" || slices.Contains([]string{"queued", "in_progress"}, e.CheckRun.Status+e.CheckSuite.Status)
		complete = complete && event.Commit != ""
	default:
		event.Number = max(e.Issue.Number, e.PullRequest.Number)
		event.Text = e.writtenText(name, body)
		complete = complete && event.Number > 0
	}
	if !complete {
		return forge.Event{}, fmt.Errorf("malformed %s payload: it does not say what it is about", name)
	}
	return event, nil
}

// writtenText is the text that this very event wrote, edited or deleted. Where the library cannot
// read it, the event goes on without, and the text is read from GitHub instead.
func (e envelope) writtenText(name string, payload []byte) *forge.Text {
	switch e.Action {
	case "created", "opened", "submitted", "deleted":
	case "edited":
		if e.Changes.Body == nil { // a new title or base: the sender has not vouched for the body
			return nil
		}
	default:
		return nil
	}
	request := &http.Request{Method: http.MethodPost, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(payload))}
	request.Header.Set(gh.EventTypeHeader, name)
	parsed, err := hooks.Webhook{}.Parse(request, hooks.Event(name))
	// After a field of an unexpected type, all the others are still filled in.
	if _, oneField := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !oneField {
		return nil
	}
	text := textOf(parsed)
	if text.ID == 0 {
		return nil
	}
	author, editor := identify(text.Author, text.AuthorID), identify(e.Sender.Login, e.Sender.ID)
	text.Author, text.AuthorID, text.Editor, text.EditorID = author.Login, author.ID, editor.Login, editor.ID
	text.Created, text.Updated = text.Created.UTC(), text.Updated.UTC()
	switch e.Action {
	case "deleted":
		text.Body = ""
	case "submitted":
		text.Updated = text.Created
	}
	return &text
}

func textOf(payload any) forge.Text {
	switch p := payload.(type) {
	case hooks.IssueCommentPayload:
		c := p.Comment
		return forge.Text{
			Kind: forge.TextComment, ID: c.ID, Number: int(p.Issue.Number), OnPull: p.Issue.PullRequest != nil,
			Author: c.User.Login, AuthorID: c.User.ID, Body: c.Body, URL: c.HTMLURL, Created: c.CreatedAt, Updated: c.UpdatedAt,
		}
	case hooks.IssuesPayload:
		i := p.Issue
		return forge.Text{
			Kind: forge.TextBody, ID: i.Number, Number: int(i.Number),
			Author: i.User.Login, AuthorID: i.User.ID, Body: i.Body, URL: i.HTMLURL, Created: i.CreatedAt, Updated: i.UpdatedAt,
		}
	case hooks.PullRequestPayload:
		pull := p.PullRequest
		return forge.Text{
			Kind: forge.TextBody, ID: pull.Number, Number: int(pull.Number), OnPull: true,
			Author: pull.User.Login, AuthorID: pull.User.ID, Body: pull.Body, URL: pull.HTMLURL, Created: pull.CreatedAt, Updated: pull.UpdatedAt,
		}
	case hooks.PullRequestReviewPayload:
		r := p.Review
		return forge.Text{
			Kind: forge.TextReview, ID: r.ID, Number: int(p.PullRequest.Number), OnPull: true,
			Author: r.User.Login, AuthorID: r.User.ID, Body: r.Body, URL: r.HTMLURL,
			Created: r.SubmittedAt, Updated: later(r.SubmittedAt, p.PullRequest.UpdatedAt), // a review has no time of edit
		}
	}
	return forge.Text{}
}
