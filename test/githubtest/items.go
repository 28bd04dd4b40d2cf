package githubtest

import (
	"slices"
	"strings"
	"time"

	"landbot/internal/git/object"
)

// The methods in this file change a Repo as GitHub would, whoever asked. The server is locked.

type text struct {
	id               int64
	author, body     string
	created, updated time.Time
}

// item is an issue or a pull request.
type item struct {
	text
	number  int
	title   string
	closed  time.Time
	deleted bool
	events  []event
	pull    *pull
}

// event is an entry in the history of an issue or pull request.
type event struct {
	kind, by, label string
	at              time.Time
}

type pull struct {
	source       *Repo
	branch, base string
	head         object.ID
	draft        bool
	merged       time.Time
	reviews      []*review
}

type comment struct {
	text
	on *item
}

type review struct {
	comment
	state  string
	commit object.ID
}

func (i *item) state() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

func (i *item) labels() []string {
	var names []string
	for _, e := range i.events {
		if e.kind == "labeled" {
			names = append(names, e.label)
		}
	}
	return names
}

func (r *Repo) item(number int) *item {
	if number < 1 || number > len(r.items) {
		return nil
	}
	return r.items[number-1]
}

func (r *Repo) openPulls() []*item {
	return where(r.items, func(i *item) bool { return i.pull != nil && i.closed.IsZero() })
}

func (r *Repo) commentsOn(i *item) []*comment {
	return where(r.comments, func(c *comment) bool { return c.on == i })
}

func (r *Repo) comment(id int64) *comment {
	if at := slices.IndexFunc(r.comments, func(c *comment) bool { return c.id == id }); at >= 0 {
		return r.comments[at]
	}
	return nil
}

func (r *Repo) newText(author, body string) text {
	r.server.enrol(author)
	at := now()
	return text{id: r.server.nextID(), author: author, body: body, created: at, updated: at}
}

func (r *Repo) open(user, title, body string, p *pull) *item {
	i := &item{text: r.newText(user, body), number: len(r.items) + 1, title: title, pull: p}
	r.items = append(r.items, i)
	r.announceItem(i, user, "opened", nil)
	return i
}

func (r *Repo) changed(i *item, user, action string, changes fields) {
	i.updated = now()
	r.announceItem(i, user, action, changes)
}

func (r *Repo) announceItem(i *item, user, action string, changes fields) {
	if i.pull == nil {
		r.emit("issues", user, func() fields { return fields{"action": action, "issue": r.issueJSON(i), "changes": changes} })
		return
	}
	r.emit("pull_request", user, func() fields {
		return fields{"action": action, "number": i.number, "pull_request": r.pullJSON(i), "changes": changes}
	})
}

func (r *Repo) close(i *item, user string) {
	if i.closed.IsZero() {
		i.closed = now()
		r.changed(i, user, "closed", nil)
	}
}

func (r *Repo) retarget(i *item, user, base string) {
	changes := fields{"base": changeOf("ref", i.pull.base)}
	i.pull.base = base
	r.changed(i, user, "edited", changes)
}

func (r *Repo) findLabel(name string) (string, bool) {
	for _, label := range r.labels {
		if strings.EqualFold(label, name) {
			return label, true
		}
	}
	return name, false
}

func (r *Repo) label(i *item, user, name string) {
	label, exists := r.findLabel(name)
	if !exists {
		r.labels = append(r.labels, label)
	}
	if !slices.Contains(i.labels(), label) {
		i.events = append(i.events, event{"labeled", user, label, now()})
		r.changed(i, user, "labeled", nil)
	}
}

func (r *Repo) addComment(i *item, user, body string) *comment {
	c := &comment{r.newText(user, body), i}
	r.comments = append(r.comments, c)
	r.commentChanged(c, user, "created", nil)
	return c
}

func (r *Repo) rewriteComment(c *comment, user, body string) {
	changes := changeOf("body", c.body)
	c.body, c.updated = body, now()
	r.commentChanged(c, user, "edited", changes)
}

func (r *Repo) commentChanged(c *comment, user, action string, changes fields) {
	c.on.updated = now()
	r.emit("issue_comment", user, func() fields {
		return fields{"action": action, "issue": r.issueJSON(c.on), "comment": r.commentJSON(c), "changes": changes}
	})
}

func (r *Repo) reviewChanged(v *review, user, action string, changes fields) {
	v.on.updated = now()
	r.emit("pull_request_review", user, func() fields {
		rendered := r.reviewJSON(v).with(fields{"state": strings.ToLower(v.state), "body": orNull(v.body)})
		return fields{"action": action, "review": rendered, "pull_request": r.listedPullJSON(v.on), "changes": changes}
	})
}

func changeOf(field, from string) fields { return fields{field: fields{"from": from}} }
