package gitea_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
)

func numbers(pulls []forge.Pull) []int {
	var all []int
	for _, pull := range pulls {
		all = append(all, pull.Number)
	}
	slices.Sort(all)
	return all
}

func TestPollingManyPulls(t *testing.T) {
	t.Parallel()
	branches := strings.Fields("a b c d e f g")
	p := newProject(t, branches...)
	for _, branch := range branches {
		p.open(branch, "EPIC x READY pending")
	}
	for _, pull := range must(p.client.OpenPulls(t.Context()))(t) {
		equal(t, "who answers for a body, even if opening ran into the next second", pull.Body.Editor, alice)
	}
	equal(t, "requests for a second look", p.cost(func() { must(p.client.OpenPulls(t.Context()))(t) }), 1)

	since := forgetest.NextSecond()
	poll := func(want ...int) {
		equal(t, "polled", numbers(must(p.client.PullsSince(t.Context(), since))(t)), want)
	}
	equal(t, "requests for a quiet poll", p.cost(func() { poll() }), 1)
	p.Comment(t, alice, 2, "hello")
	equal(t, "requests for one change", p.cost(func() { poll(2) }), 1)
	for number := 1; number <= 6; number++ {
		p.EditBody(t, bob, number, "changed")
	}
	poll(1, 2, 3, 4, 5, 6)
	equal(t, "who answers for an edited body", must(p.client.Pull(t.Context(), 6))(t).Body.Editor, "")
	p.tap.before = capPages
	poll(1, 2, 3, 4, 5, 6)

	p.tap.before = func(request *http.Request) {
		capPages(request)
		if request.URL.Query().Get("page") == "2" {
			p.ClosePull(t, alice, 7)
		}
	}
	equal(t, "open, while one closes between pages", numbers(must(p.client.OpenPulls(t.Context()))(t)), []int{1, 2, 3, 4, 5, 6})
}

func TestAGitPullInSHA256RepositoryIsMarkedMerged(t *testing.T) {
	t.Parallel()
	server := giteatest.Shared(t)
	hosted := server.NewRepo(t, forgetest.RepoOptions{SHA256: true})
	p := &project{Repo: hosted.(*giteatest.Repo), t: t, git: testkit.NewGit(t, "--object-format=sha256")}
	client := must(gitea.New(server.Config(), nil))(t).Repo(p.Name())
	p.git.Commit("start", nil)
	p.git.Run("push", "-q", p.CloneURL(alice), "main")
	p.git.Run("checkout", "-q", "-b", "topic")
	head := p.git.Commit("work", testkit.Files{"a": "a"})
	forgetest.Eventually(t, "Gitea to take the AGit push", func() bool {
		_, err := p.git.Try("push", p.CloneURL(stranger), "HEAD:refs/for/main/topic")
		return err == nil
	})
	for _, pull := range []forge.Pull{must(client.OpenPulls(t.Context()))(t)[0], must(client.Pull(t.Context(), 1))(t)} {
		if !pull.Fork || pull.Head != head || pull.Base != "main" {
			t.Errorf("an AGit pull request: %+v", pull)
		}
	}
	testkit.Must(t, client.MarkMerged(t.Context(), 1, p.land("topic")))
	equal(t, "merged", p.Pull(t, 1).Merged, true)
}

func TestWhoseReviewCounts(t *testing.T) {
	t.Parallel()
	server := giteatest.Shared(t)
	org := server.Unique("org")
	server.Call(t, admin, "POST", "/orgs", body{"username": org}, nil)
	testkit.Must(t, server.NewTeam(org, body{"name": "w", "permission": "write", "includes_all_repositories": true}, carol))
	testkit.Must(t, server.NewTeam(org, body{"name": "r", "permission": "read", "includes_all_repositories": true}, dave))
	p := newProjectIn(t, org, "work")
	for user, permission := range map[string]string{bot: "write", alice: "write", bob: "write", stranger: "read"} {
		p.Call(t, admin, "PUT", "/collaborators/"+user, body{"permission": permission}, nil)
	}
	number := p.open("work", "")
	p.tap.before = capPages
	counting := func(verdict forge.Verdict) (users []string) {
		for _, review := range must(p.client.Reviews(t.Context(), number))(t) {
			if review.Writer && review.Verdict == verdict {
				users = append(users, review.Text.Author)
			}
		}
		return users
	}
	allSay := func(verdict forge.Verdict) []string {
		for _, user := range []string{bob, carol, dave, stranger} {
			p.Review(t, user, number, verdict, "said")
		}
		return counting(verdict)
	}
	p.Call(t, alice, "POST", "/pulls/1/reviews", body{"event": "PENDING", "body": "unsent"}, nil)
	equal(t, "approvals", allSay(forge.Approved), []string{bob, carol})
	equal(t, "requests for changes", allSay(forge.ChangesRequested), []string{bob, carol})
	p.Call(t, alice, "POST", "/pulls/1/requested_reviewers", body{"reviewers": []string{bob, stranger}}, nil)
	equal(t, "after the worker asks for a new review", counting(forge.ChangesRequested), []string{bob, carol})

	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "main", "required_approvals": 1,
		"enable_approvals_whitelist": true, "approvals_whitelist_username": []string{bob}}, nil)
	equal(t, "approvals under an allow-list", allSay(forge.Approved), []string{bob})
	equal(t, "requests for changes under it, where a reader in a team looks like a writer",
		allSay(forge.ChangesRequested), []string{bob, carol, dave})

	if !slices.ContainsFunc(must(p.forge.Repositories(t.Context()))(t), func(r forge.Repository) bool { return r.Name == p.Name() }) {
		t.Error("a collaborator's repository is not listed")
	}
	wantHint := func(when string) {
		if _, err := p.forge.InTeam(t.Context(), org+"/w", carol); err == nil || !strings.Contains(err.Error(), "add landbot's account to that team") {
			t.Errorf("%s: %v", when, err)
		}
	}
	wantHint("from outside the organisation")
	testkit.Must(t, server.NewTeam(org, body{"name": "bots", "permission": "read"}, bot))
	wantHint("from another team")
}

func TestProtectionAndOddStatuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, "release/1", "off", "all")
	p.Protect(t, "release/*", 1, "ci / *", "lint")
	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "off", "status_check_contexts": []string{"ci"}}, nil)
	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "all", "enable_status_check": true}, nil)
	for branch, want := range map[string]forge.Protection{
		"release/1": {Approvals: 1, Checks: []forge.RequiredCheck{{Name: "ci / *", Glob: true, Skippable: true}, {Name: "lint", Skippable: true}}},
		"off":       {},
		"all":       {Checks: []forge.RequiredCheck{{Name: "*", Glob: true, Skippable: true}}},
	} {
		equal(t, branch, must(p.client.Protection(t.Context(), branch))(t), want)
	}

	head := p.git.ID("main")
	for _, status := range []body{
		{"context": "a", "state": "success"}, {"context": "a", "state": "bogus"},
		{"context": "b", "state": "skipped", "target_url": "/acme/x/actions/runs/1"},
	} {
		p.Call(t, bob, "POST", "/statuses/"+string(head), status, nil)
	}
	equal(t, "requests", p.cost(func() {
		equal(t, "checks", must(p.client.Checks(t.Context(), head))(t), []forge.Check{
			{Name: "a", From: bob, State: forge.Pending},
			{Name: "b", From: bob, State: forge.Skipped, URL: p.server.URL + "/acme/x/actions/runs/1"},
		})
	}), 1)
}

func TestWritesFollowARename(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	number := p.OpenIssue(t, alice, "Card", "")
	p.Rename(t, p.server.Unique("renamed"))
	must(p.client.Comment(t.Context(), number, "still here"))(t)
	testkit.Must(t, p.client.Close(t.Context(), number))
	equal(t, "comments", len(p.Comments(t, number)), 1)
	equal(t, "open", p.Issues(t)[0].Open, false)
}

func TestLabelsAreNeverDuplicated(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.tap.before = capPages
	shared := p.server.Unique("shared")
	p.server.Call(t, admin, "POST", "/orgs/acme/labels", body{"name": shared, "color": "#ffffff"}, nil)
	must(p.client.CreateIssue(t.Context(), "One", "", []string{"a", "b", "c"}))(t)
	issue := must(p.client.CreateIssue(t.Context(), strings.Repeat("é", 300), "", []string{"C", shared}))(t)
	equal(t, "the issue's labels", issue.Labels, []string{"c", shared})
	var labels []struct{ ID int64 }
	p.Call(t, admin, "GET", "/labels", nil, &labels)
	equal(t, "the repository's labels", len(labels), 3)

	p.AddLabel(t, dave, issue.Number, "a")
	p.Call(t, bob, "DELETE", fmt.Sprintf("/issues/%d/labels/%d", issue.Number, labels[0].ID), nil, nil)
	equal(t, "who added a label that another removed", must(p.client.Labeler(t.Context(), issue.Number, "a"))(t).Login, dave)
}

func TestHugeCommentsHideNoOthers(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	number := p.OpenIssue(t, alice, "Flooded", "")
	for range 4 {
		p.Comment(t, stranger, number, "HUGE")
	}
	// Gitea would take such comments, but spend minutes on their Markdown.
	p.tap.rewrite = strings.NewReplacer("HUGE", strings.Repeat("a", 9<<20))
	p.Comment(t, alice, number, "the last word")
	polled, _, err := p.client.CommentsSince(t.Context(), time.Time{})
	testkit.Must(t, err)
	for _, texts := range [][]forge.Text{polled, must(p.client.Comments(t.Context(), number))(t)} {
		if len(texts) != 5 || texts[4].Body != "the last word" || texts[4].Number != number || len(texts[0].Body) != 1<<20 {
			t.Errorf("read %d comments, or not as they were written", len(texts))
		}
	}
}
