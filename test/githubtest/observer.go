package githubtest

import (
	"testing"

	"landbot/internal/forge"
)

// observedID is the id that package forge gives an author.
func (r *Repo) observedID(author string) int64 {
	if author == ghost {
		return forge.Ghost
	}
	return r.server.userID(author)
}

func (r *Repo) observed(t text, i *item, kind forge.TextKind, id int64, url string) forge.Text {
	return forge.Text{
		Kind: kind, ID: id, Number: i.number, OnPull: i.pull != nil,
		Author: t.author, AuthorID: r.observedID(t.author), Body: t.body, URL: url, Created: t.created, Updated: t.updated,
	}
}

func (r *Repo) bodyOf(i *item) forge.Text {
	return r.observed(i.text, i, forge.TextBody, int64(i.number), r.itemURL(i))
}

// Comments lists the comments on an issue or pull request, oldest first.
func (r *Repo) Comments(tb testing.TB, number int) []forge.Text {
	tb.Helper()
	defer r.server.lock()()
	var texts []forge.Text
	for _, c := range r.commentsOn(r.mustItem(tb, number)) {
		texts = append(texts, r.observed(c.text, c.on, forge.TextComment, c.id, r.commentURL(c)))
	}
	return texts
}

// Pull reads one pull request.
func (r *Repo) Pull(tb testing.TB, number int) forge.Pull {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustPull(tb, number)
	p := i.pull
	return forge.Pull{
		RepoID: r.id, Number: number, URL: r.itemURL(i), Title: i.title, Author: i.author, AuthorID: r.observedID(i.author), Body: r.bodyOf(i),
		Open: i.closed.IsZero(), Draft: p.draft, Merged: !p.merged.IsZero(), Base: p.base, Branch: p.branch,
		Fork: p.source != r, Head: p.head, Labels: i.labels(), Updated: i.updated,
	}
}

// Issues lists the issues, open or closed, oldest first.
func (r *Repo) Issues(testing.TB) []forge.Issue {
	defer r.server.lock()()
	var issues []forge.Issue
	for _, i := range where(r.items, func(i *item) bool { return i.pull == nil && !i.deleted }) {
		issues = append(issues, forge.Issue{
			Number: i.number, URL: r.itemURL(i), Title: i.title, Body: r.bodyOf(i), Open: i.closed.IsZero(), Labels: i.labels(),
		})
	}
	return issues
}
