package desk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

const (
	// maxChildren is how many of a handoff's children have their issues followed up.
	maxChildren = 50
	// closeTries bounds the tries at an issue that a forge holds open, as Gitea does for a dependency.
	closeTries = 5
	// closingPrefix starts the key of the comment that cites a child's landing.
	closingPrefix = "closed-"
)

// closing is an issue that a landing closes. It is stored first, since a closed issue is no longer listed.
type closing struct {
	Child  string `json:"child"`
	Number int    `json:"number"`
	Tries  int    `json:"tries,omitempty"`
	Done   bool   `json:"done,omitempty"`
}

// closings holds each landing's, under its request's key.
const closings store.Memo[[]closing] = "desk-closed"

func (f *filing) children(ctx context.Context) (lines []string, err error) {
	briefed := sync.OnceValues(func() ([]string, error) { return f.briefWords(ctx) })
	for i, child := range f.request.Handoff.Children {
		var fates []report.Fate
		switch {
		case f.listOnly != "":
		case i >= maxChildren:
			fates = []report.Fate{f.overCap()}
		default:
			if fates, err = f.child(ctx, child, briefed); err != nil {
				return nil, err
			}
		}
		lines = append(lines, report.ChildFollowUp(child, fates...))
	}
	return lines, nil
}

func (f *filing) child(ctx context.Context, child protocol.Child, briefed func() ([]string, error)) ([]report.Fate, error) {
	epic, done := f.request.Epic, child.Outcome == "done"
	unfinished := func(other protocol.Child) bool { return other.Outcome != "done" }
	switch {
	case done && f.request.State == life.Reverted:
		return []report.Fate{report.FateReverted}, nil
	case done && epic.Is(child.ID) && slices.ContainsFunc(f.request.Handoff.Children, unfinished):
		return []report.Fate{report.FateUnended}, nil
	case !epic.Is(child.ID) && !under(epic, child.ID):
		if words, err := briefed(); err != nil || !slices.Contains(words, child.ID.Key()) {
			return []report.Fate{report.FateForeign}, err
		}
	}
	issues, err := f.issuesOf(ctx, child.ID)
	if err != nil {
		return nil, err
	}
	if done {
		return f.closeChild(ctx, child, issues)
	}
	var fates []report.Fate
	var notices []store.Notice
	for _, issue := range issues {
		if issue.Open {
			key := life.Key("child", epic.Key(), strconv.Itoa(issue.Number), child.Outcome, child.To.Key(), gist(child.Note))
			notices = append(notices, store.Notice{Key: key, Number: issue.Number, Body: f.landing.ChildNote(child)})
			fates = append(fates, report.FateLeftOpen.Of(issue.Number))
		}
	}
	return fates, f.save(ctx, notices...)
}

// issuesOf lists a child's open issues. For a recovered landing it lists those that it may have
// closed as well, and none that was opened after it.
func (f *filing) issuesOf(ctx context.Context, id protocol.EpicID) ([]forge.Issue, error) {
	issues, err := f.issues(ctx, forge.IssueFilter{OpenOnly: true})
	if err == nil && f.request.Recovered {
		var recent []forge.Issue
		recent, err = f.issues(ctx, forge.IssueFilter{Since: f.Now().Add(-stale).Truncate(stale)})
		issues = slices.Concat(issues, recent)
	}
	var found []forge.Issue
	for _, issue := range issues {
		if titleID(issue.Title) != id.Key() || f.request.Recovered && issue.Body.Created.After(f.request.Decided.Add(overlap)) {
			continue
		}
		if n, own := nameOf(issue); !own || n.Kind == kindTask { // a filed task may be renamed into a child
			found = append(found, issue)
		}
	}
	slices.SortFunc(found, func(a, b forge.Issue) int { return cmp.Compare(a.Number, b.Number) })
	return slices.CompactFunc(found, func(a, b forge.Issue) bool { return a.Number == b.Number }), err
}

func (f *filing) closingKey(number int) string {
	return closingPrefix + life.Key(string(f.request.Merge), strconv.Itoa(number))
}

func (f *filing) closeChild(ctx context.Context, child protocol.Child, issues []forge.Issue) ([]report.Fate, error) {
	memo := closings.Of(f.request.Key)
	planned, err := memo.Load(ctx, f.Store.Reader, f.Repo)
	if err != nil {
		return nil, err
	}
	var fates []report.Fate
	for _, issue := range issues {
		if slices.ContainsFunc(planned, func(c closing) bool { return c.Number == issue.Number }) {
			continue
		}
		keys, err := f.closingKeys(ctx, issue.Number)
		closedBefore := slices.Contains(keys, f.closingKey(issue.Number))
		// The database may have been lost between the closing and its comment.
		uncited := len(keys) == 0 && issue.Body.Updated.After(f.request.Decided.Add(-overlap))
		switch {
		case err != nil:
			return nil, err
		case issue.Open && closedBefore:
			fates = append(fates, report.FateReopened.Of(issue.Number))
		case issue.Open || closedBefore || uncited:
			planned = append(planned, closing{Child: child.ID.Key(), Number: issue.Number, Done: closedBefore})
			if err := memo.Save(ctx, f.Store, f.Repo, planned); err != nil {
				return nil, err
			}
		}
	}
	for i := range planned {
		if planned[i].Child != child.ID.Key() {
			continue
		}
		if err := f.closeIssue(ctx, child, planned, &planned[i]); err != nil {
			return nil, err
		}
		fate := report.FateStuck
		if planned[i].Done {
			fate = report.FateClosed
		}
		fates = append(fates, fate.Of(planned[i].Number))
	}
	if len(fates) == 0 {
		fates = append(fates, report.FateNoIssue)
	}
	return fates, nil
}

// closeIssue closes first and comments afterwards, so an open issue with the comment was reopened.
func (f *filing) closeIssue(ctx context.Context, child protocol.Child, planned []closing, c *closing) error {
	if c.Done || c.Tries >= closeTries {
		return nil
	}
	f.writes += 2
	refusal := f.API.Close(ctx, c.Number)
	switch {
	case forge.IsRateLimit(refusal):
		return refusal
	case errors.Is(refusal, forge.ErrNotFound):
		c.Tries, refusal = closeTries, nil
	case refusal != nil:
		c.Tries++
	default:
		c.Done = true
	}
	return errors.Join(refusal, f.Store.Write(ctx, func(tx *store.Tx) error {
		if err := closings.Of(f.request.Key).Put(ctx, tx, f.Repo, planned); err != nil || !c.Done {
			return err
		}
		return tx.Notify(ctx, f.Repo, store.Notice{Key: f.closingKey(c.Number), Number: c.Number, Body: f.landing.ChildNote(child)})
	}))
}

// closingKeys lists the keys of the comments with which landings closed an issue.
func (p *pass) closingKeys(ctx context.Context, number int) (keys []string, err error) {
	self, err := p.Forge.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := p.comments(ctx, number)
	for _, comment := range comments {
		if key := ownKey(comment, self); strings.HasPrefix(key, closingPrefix) {
			keys = append(keys, key)
		}
	}
	return keys, err
}

// comments takes an issue that was deleted for one without comments.
func (p *pass) comments(ctx context.Context, number int) ([]forge.Text, error) {
	comments, err := p.API.Comments(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil
	}
	return comments, err
}

// briefWords lists the words, in lower case, of the brief that the READY was written under.
func (f *filing) briefWords(ctx context.Context) ([]string, error) {
	lines, err := f.Store.Lines(ctx, f.Repo, f.request.Epic)
	for _, line := range slices.Backward(lines) {
		if line.Verb == protocol.Brief && !line.Said.At.After(f.request.Said.At) {
			text, err := f.textOf(ctx, line)
			return word().FindAllString(strings.ToLower(text), -1), err
		}
	}
	return nil, err
}

// textOf reads the text that holds a line. A comment that was edited since counts for nothing.
func (p *pass) textOf(ctx context.Context, line life.Line) (string, error) {
	if line.Said.Text != 0 {
		comments, err := p.comments(ctx, line.Number)
		for _, comment := range comments {
			if comment.ID == line.Said.Text && !comment.Updated.After(line.Said.At) {
				return comment.Body, nil
			}
		}
		return "", err
	}
	issues, err := p.issues(ctx, forge.IssueFilter{Since: line.Said.At})
	for _, issue := range issues {
		if issue.Number == line.Number {
			return issue.Body.Body, nil
		}
	}
	return "", err // a pull request's body is its worker's to edit
}
