package forgetest

import (
	"fmt"
	"slices"
	"time"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

func undated(text forge.Text) forge.Text {
	text.Created, text.Updated = time.Time{}, time.Time{}
	return text
}

func textIDs(texts []forge.Text) []int64 {
	return each(texts, func(t forge.Text) int64 { return t.ID })
}

func comments(s *scene) {
	s.push("work")
	pull, issue := s.open("work", ""), s.hosted.OpenIssue(s, Carol, "Brief", "")
	const body = "EPIC wc-3 READY\r\n<b>é</b> & \"more\""
	first := s.hosted.Comment(s, Alice, pull, body)
	own := must(s.repo.Comment(s.ctx, pull, "queued"))(s)
	var onIssue []int64
	for i := range manyItems {
		onIssue = append(onIssue, s.hosted.Comment(s, Stranger, issue, fmt.Sprint("remark ", i)))
	}
	equal(s, "a long thread", textIDs(must(s.repo.Comments(s.ctx, issue))(s)), onIssue)
	all, _, err := s.repo.CommentsSince(s.ctx, time.Time{})
	testkit.Must(s, err)
	equal(s, "all comments", textIDs(all), slices.Concat([]int64{first, own}, onIssue))
	want := forge.Text{Kind: forge.TextComment, ID: first, Number: pull, OnPull: true, Author: Alice, Editor: Alice,
		AuthorID: s.id(Alice), EditorID: s.id(Alice), Body: body, URL: s.hosted.Comments(s, pull)[0].URL}
	equal(s, "a comment in the repository's list", undated(all[0]), want)
	equal(s, "a comment in its thread", undated(must(s.repo.Comments(s.ctx, pull))(s)[0]), want)
	equal(s, "landbot's login", all[1].Author, s.self)
	if last := all[len(all)-1]; last.OnPull || last.Number != issue {
		s.Errorf("a comment on an issue: %+v", last)
	}

	since := NextSecond().In(time.FixedZone("east", 9*3600))
	s.hosted.EditComment(s, Bob, first, "changed")
	testkit.Must(s, s.repo.EditComment(s.ctx, own, "landed"))
	s.hosted.DeleteComment(s, Bob, onIssue[0])
	changed, now, err := s.repo.CommentsSince(s.ctx, since)
	testkit.Must(s, err)
	if !slices.Equal(textIDs(changed), []int64{first, own}) {
		s.Fatalf("edited comments: %+v", changed)
	}
	if edit := changed[0]; edit.Body != "changed" || edit.Author != Alice || edit.Editor == Alice || edit.EditorID != 0 || !edit.Updated.After(edit.Created) {
		s.Errorf("another's edit must not pass for the author's: %+v", edit)
	}
	equal(s, "landbot's edit", s.hosted.Comments(s, pull)[1].Body, "landed")
	if now.After(time.Now()) || now.Before(since.Add(-time.Minute)) {
		s.Errorf("the forge's clock read %v just after %v", now, since)
	}
	next := s.hosted.Comment(s, Alice, pull, "in the same breath")
	changed, _, err = s.repo.CommentsSince(s.ctx, now)
	if err != nil || !slices.Contains(textIDs(changed), next) {
		s.Errorf("a poll from the last one's time missed a comment: %v", err)
	}
}

func issues(s *scene) {
	s.push("work")
	s.open("work", "")
	list := func(filter forge.IssueFilter) []int {
		return slices.Sorted(slices.Values(each(must(s.repo.Issues(s.ctx, filter))(s), func(i forge.Issue) int { return i.Number })))
	}
	card := must(s.repo.CreateIssue(s.ctx, "Decide", "Which one?", []string{"decision", "needs owner"}))(s)
	second := must(s.repo.CreateIssue(s.ctx, "Act", "Do it.", []string{"decision"}))(s)
	seen := s.hosted.Issues(s)[0]
	equal(s, "labels", slices.Sorted(slices.Values(seen.Labels)), []string{"decision", "needs owner"})
	equal(s, "a new issue",
		fmt.Sprintln(card.Number, card.URL, card.Title, card.Body.Body, card.Body.Author, card.Open, len(card.Labels)),
		fmt.Sprintln(seen.Number, seen.URL, "Decide", "Which one?", s.self, true, 2))

	all := []int{card.Number, second.Number}
	for i := range manyItems {
		all = append(all, s.hosted.OpenIssue(s, Carol, fmt.Sprint("Brief ", i), "scope"))
	}
	equal(s, "all issues", list(forge.IssueFilter{}), all)
	equal(s, "landbot's issues", list(forge.IssueFilter{Author: s.self}), all[:2])

	since := NextSecond()
	equal(s, "who added a missing label", must(s.repo.Labeler(s.ctx, card.Number, "answered"))(s), forge.Account{})
	s.hosted.AddLabel(s, Dave, card.Number, "answered")
	for range 2 {
		testkit.Must(s, s.repo.AddLabel(s.ctx, card.Number, "done"))
		testkit.Must(s, s.repo.Close(s.ctx, card.Number))
	}
	s.hosted.EditBody(s, Bob, all[2], "wider scope")
	equal(s, "who answered", must(s.repo.Labeler(s.ctx, card.Number, "answered"))(s).Login, Dave)
	equal(s, "who finished", must(s.repo.Labeler(s.ctx, card.Number, "done"))(s).Login, s.self)
	equal(s, "labels at the end", slices.Sorted(slices.Values(s.hosted.Issues(s)[0].Labels)), []string{"answered", "decision", "done", "needs owner"})
	equal(s, "changed issues", list(forge.IssueFilter{Since: since}), []int{card.Number, all[2]})
	equal(s, "landbot's open issues", list(forge.IssueFilter{Author: s.self, OpenOnly: true}), []int{second.Number})
	for _, issue := range must(s.repo.Issues(s.ctx, forge.IssueFilter{Since: since, OpenOnly: true}))(s) {
		if text := issue.Body; text.Kind != forge.TextBody || text.ID != int64(all[2]) || text.OnPull || text.Body != "wider scope" || text.Editor == Carol {
			s.Errorf("a body that another edited: %+v", text)
		}
	}
}
