package giteatest

import (
	"fmt"
	"slices"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// Comments implements forgetest.Observer.
func (r *Repo) Comments(tb testing.TB, number int) []forge.Text {
	tb.Helper()
	var comments []sdk.Comment
	r.Call(tb, Admin, "GET", fmt.Sprintf("/issues/%d/comments", number), nil, &comments)
	var texts []forge.Text
	for _, c := range comments {
		texts = append(texts, forge.Text{Kind: forge.TextComment, ID: c.ID, Number: number, OnPull: c.PRURL != "",
			Author: c.Poster.UserName, AuthorID: c.Poster.ID, Body: c.Body, URL: c.HTMLURL, Created: c.Created.UTC(), Updated: c.Updated.UTC()})
	}
	return texts
}

// Pull implements forgetest.Observer.
func (r *Repo) Pull(tb testing.TB, number int) forge.Pull {
	tb.Helper()
	var p sdk.PullRequest
	r.Call(tb, Admin, "GET", fmt.Sprint("/pulls/", number), nil, &p)
	return forge.Pull{
		RepoID: p.Base.RepoID, Number: number, URL: p.HTMLURL, Title: p.Title, Author: p.Poster.UserName, AuthorID: p.Poster.ID,
		Body: forge.Text{Kind: forge.TextBody, ID: p.Index, Number: number, OnPull: true, Author: p.Poster.UserName, AuthorID: p.Poster.ID,
			Body: p.Body, URL: p.HTMLURL, Created: p.Created.UTC(), Updated: p.Updated.UTC()},
		Open: p.State == sdk.StateOpen, Draft: p.Draft, Merged: p.HasMerged, Base: p.Base.Ref, Branch: p.Head.Name,
		Fork: p.Head.RepoID != p.Base.RepoID, Head: object.ID(p.Head.Sha), Labels: labelNames(p.Labels), Updated: p.Updated.UTC(),
	}
}

// Issues implements forgetest.Observer.
func (r *Repo) Issues(tb testing.TB) []forge.Issue {
	tb.Helper()
	var issues []forge.Issue
	for _, i := range everyPage[sdk.Issue](tb, r, "/issues?type=issues&state=all") {
		issues = append(issues, forge.Issue{
			Number: int(i.Index), URL: i.HTMLURL, Title: i.Title, Open: i.State == sdk.StateOpen, Labels: labelNames(i.Labels),
			Body: forge.Text{Kind: forge.TextBody, ID: i.Index, Number: int(i.Index), Author: i.Poster.UserName, AuthorID: i.Poster.ID,
				Body: i.Body, URL: i.HTMLURL, Created: i.Created.UTC(), Updated: i.Updated.UTC()},
		})
	}
	slices.SortFunc(issues, func(a, b forge.Issue) int { return a.Number - b.Number })
	return issues
}

// Status implements forgetest.Observer.
func (r *Repo) Status(tb testing.TB, commit object.ID) forge.CheckState {
	tb.Helper()
	for _, status := range everyPage[sdk.Status](tb, r, "/statuses/"+string(commit)+"?sort=leastindex") {
		if status.Context != forge.StatusName || status.Creator.UserName != Bot {
			continue
		}
		for state, name := range statusNames {
			if name == string(status.State) {
				return state
			}
		}
		tb.Fatalf("landbot set the unknown state %q", status.State)
	}
	return ""
}

func everyPage[T any](tb testing.TB, r *Repo, query string) []T {
	tb.Helper()
	const size = 50
	var all []T
	for page := 1; ; page++ {
		var items []T
		r.Call(tb, Admin, "GET", fmt.Sprintf("%s&limit=%d&page=%d", query, size, page), nil, &items)
		all = append(all, items...)
		if len(items) < size {
			return all
		}
	}
}

func labelNames(labels []*sdk.Label) []string {
	var names []string
	for _, label := range labels {
		names = append(names, label.Name)
	}
	return names
}
