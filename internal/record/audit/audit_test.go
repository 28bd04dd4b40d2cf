package audit_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

type project struct {
	*testkit.Git
	t   *testing.T
	key ssh.Signer
}

func newProject(t *testing.T) *project {
	p := &project{testkit.NewGit(t), t, recordtest.NewKey(t)}
	p.Commit("before landbot", nil)
	return p
}

// land moves HEAD to a landing for the branch.
func (p *project) land(branch string) object.ID {
	onto := p.ID("HEAD")
	merge := recordtest.Land(p.t, p.Git, p.key, recordtest.Epic(branch, p.Commit("work", nil)), onto)
	p.Run("reset", "-q", "--hard", string(merge))
	return merge
}

// want audits HEAD as the branch. Each word is "ok" or a part of the problem.
func (p *project) want(branch string, since object.ID, words ...string) {
	p.t.Helper()
	trust := record.Trust{Repo: recordtest.Repo, Branch: "refs/heads/" + branch, Keys: recordtest.Public(p.key)}
	entries, err := audit.History(p.t.Context(), git.Open(p.Dir), p.ID("HEAD"), since, trust)
	testkit.Must(p.t, err)
	if !slices.EqualFunc(entries, words, func(e audit.Entry, word string) bool {
		return word == "ok" && e.Problem == "" && e.Record != nil || e.Record == nil && strings.Contains(e.Problem, word)
	}) {
		p.t.Errorf("got %+v, want %q", entries, words)
	}
}

func TestTheAuditStartsAtTheOldestRecordOrAfterSince(t *testing.T) {
	p := newProject(t)
	root := p.ID("HEAD")
	p.Commit("also before landbot", nil)
	p.want("main", "")
	p.land("main")
	direct := p.Commit("direct", nil)
	tip := p.land("main")
	p.want("main", "", "ok", "no landing record", "ok")
	p.want("main", root, "no landing record", "ok", "no landing record", "ok")
	p.want("main", direct, "ok")
	p.want("main", tip)
}

func TestRecordsByAForgottenKeyAreReportedNotSkipped(t *testing.T) {
	p := newProject(t)
	p.land("main")
	p.key = recordtest.NewKey(t)
	p.land("main")
	p.want("main", "", "not a trusted key", "ok")
}

func TestARewrittenBranchIsAnError(t *testing.T) {
	p := newProject(t)
	tip := p.land("main")
	for _, since := range []object.ID{p.ID("HEAD^2"), p.land("main"), object.ID(strings.Repeat("1", 40))} {
		if _, err := audit.History(t.Context(), git.Open(p.Dir), tip, since, record.Trust{}); !errors.Is(err, audit.ErrRewritten) {
			t.Errorf("since %s: %v", since, err)
		}
	}
}

func TestAReleaseInheritsFromMainButMainNeverFromTheRelease(t *testing.T) {
	p := newProject(t)
	first := p.land("main")
	p.land("main")
	direct := p.Commit("direct", nil)
	p.land("release/1")
	p.want("release/1", "", "ok", "ok", "no landing record", "ok")
	p.want("release/1", first, "ok", "no landing record", "ok")
	p.want("main", "", "ok", "ok", "no landing record", "release/1")
	p.want("main", direct, "release/1")
}

func TestStrayTagsAreThoseOffTheFirstParentChains(t *testing.T) {
	p := newProject(t)
	p.land("main")
	p.Run("tag", "v0", "HEAD^")
	p.Run("tag", "-am", "release", "v1")
	p.Run("tag", "-am", "release", "v2", "HEAD^2")
	p.Run("tag", "v3", "HEAD^{tree}")
	p.Run("tag", "wip", "HEAD^2")
	got, err := audit.StrayTags(t.Context(), git.Open(p.Dir), []string{"v*"}, []object.ID{p.ID("HEAD")})
	if want := []audit.Tag{{Name: "v2", Target: p.ID("HEAD^2")}, {Name: "v3", Target: p.ID("HEAD^{tree}")}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTagsFromBeforeTheFirstRecordAreNotJudged(t *testing.T) {
	p := newProject(t)
	dated := func(date string, args ...string) {
		cmd := p.Command(args...)
		cmd.Env = append(cmd.Env, "GIT_COMMITTER_DATE="+date+"T00:00:00Z")
		testkit.Must(t, cmd.Run())
	}
	tagCommit := func(name, date string, parent object.ID) {
		p.Run("checkout", "-q", "--detach", string(parent))
		dated(date, "commit", "-q", "--allow-empty", "-m", name)
		p.Run("tag", name)
	}
	root := p.ID("HEAD")
	first := p.land("main")
	tagCommit("old-hotfix", "2001-01-01", root)
	dated("2001-01-01", "tag", "-am", "release", "old-annotated")
	dated("2099-01-01", "tag", "-am", "release", "new-on-an-old-commit")
	tagCommit("new-hotfix", "2099-01-01", root)
	tagCommit("new-and-backdated", "2001-01-01", first)
	p.Run("tag", "new-on-landed-work", string(first)+"^2")

	repo := git.Open(p.Dir)
	stray, err := audit.StrayTags(t.Context(), repo, []string{"*"}, []object.ID{first})
	testkit.Must(t, err)
	got, err := audit.SinceFirst(t.Context(), repo, stray, audit.Entry{Commit: first, Time: time.Now()}, first)
	if err != nil || len(stray) != 6 || !slices.Equal(got, stray[:4]) {
		t.Errorf("of %v, got %v (%v)", stray, got, err)
	}
}
