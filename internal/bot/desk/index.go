package desk

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/internal/store"
)

// overlap is how far each look reaches back, for what changed while the last one read its pages.
const overlap = time.Minute

// entry is the newest issue that the desk filed for one cause.
type entry struct {
	name
	Number   int       `json:"number"`
	Closed   time.Time `json:"closed,omitzero"` // by the forge's clock
	Obsolete bool      `json:"obsolete,omitempty"`
}

func (e entry) open() bool { return e.Number != 0 && e.Closed.IsZero() }

// index holds an entry under each cause.
const index store.Memo[entry] = "desk-issue"

func (p *pass) lookUp(ctx context.Context, n name) (entry, error) {
	return index.Of(n.Cause).Load(ctx, p.Store.Reader, p.Repo)
}

func (p *pass) enter(ctx context.Context, e entry) error {
	return p.saveWith(ctx, func(tx *store.Tx) error { return index.Of(e.Cause).Put(ctx, tx, p.Repo, e) })
}

// refresh reads, once a pass, the issues of landbot's own that changed. Only a new database
// reads them all; while nothing changes, the request stays the same to the letter.
func (p *pass) refresh(ctx context.Context) error {
	if p.indexed {
		return nil
	}
	self, err := p.Forge.Self(ctx)
	if err != nil {
		return err
	}
	issues, err := p.API.Issues(ctx, forge.IssueFilter{Author: self, Since: p.Since})
	if err != nil {
		return err
	}
	slices.SortFunc(issues, func(a, b forge.Issue) int { return cmp.Compare(a.Number, b.Number) })
	since := p.Since
	for _, issue := range issues {
		if !strings.EqualFold(issue.Body.Author, self) {
			continue
		}
		if err := p.learn(ctx, issue); err != nil {
			return err
		}
		since = later(since, issue.Body.Updated.Add(-overlap))
	}
	p.Since, p.Complete, p.indexed = since, true, true
	return nil
}

// learn takes in one of landbot's issues as the forge shows it.
func (p *pass) learn(ctx context.Context, issue forge.Issue) error {
	if at := slices.IndexFunc(p.Cards, func(c *card) bool { return c.Number == issue.Number }); at >= 0 {
		p.Cards[at].follow(issue)
		return nil
	}
	n, marked := nameOf(issue)
	if !marked {
		return nil
	}
	known, err := p.lookUp(ctx, n)
	same := known.Number == issue.Number
	switch {
	case err != nil, n.Round < known.Round, same && known.open() == issue.Open:
		return err
	case same && issue.Open && (hasLabel(issue, labelDone) || hasLabel(issue, labelObsolete)):
		return nil // whoever reopened a finished card has taken it over
	case !same && known.Number != 0 && n.Round == known.Round && !issue.Open:
		return nil
	case !same && known.open() && n.Round == known.Round:
		return p.closeDuplicate(ctx, issue.Number, known.Number)
	}
	found := entry{name: n, Number: issue.Number}
	if !issue.Open {
		found.Closed, found.Obsolete = issue.Body.Updated, hasLabel(issue, labelObsolete)
	} else if n.Kind != kindTask {
		p.take(n, issue).SafeUntil = p.Now().Add(rebuilding)
	}
	return p.enter(ctx, found)
}

// closeDuplicate mends what no look can prevent: a write that took effect only after its retry.
func (p *pass) closeDuplicate(ctx context.Context, number, first int) error {
	notice := store.Notice{Key: life.Key("duplicate", strconv.Itoa(number)), Number: number, Body: report.Duplicate(first)}
	if err := p.API.Close(ctx, number); err != nil {
		return err
	}
	return p.save(ctx, notice)
}

// create files an issue that a refreshed index lacks.
func (p *pass) create(ctx context.Context, n name, text report.Issue, label string) (entry, error) {
	if n.Kind != kindTask {
		// A card asks for this label, and a forge offers only those that exist.
		if err := p.API.EnsureLabel(ctx, labelAnswered); err != nil {
			return entry{}, err
		}
	}
	p.writes++
	p.Complete, p.indexed = false, false // after an error, the issue may exist all the same
	lingered := p.Lingers
	p.Lingers = p.Now().Add(forge.Linger)
	if err := p.save(ctx); err != nil {
		return entry{}, err
	}
	issue, err := p.API.CreateIssue(ctx, text.Title, report.Notice(text.Body, report.Marker{Key: n.key()}), []string{label})
	if err != nil {
		p.Lingers = p.Now().Add(forge.Linger)
		return entry{}, err
	}
	p.Complete, p.indexed, p.Lingers = true, true, lingered
	if n.Kind != kindTask {
		p.take(n, issue)
	}
	filed := entry{name: n, Number: issue.Number}
	return filed, p.enter(ctx, filed)
}

// issues lists issues, once a pass for each filter.
func (p *pass) issues(ctx context.Context, filter forge.IssueFilter) ([]forge.Issue, error) {
	if issues, listed := p.lists[filter]; listed {
		return issues, nil
	}
	issues, err := p.API.Issues(ctx, filter)
	if err == nil {
		p.lists[filter] = issues
	}
	return issues, err
}

// ownKey is the key in a comment, if landbot wrote it.
func ownKey(comment forge.Text, self string) string {
	if marker, marked := report.ReadMarker(comment.Body); marked && strings.EqualFold(comment.Author, self) {
		return marker.Key
	}
	return ""
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
