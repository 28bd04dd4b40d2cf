package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// This file is the toy forge as its users meet it.

func (f *toyForge) pullURL(number int) string {
	return fmt.Sprintf("%s/%s/pulls/%d", f.url, repoName, number)
}

func (f *toyForge) openPull(ctx context.Context, author, title, branch string, head object.ID) (int, error) {
	f.mu.Lock()
	number, id, now := len(f.pulls)+1, accountID(author), time.Now()
	f.pulls = append(f.pulls, forge.Pull{
		RepoID: repoID, Number: number, URL: f.pullURL(number), Title: title, Author: author, AuthorID: id,
		Open: true, Base: "main", Branch: branch, Head: head, Updated: now,
		Body: forge.Text{
			Kind: forge.TextBody, ID: int64(number), Number: number, OnPull: true,
			Author: author, AuthorID: id, Editor: author, EditorID: id, Created: now, Updated: now,
		},
	})
	f.mu.Unlock()
	return number, f.deliver(ctx, forge.Event{Kind: forge.EventPull, Sender: author, Number: number})
}

func (f *toyForge) moveHead(ctx context.Context, author string, number int, head object.ID) error {
	if err := f.editPull(number, func(pull *forge.Pull) { pull.Head = head }); err != nil {
		return err
	}
	return f.deliver(ctx, forge.Event{Kind: forge.EventPull, Sender: author, Number: number})
}

func (f *toyForge) write(ctx context.Context, author string, number int, body string) error {
	text := f.addComment(number, author, body)
	return f.deliver(ctx, forge.Event{Kind: forge.EventComment, Sender: author, Number: number, Text: &text})
}

func (f *toyForge) addComment(number int, author, body string) forge.Text {
	f.mu.Lock()
	defer f.mu.Unlock()
	id, now := accountID(author), time.Now()
	text := forge.Text{
		Kind: forge.TextComment, ID: int64(len(f.comments) + 1), Number: number, OnPull: true,
		Author: author, AuthorID: id, Editor: author, EditorID: id,
		Body: body, URL: f.pullURL(number), Created: now, Updated: now,
	}
	f.comments = append(f.comments, text)
	return text
}

// deliver sends a webhook to the service.
func (f *toyForge) deliver(ctx context.Context, event forge.Event) error {
	event.Repo, event.RepoID, event.SenderID = repoName, repoID, accountID(event.Sender)
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.webhookURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set(secretHeader, f.secret)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("landbot answered a webhook with %s", reply.Status)
	}
	return nil
}

// pages shows each pull request as plain text, so that the dashboard's links lead somewhere.
func (f *toyForge) pages() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+repoName+"/pulls/{number}", func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		pull, err := f.Pull(r.Context(), number)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		f.mu.Lock()
		status := f.statuses[pull.Head]
		f.mu.Unlock()
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintf(w, "#%d %s\nby %s, from %s, on the demo's toy forge\n%s\n", number, pull.Title, pull.Author, pull.Branch, status)
		for _, comment := range matching(f, &f.comments, func(text forge.Text) bool { return text.Number == number }) {
			fmt.Fprintf(w, "\n--- %s, %s ---\n%s\n", comment.Author, comment.Updated.Format(time.TimeOnly), comment.Body)
		}
	})
	return mux
}
