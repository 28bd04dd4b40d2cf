package forgetest

import (
	"path"
	"strings"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

func (s *scene) freshWriter(name string) forge.Account {
	s.Helper()
	login := s.host.FreshUser(s, name)
	s.hosted.AddWriter(s, login)
	return forge.Account{Login: login, ID: s.id(login)}
}

func (s *scene) wantNoAccount(what, login string) {
	s.Helper()
	_, err := s.forge.Account(s.ctx, login)
	wantError(s, what, err, forge.ErrNotFound)
}

func authorOf(text forge.Text) forge.Account {
	return forge.Account{Login: text.Author, ID: text.AuthorID}
}

func renamedUser(s *scene) {
	equal(s, "a login in capitals", must(s.forge.Account(s.ctx, "ALICE"))(s), forge.Account{Login: Alice, ID: s.id(Alice)})
	equal(s, "landbot's own", must(s.forge.Account(s.ctx, s.self))(s), forge.Account{Login: s.self, ID: s.id(s.self)})
	for _, login := range []string{"nobody-at-all", "ghost", "search", "", "alice/repos"} {
		s.wantNoAccount("the account "+login, login)
	}

	s.push("work")
	pull, first := s.open("work", ""), s.freshWriter("lead")
	s.hosted.Comment(s, first.Login, pull, "mine")
	s.hosted.Review(s, first.Login, pull, forge.Approved, "fine")
	equal(s, "a writer's review", must(s.repo.Reviews(s.ctx, pull))(s)[0].Writer, true)
	renamed := forge.Account{Login: first.Login + "-renamed", ID: first.ID}
	s.host.RenameUser(s, first.Login, renamed.Login)
	equal(s, "the new login", must(s.forge.Account(s.ctx, renamed.Login))(s), renamed)
	redirected, err := s.forge.Account(s.ctx, first.Login)
	if redirected != renamed {
		wantError(s, "a former login that is not redirected", err, forge.ErrNotFound)
	}

	s.host.Register(s, first.Login)
	second := must(s.forge.Account(s.ctx, first.Login))(s)
	if second.Login != first.Login || second.ID == first.ID || second.ID <= 0 {
		s.Errorf("%+v took the login of %+v", second, first)
	}
	s.hosted.Comment(s, second.Login, pull, "mine now")
	s.hosted.Review(s, second.Login, pull, forge.Approved, "fine")
	equal(s, "authors", each(must(s.repo.Comments(s.ctx, pull))(s), authorOf), []forge.Account{renamed, second})
	reviews := must(s.repo.Reviews(s.ctx, pull))(s)
	equal(s, "reviewers", each(reviews, func(r forge.Review) forge.Account { return authorOf(r.Text) }), []forge.Account{renamed, second})
	equal(s, "the right to write stays with the account", each(reviews, func(r forge.Review) bool { return r.Writer }), []bool{true, false})
}

func deletedUser(s *scene) {
	s.push("work", "own")
	user := s.freshWriter("leaver").Login
	s.host.Team(s, "leavers", user)
	pull, issue := s.open("work", ""), s.hosted.OpenIssue(s, user, "Brief", "scope")
	own, _ := s.hosted.OpenPull(s, user, PullOptions{Branch: "own", Body: "mine"})
	s.hosted.Comment(s, user, pull, "remark")
	s.hosted.AddLabel(s, user, pull, "urgent")
	s.hosted.Review(s, user, pull, forge.Approved, "fine")
	s.host.DeleteUser(s, user)
	s.wantNoAccount("a deleted account", user)
	s.host.Register(s, user)
	s.hosted.AddWriter(s, user)

	recent, _, err := s.repo.CommentsSince(s.ctx, s.hosted.Pull(s, pull).Body.Created)
	testkit.Must(s, err)
	review, orphan := must(s.repo.Reviews(s.ctx, pull))(s)[0], must(s.repo.Pull(s.ctx, own))(s)
	thread := must(s.repo.Comments(s.ctx, pull))(s)
	for what, id := range map[string]int64{
		"comment": thread[0].AuthorID, "comment's editor": thread[0].EditorID, "polled comment": recent[0].AuthorID,
		"review": review.Text.AuthorID, "pull request": orphan.AuthorID, "pull request's body": orphan.Body.AuthorID,
		"issue": must(s.repo.Issue(s.ctx, issue))(s).Body.AuthorID, "label": must(s.repo.Labeler(s.ctx, pull, "urgent"))(s).ID,
	} {
		equal(s, "the id on a deleted account's "+what, id, forge.Ghost)
	}
	equal(s, "a ghost's review is a writer's", review.Writer, false)
	equal(s, "open pull requests", pullNumbers(must(s.repo.OpenPulls(s.ctx))(s)), []int{pull, own})

	in := s.listen()
	// Gitea sends no webhook at all when a ghost's comment is edited or deleted.
	s.hosted.EditBody(s, Bob, own, "changed")
	in.await("an edit of a ghost's body", forge.Event{Kind: forge.EventPull, Sender: Bob, Number: own, Text: &forge.Text{
		Kind: forge.TextBody, ID: int64(own), Number: own, OnPull: true, Body: "changed",
		Author: thread[0].Author, AuthorID: forge.Ghost, Editor: Bob, EditorID: s.id(Bob),
	}})
}

func oneIssue(s *scene) {
	s.push("work")
	pull, issue := s.open("work", ""), s.hosted.OpenIssue(s, Carol, "Brief", "scope")
	got := must(s.repo.Issue(s.ctx, issue))(s)
	equal(s, "an issue", []forge.Issue{got}, must(s.repo.Issues(s.ctx, forge.IssueFilter{}))(s))
	equal(s, "its author", authorOf(got.Body), forge.Account{Login: Carol, ID: s.id(Carol)})
	s.hosted.Rename(s, path.Base(s.hosted.Name())+"-renamed")
	equal(s, "an issue under a former name", must(s.repo.Issue(s.ctx, issue))(s).Title, "Brief")
	equal(s, "a former name", must(s.repo.Repository(s.ctx))(s), forge.Repository{ID: s.hosted.ID(s), Name: s.hosted.Name()})
	s.hosted.DeleteIssue(s, issue)
	for what, number := range map[string]int{"a deleted issue": issue, "a pull request": pull, "a missing issue": 99} {
		_, err := s.repo.Issue(s.ctx, number)
		wantError(s, what, err, forge.ErrNotFound)
	}
	equal(s, "issues left", len(must(s.repo.Issues(s.ctx, forge.IssueFilter{}))(s)), 0)
}

func recreatedRepository(s *scene) {
	s.push("work")
	s.open("work", "")
	writer, in := s.freshWriter("writer").Login, s.listen()
	before := must(s.repo.Repository(s.ctx))(s)
	equal(s, "the repository", before, forge.Repository{ID: s.hosted.ID(s), Name: s.hosted.Name()})
	s.hosted.Recreate(s)
	after := must(s.repo.Repository(s.ctx))(s)
	if after.Name != before.Name || after.ID == before.ID || after.ID != s.hosted.ID(s) {
		s.Errorf("%+v took the name of %+v", after, before)
	}
	equal(s, "refs", s.git.Run("ls-remote", s.remote()), "")
	s.git.Run("push", "-q", s.hosted.CloneURL(writer), "main", "work")
	in.await("a push", forge.Event{Kind: forge.EventPush, Sender: writer, Ref: "refs/heads/main"})
	equal(s, "the first number", s.open("work", ""), 1)
	equal(s, "a pull request's repository", must(s.repo.Pull(s.ctx, 1))(s).RepoID, after.ID)

	s.hosted.DropWebhooks(s, true)
	s.hosted.Comment(s, Alice, 1, "lost")
	s.hosted.DropWebhooks(s, false)
	s.hosted.AddLabel(s, Carol, 1, "urgent")
	in.await("a label", forge.Event{Kind: forge.EventPull, Sender: Carol, Number: 1})
	for _, event := range in.events {
		if event.Kind == forge.EventComment {
			s.Errorf("a dropped webhook came: %+v", event)
		}
	}
}

func hiddenRepository(s *scene) {
	s.push("work")
	pull, remote := s.open("work", ""), s.remote()
	s.hosted.Hide(s, true)
	_, err := s.repo.Repository(s.ctx)
	wantError(s, "a hidden repository", err, forge.ErrNotFound)
	_, err = s.repo.Pull(s.ctx, pull)
	wantError(s, "its pull request", err, forge.ErrNotFound)
	out, err := s.git.Try("ls-remote", remote)
	if err == nil || !strings.Contains(out+err.Error(), "not found") {
		s.Errorf("git still answers: %s, %v", out, err)
	}
	s.hosted.Comment(s, Alice, pull, "meanwhile")
	s.hosted.Hide(s, false)
	equal(s, "comments once it is back", len(must(s.repo.Comments(s.ctx, pull))(s)), 1)
	s.git.Run("push", "-q", s.remote(), "work:main")
}
