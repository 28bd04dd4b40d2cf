package gitea

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	hooks "github.com/go-playground/webhooks/v6/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
)

var errIncomplete = errors.New("the payload lacks a part that this event always has")

// ParseWebhook implements forge.Forge. It checks the signature itself, because the library skips
// that for events that it does not know, and when the secret is empty.
func (f *Forge) ParseWebhook(header http.Header, body []byte) (forge.Event, error) {
	signature, err := hex.DecodeString(header.Get("X-Gitea-Signature"))
	if err != nil || f.config.WebhookSecret == "" || !hmac.Equal(signature, f.sign(body)) {
		return forge.Event{}, forge.ErrSignature
	}
	name := header.Get("X-Gitea-Event")
	event, err := f.parseEvent(name, body)
	if err == nil && event.Kind != forge.EventIgnored && event.Repo == "" {
		err = errIncomplete
	}
	if err != nil {
		return forge.Event{}, fmt.Errorf("malformed %.40q webhook: %w", name, err)
	}
	// Without an id, deliveries must still not pass for repeats of each other.
	event.Delivery = cmp.Or(header.Get("X-Gitea-Delivery"), hex.EncodeToString(signature[:16]))
	return event, nil
}

func (f *Forge) sign(data []byte) []byte {
	mac := hmac.New(sha256.New, []byte(f.config.WebhookSecret))
	mac.Write(data)
	return mac.Sum(nil)
}

func (f *Forge) parseEvent(name string, body []byte) (forge.Event, error) {
	if slices.Contains(f.dialect.runEvents, name) {
		return runEvent(body)
	}
	switch name {
	case "pull_request":
		return decode(hooks.PullRequestEvent, body, pullEvent)
	case "pull_request_approved", "pull_request_rejected", "pull_request_comment":
		// The library lacks the first two names, and takes the third, a review, for a comment.
		return decode(hooks.PullRequestReviewEvent, body, reviewEvent)
	case "issues":
		return decode(hooks.IssuesEvent, body, issueEvent)
	case "issue_comment":
		return decode(hooks.IssueCommentEvent, body, commentEvent)
	case "push":
		return decode(hooks.PushEvent, body, func(p hooks.PushPayload) (forge.Event, error) {
			return pushEvent(p.Repo, p.Sender, p.Ref, p.After), nil
		})
	case "delete":
		return decode(hooks.DeleteEvent, body, func(p hooks.DeletePayload) (forge.Event, error) {
			folder := refname.Heads
			if p.RefType == "tag" {
				folder = refname.Tags
			}
			// Gitea gives the short name, and Forgejo the full one.
			return pushEvent(p.Repo, p.Sender, folder+strings.TrimPrefix(p.Ref, folder), ""), nil
		})
	case "repository":
		return decode(hooks.RepositoryEvent, body, func(p hooks.RepositoryPayload) (forge.Event, error) {
			return newEvent(forge.EventRepositories, p.Repository, p.Sender, 0), nil
		})
	case "status":
		return statusEvent(body)
	}
	return forge.Event{}, nil
}

// decode has the library read a payload as the given event, whose type is P.
func decode[P any](as hooks.Event, body []byte, convert func(P) (forge.Event, error)) (forge.Event, error) {
	payload, err := hooks.Webhook{}.Parse(&http.Request{
		Method: http.MethodPost, Header: http.Header{"X-Gitea-Event": {string(as)}}, Body: io.NopCloser(bytes.NewReader(body)),
	}, as)
	if err != nil {
		return forge.Event{}, err
	}
	return convert(payload.(P))
}

func newEvent(kind forge.EventKind, repo *hooks.Repository, sender *hooks.User, number int64) forge.Event {
	from := hookAccount(sender)
	event := forge.Event{Kind: kind, Sender: from.Login, SenderID: from.ID, Number: int(number)}
	if repo != nil {
		event.Repo, event.RepoID = repo.FullName, repo.ID
	}
	return event
}

// withText gives the event the text that its sender wrote.
func withText(event forge.Event, author forge.Account, text forge.Text) forge.Event {
	text = asRead(author, text)
	text.Number, text.Editor, text.EditorID = event.Number, event.Sender, event.SenderID
	event.Text = &text
	return event
}

// rewrote reports whether an edit changed the body. Gitea also announces a body that was saved
// unchanged, which must not make the sender answer for another's words.
func rewrote(changes *hooks.ChangesPayload, body string) bool {
	return changes != nil && changes.Body != nil && changes.Body.From != body
}

func pullEvent(p hooks.PullRequestPayload) (forge.Event, error) {
	pull := p.PullRequest
	if pull == nil || pull.Created == nil || pull.Updated == nil {
		return forge.Event{}, errIncomplete
	}
	event := newEvent(forge.EventPull, p.Repository, p.Sender, pull.Index)
	if p.Action != "opened" && !rewrote(p.Changes, pull.Body) {
		return event, nil
	}
	return withText(event, hookAccount(pull.Poster), forge.Text{Kind: forge.TextBody, ID: pull.Index, OnPull: true,
		Body: pull.Body, URL: pull.HTMLURL, Created: *pull.Created, Updated: *pull.Updated}), nil
}

// reviewEvent has no text, since the payload lacks the review's id.
func reviewEvent(p hooks.PullRequestPayload) (forge.Event, error) {
	if p.PullRequest == nil {
		return forge.Event{}, errIncomplete
	}
	return newEvent(forge.EventReview, p.Repository, p.Sender, p.PullRequest.Index), nil
}

func issueEvent(p hooks.IssuePayload) (forge.Event, error) {
	issue := p.Issue
	if issue == nil {
		return forge.Event{}, errIncomplete
	}
	event := newEvent(forge.EventIssue, p.Repository, p.Sender, issue.Index)
	if p.Action != "opened" && !rewrote(p.Changes, issue.Body) {
		return event, nil
	}
	author := authorOf(hookAccount(issue.Poster), issue.OriginalAuthor)
	return withText(event, author, forge.Text{Kind: forge.TextBody, ID: issue.Index,
		Body: issue.Body, URL: issue.HTMLURL, Created: issue.Created, Updated: issue.Updated}), nil
}

func commentEvent(p hooks.IssueCommentPayload) (forge.Event, error) {
	comment := p.Comment
	if comment == nil || p.Issue == nil {
		return forge.Event{}, errIncomplete
	}
	event := newEvent(forge.EventComment, p.Repository, p.Sender, p.Issue.Index)
	switch {
	case p.Action == "deleted":
		comment.Body = ""
	case p.Action != "created" && !rewrote(p.Changes, comment.Body):
		return event, nil
	}
	author := authorOf(hookAccount(comment.Poster), comment.OriginalAuthor)
	return withText(event, author, forge.Text{Kind: forge.TextComment, ID: comment.ID, OnPull: p.IsPull,
		Body: comment.Body, URL: comment.HTMLURL, Created: comment.Created, Updated: comment.Updated}), nil
}

func pushEvent(repo *hooks.Repository, sender *hooks.User, ref, after string) forge.Event {
	event := newEvent(forge.EventPush, repo, sender, 0)
	event.Ref = ref
	if commit, _ := object.ParseID(after); !commit.IsZero() {
		event.Commit = commit
	}
	return event
}

// statusEvent reads an event that the library lacks.
func statusEvent(body []byte) (forge.Event, error) {
	var p struct {
		Context    string
		SHA        string
		State      string
		Repository *hooks.Repository
		Sender     *hooks.User
	}
	if err := json.Unmarshal(body, &p); err != nil || p.Context == forge.StatusName {
		return forge.Event{}, err
	}
	event := newEvent(forge.EventCheck, p.Repository, p.Sender, 0)
	event.Commit, _ = object.ParseID(p.SHA)
	event.Unfinished = p.State == "pending"
	return event, nil
}

// runEvent reads Forgejo's word that a run of Actions has ended.
func runEvent(body []byte) (forge.Event, error) {
	var p struct {
		Run struct {
			SHA        string `json:"commit_sha"`
			Repository *hooks.Repository
			Sender     *hooks.User `json:"trigger_user"`
		}
	}
	err := json.Unmarshal(body, &p)
	event := newEvent(forge.EventCheck, p.Run.Repository, p.Run.Sender, 0)
	event.Commit, _ = object.ParseID(p.Run.SHA)
	return event, err
}
