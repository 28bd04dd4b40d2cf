package orders

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// issue is where lines other than READY may stand as well.
const issue = 9

// comment is about one pull request, and holds one line at most.
type comment struct {
	id       int64
	pull     *pull
	onIssue  bool
	author   life.Speaker
	versions []*version
	deleted  bool
}

// version is a comment as its webhook shows it.
type version struct {
	life.Text
	of     *comment
	line   protocol.Line // zero if it holds none
	editor life.Speaker
	heard  bool // by this database
}

func (c *comment) current() *version { return c.versions[len(c.versions)-1] }
func (c *comment) edited() bool      { return len(c.versions) > 1 }

// listed is the comment as a poll reads it. The forge does not say who edited it.
func (c *comment) listed() life.Text {
	text := c.current().Text
	if c.edited() {
		text.Editor, text.EditorID = "", 0
	}
	return text
}

func spell(line protocol.Line) string {
	switch line.Verb {
	case protocol.Ready:
		return fmt.Sprintf("EPIC %s READY %s pending", line.Epic, line.SHA)
	case protocol.Approve:
		return fmt.Sprintf("EPIC %s APPROVE %s", line.Epic, line.SHA)
	case protocol.Cancel:
		return fmt.Sprintf("EPIC %s CANCEL", line.Epic)
	case protocol.Blocked:
		return fmt.Sprintf("EPIC %s BLOCKED no disk", line.Epic)
	case protocol.Grant:
		return fmt.Sprintf("EPIC %s GRANT docs/", line.Epic)
	case protocol.Brief:
		return fmt.Sprintf("EPIC %s: branch work, scope src/, grants none", line.Epic)
	}
	return "Never mind."
}

func (w *world) write(p *pull, by life.Speaker, line protocol.Line, onIssue bool) {
	c := &comment{id: int64(len(w.comments) + 1), pull: p, onIssue: onIssue, author: by}
	w.comments = append(w.comments, c)
	w.edit(c, by, line)
}

func (w *world) edit(c *comment, by life.Speaker, line protocol.Line) {
	text := life.Text{
		Kind: life.TextComment, ID: c.id, Number: c.pull.Number, OnPull: !c.onIssue, Body: spell(line), Updated: w.now,
		Author: c.author.Login, AuthorID: c.author.ID, Editor: by.Login, EditorID: by.ID,
	}
	if c.onIssue {
		text.Number = issue
	}
	c.versions = append(c.versions, &version{Text: text, of: c, line: line, editor: by})
	w.log("%v writes version %d of comment %d on #%d: %s", by.Account, len(c.versions), c.id, text.Number, text.Body)
	w.send(c.current())
}

// remove deletes a comment. Its webhook has no body, and the date of the last edit.
func (w *world) remove(c *comment) {
	w.log("comment %d is deleted", c.id)
	gone := &version{Text: c.current().Text, of: c}
	gone.Body, c.deleted = "", true
	w.send(gone)
}

func (w *world) send(v *version) {
	fate := pick(w, []string{"prompt", "prompt", "lost", "lost", "late", "prompt, and comes again"})
	w.log("  its webhook is %s", fate)
	if strings.HasPrefix(fate, "prompt") {
		w.db.deliveries = append(w.db.deliveries, v)
	}
	if fate != "prompt" && fate != "lost" {
		w.webhooks = append(w.webhooks, v)
	}
}

func (w *world) deliverLate() {
	if len(w.webhooks) == 0 {
		return
	}
	i := w.random.IntN(len(w.webhooks))
	v := w.webhooks[i]
	w.log("a late webhook of comment %d comes: %q", v.ID, v.Body)
	w.db.deliveries, w.webhooks = append(w.db.deliveries, v), slices.Delete(w.webhooks, i, i+1)
}

// thread lists the comments on an issue or pull request.
func (w *world) thread(number int) []life.Text {
	var texts []life.Text
	for _, c := range w.comments {
		if !c.deleted && c.current().Number == number {
			texts = append(texts, c.listed())
		}
	}
	return texts
}

// speak writes the replies that are due.
func (w *world) speak() {
	for i := range w.db.Requests {
		if request := &w.db.Requests[i]; request.Unanswered && !w.fault(15) {
			w.replies[request.Key], request.Unanswered = request.Answer, false
		}
	}
}
