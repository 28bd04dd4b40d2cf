package forgetest

import (
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/test/testkit"
)

// Contributing checks an implementation of forge.Contributor. tokenOf gives a user's own token.
func Contributing(t *testing.T, host Host, tokenOf func(user string) string, contribute func(name string, token config.Secret) (forge.Contributor, error)) {
	s := &scene{T: t, ctx: t.Context(), host: host, hosted: host.NewRepo(t, RepoOptions{})}
	name := s.hosted.Name()
	as := func(user, repo string) forge.Contributor {
		return must(contribute(repo, config.Secret(tokenOf(user))))(s)
	}
	s.push("claude/work")
	forkURL := s.hosted.Fork(s, Stranger)
	forkName := Stranger + strings.TrimPrefix(name, Org)
	alice, stranger := as(Alice, name), as(Stranger, name)

	equal(s, "login", must(alice.Self(s.ctx))(s), Alice)
	equal(s, "home", must(alice.Home(s.ctx))(s), forge.Home{Name: name, DefaultBranch: "main"})
	equal(s, "a fork's home", must(as(Stranger, forkName).Home(s.ctx))(s), forge.Home{Name: forkName, DefaultBranch: "main", Parent: name})
	_, err := as(Alice, Org+"/no-such-repository").Home(s.ctx)
	wantError(s, "a missing repository", err, forge.ErrNotFound)
	_, err = must(contribute(name, "no-such-token"))(s).Self(s.ctx)
	wantError(s, "an unknown token", err, forge.ErrUnauthorized)

	own, forked := forge.Head{Repo: name, Branch: "claude/work"}, forge.Head{Repo: forkName, Branch: "claude/work"}
	from := func(head forge.Head) []int {
		return each(must(alice.PullsFrom(s.ctx, head))(s), func(p forge.Pull) int { return p.Number })
	}
	equal(s, "before any is opened", from(own), nil)
	proposal := forge.Proposal{Head: own, Base: "main", Title: strings.Repeat("é", 300), Body: "why"}
	first := must(alice.OpenPull(s.ctx, proposal))(s)
	if !first.Open || first.Fork || first.Author != Alice || first.Body.Body != "why" || first.URL != s.hosted.Pull(s, first.Number).URL {
		s.Errorf("opened: %+v", first)
	}
	_, err = alice.OpenPull(s.ctx, proposal)
	wantError(s, "opening it twice", err, forge.ErrPullExists)
	_, err = alice.OpenPull(s.ctx, forge.Proposal{Head: own, Base: "missing", Title: "Work"})
	wantError(s, "a missing base", err, forge.ErrNotFound)
	s.hosted.ClosePull(s, Alice, first.Number)
	equal(s, "a closed one", from(own), []int{first.Number})
	second := must(alice.OpenPull(s.ctx, proposal))(s)

	fromFork := must(stranger.OpenPull(s.ctx, forge.Proposal{Head: forked, Base: "main", Title: "Work"}))(s)
	equal(s, "the open one of the repository's own branch", from(own), []int{second.Number})
	equal(s, "the fork's branch of the same name", from(forked), []int{fromFork.Number})
	head := s.git.Commit("more", testkit.Files{"more": "x"})
	s.git.Run("push", "-q", forkURL, "claude/work")
	Eventually(s, "the push to reach the pull request", func() bool { return must(stranger.Pull(s.ctx, fromFork.Number))(s).Head == head })
	id := must(stranger.Comment(s.ctx, fromFork.Number, "ready"))(s)
	said := s.hosted.Comments(s, fromFork.Number)
	if len(said) != 1 || said[0].ID != id || said[0].Author != Stranger || said[0].Body != "ready" {
		s.Errorf("comments: %+v", said)
	}
}
