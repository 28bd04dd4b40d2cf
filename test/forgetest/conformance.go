package forgetest

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// manyItems is more than any forge puts on a page.
const manyItems = 103

// Conformance checks an implementation of forge.Forge against a running forge whose clock is
// this machine's. Its parts run in parallel, each in a repository of its own.
func Conformance(t *testing.T, host Host, newForge func(config.Forge) (forge.Forge, error)) {
	for name, story := range map[string]func(*scene){
		"Account": account, "Empty": empty, "Pulls": pulls, "Forks": forks, "Merging": merging, "Stack": stack,
		"Comments": comments, "Issues": issues, "Reviews": reviews, "Checks": checks, "Webhooks": webhooks,
		"RenamedUser": renamedUser, "DeletedUser": deletedUser, "OneIssue": oneIssue,
		"RecreatedRepository": recreatedRepository, "HiddenRepository": hiddenRepository,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, err := newForge(host.Config())
			testkit.Must(t, err)
			hosted := host.NewRepo(t, RepoOptions{})
			s := &scene{T: t, ctx: t.Context(), host: host, hosted: hosted, forge: client, repo: client.Repo(hosted.Name())}
			s.self = must(client.Self(s.ctx))(t)
			story(s)
		})
	}
}

type scene struct {
	*testing.T
	ctx    context.Context
	host   Host
	hosted HostedRepo
	forge  forge.Forge
	repo   forge.Repo
	self   string
	git    *testkit.Git
}

// push gives the repository a main and, on top of it, one commit on each branch.
func (s *scene) push(branches ...string) map[string]object.ID {
	s.Helper()
	s.git = testkit.NewGit(s)
	heads := map[string]object.ID{"main": s.git.Commit("start", testkit.Files{"README": "hello\n"})}
	for _, branch := range branches {
		s.git.Run("checkout", "-q", "-b", branch, "main")
		heads[branch] = s.git.Commit(branch, testkit.Files{branch + ".txt": branch})
	}
	s.git.Run(append([]string{"push", "-q", s.hosted.CloneURL(Alice), "main"}, branches...)...)
	return heads
}

func (s *scene) open(branch, body string) int {
	s.Helper()
	number, _ := s.hosted.OpenPull(s, Alice, PullOptions{Branch: branch, Title: branch, Body: body})
	return number
}

func (s *scene) id(login string) int64 {
	s.Helper()
	return s.host.AccountID(s, login)
}

// must(f())(t) is f's result, if it has no error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		testkit.Must(tb, err)
		return value
	}
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantError(tb testing.TB, what string, got, want error) {
	tb.Helper()
	if !errors.Is(got, want) {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func each[T, U any](items []T, pick func(T) U) []U {
	var picked []U
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}

func account(s *scene) {
	find := func(name string) int64 {
		all := must(s.forge.Repositories(s.ctx))(s)
		at := slices.IndexFunc(all, func(r forge.Repository) bool { return r.Name == name })
		if at < 0 || all[at].ID == 0 {
			s.Fatalf("%s is not among %v", name, all)
		}
		return all[at].ID
	}
	id := find(s.hosted.Name())
	s.hosted.Rename(s, strings.TrimPrefix(s.hosted.Name(), Org+"/")+"-renamed")
	equal(s, "id after a rename", find(s.hosted.Name()), id)

	team := s.host.Team(s, "agents", Alice)
	for login, want := range map[string]bool{Alice: true, "ALICE": true, Bob: false, Stranger: false, "nobody-at-all": false} {
		equal(s, login+" in the team", must(s.forge.InTeam(s.ctx, team, login))(s), want)
	}
	if _, err := s.forge.InTeam(s.ctx, Org+"/no-such-team", Alice); err == nil {
		s.Error("a team that does not exist gave an answer")
	}
	if few, many := s.forge.IdlePoll(1), s.forge.IdlePoll(1000); few < 0 || many < few {
		s.Errorf("idle polls of %v for one repository and %v for a thousand", few, many)
	}
}

func empty(s *scene) {
	head := s.push()["main"]
	Eventually(s, "the first push to show", func() bool {
		_, err := s.repo.Protection(s.ctx, "main")
		return err == nil
	})
	comments, now, err := s.repo.CommentsSince(s.ctx, time.Time{})
	testkit.Must(s, err)
	protection := must(s.repo.Protection(s.ctx, "main"))(s)
	equal(s, "sizes of empty lists", []int{
		len(must(s.repo.OpenPulls(s.ctx))(s)), len(must(s.repo.PullsSince(s.ctx, time.Time{}))(s)), len(comments),
		len(must(s.repo.Issues(s.ctx, forge.IssueFilter{}))(s)), len(must(s.repo.Checks(s.ctx, head))(s)),
		len(protection.Checks), protection.Approvals,
	}, make([]int, 7))
	if now.IsZero() {
		s.Error("an empty list of comments came without the forge's time")
	}

	_, err = s.repo.Pull(s.ctx, 99)
	wantError(s, "a missing pull request", err, forge.ErrNotFound)
	_, err = s.repo.Comments(s.ctx, 99)
	wantError(s, "a missing issue's comments", err, forge.ErrNotFound)
	_, err = s.repo.Comment(s.ctx, 99, "x")
	wantError(s, "commenting on a missing issue", err, forge.ErrNotFound)
	_, err = s.repo.Labeler(s.ctx, 99, "x")
	wantError(s, "a missing issue's label", err, forge.ErrNotFound)
	wantError(s, "closing a missing issue", s.repo.Close(s.ctx, 99), forge.ErrNotFound)
	wantError(s, "editing a missing comment", s.repo.EditComment(s.ctx, 1<<30, "x"), forge.ErrNotFound)
	_, err = s.forge.Repo(Org + "/no-such-repository").OpenPulls(s.ctx)
	wantError(s, "a missing repository", err, forge.ErrNotFound)
	cancelled, cancel := context.WithCancel(s.ctx)
	cancel()
	_, err = s.repo.OpenPulls(cancelled)
	wantError(s, "a cancelled call", err, context.Canceled)
}
