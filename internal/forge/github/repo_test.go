package github_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func TestChecksJoinRunsAndStatusesByProducer(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.AddStatus("jenkins[bot]", s.head, "test", "failure")
	for range 100 {
		s.hosted.AddStatus(bob, s.head, "test", "pending")
	}
	s.hosted.AddStatus(bob, s.head, "test", "success")
	s.hosted.AddStatus(bob, s.head, "lint", "error")
	for _, conclusion := range []string{"neutral", "cancelled", "action_required", "timed_out"} {
		s.hosted.AddCheckRun(githubtest.CheckRun{App: "actions", Name: conclusion, Commit: s.head, Conclusion: conclusion})
	}
	s.hosted.AddCheckRun(githubtest.CheckRun{App: "actions", Name: "test", Commit: s.head, Conclusion: "success"})
	s.hosted.AddCheckRun(githubtest.CheckRun{App: "actions", Name: "test", Commit: s.head, Status: "waiting"})

	got := must(s.repo.Checks(t.Context(), s.head))(t)
	for i := range got {
		got[i].URL, got[i].Suite = "", ""
	}
	actions := githubtest.AppIDOf("actions")
	equal(t, "checks", got, []forge.Check{
		{Name: "test", From: "actions", AppID: actions, State: forge.Queued},
		{Name: "timed_out", From: "actions", AppID: actions, State: forge.TimedOut},
		{Name: "action_required", From: "actions", AppID: actions, State: forge.Queued},
		{Name: "cancelled", From: "actions", AppID: actions, State: forge.Errored},
		{Name: "neutral", From: "actions", AppID: actions, State: forge.Skipped},
		{Name: "lint", From: bob, State: forge.Errored},
		{Name: "test", From: bob, State: forge.Success},
		{Name: "test", From: "jenkins[bot]", AppID: githubtest.AppIDOf("jenkins"), State: forge.Failure},
	})
}

func TestRefusalAnnotatesFilesInOneWrite(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	annotations := slices.Repeat([]forge.Annotation{{Path: "ci/run", Title: "scope", Message: "outside"}}, 57)
	annotations[0] = forge.Annotation{Path: "long", Title: strings.Repeat("é", 300), Message: strings.Repeat("é", 40000)}
	testkit.Must(t, s.repo.SetStatus(t.Context(), s.head, forge.Status{State: forge.Failure, Title: "Refused", Annotations: annotations}))
	run, _ := s.hosted.OwnCheckRun(s.head)
	equal(t, "writes", s.hosted.Counts().Writes, 1)
	equal(t, "annotations", run.Output.Annotations[1:], annotations[1:50])
	equal(t, "summary", run.Output.Summary, "Refused\n\nFindings without an annotation: 7.")
}

func TestOverlongReplyKeepsItsFirstAndLastLine(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	const first, last = "<!-- key -->\n", "\nEPIC wc-3 REFUSED sha scope"
	must(s.repo.Comment(t.Context(), 1, first+strings.Repeat("界", 70000)+last))(t)
	body := s.hosted.Comments(t, 1)[0].Body
	if !strings.HasPrefix(body, first) || !strings.HasSuffix(body, last) || strings.ContainsRune(body, utf8.RuneError) {
		t.Errorf("the reply is now %.40q … %q", body, body[len(body)-40:])
	}
}

func TestProtectionIsTheStrictestOfAllRules(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	const branch = "release/1.0"
	s.hosted.Import(t, alice, githubtest.Commit{Branch: branch, From: "main"})
	s.hosted.ProtectClassic(branch, 3, forge.RequiredCheck{Name: "build", AppID: 15368}, forge.RequiredCheck{Name: "test", AppID: -1})
	s.hosted.Protect(t, "release/*", 1, "test", forge.StatusName)
	s.hosted.SetRules(t, "newer", branch, `[
		{"type": "code_scanning", "parameters": {"code_scanning_tools": []}},
		{"type": "required_status_checks", "parameters": {"strict_required_status_checks_policy": true,
			"required_status_checks": [{"context": "scan", "integration_id": 7}]}}]`)
	equal(t, "protection", must(s.repo.Protection(t.Context(), branch))(t), forge.Protection{
		Approvals: 3, UpToDate: true,
		Checks: []forge.RequiredCheck{{Name: "build", AppID: 15368, Skippable: true}, {Name: "test", Skippable: true}, {Name: "scan", AppID: 7, Skippable: true}},
	})
	for checks, want := range map[int]bool{0: false, 1: true} {
		s.hosted.SetClassic("main", githubtest.Classic{UpToDate: true, Checks: slices.Repeat([]forge.RequiredCheck{{Name: forge.StatusName}}, checks)})
		equal(t, "up to date, which takes a required check", must(s.repo.Protection(t.Context(), "main"))(t).UpToDate, want)
	}
}

const codeOwnerRule = `[{"type": "pull_request", "parameters": {"required_approving_review_count": 0, "require_code_owner_review": true,
	"dismiss_stale_reviews_on_push": false, "require_last_push_approval": false, "required_review_thread_resolution": false}}]`

func TestRequiredApprovalsAreNeverSilentlyMissed(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.server.Grant(acme, "administration", "")
	s.hosted.SetRules(t, "owners", "main", codeOwnerRule)
	equal(t, "approvals when code owners must review", must(s.repo.Protection(t.Context(), "main"))(t).Approvals, 1)

	s.hosted.Fail(githubtest.Fault{Path: "/rules/", Status: http.StatusForbidden, Message: "Resource not accessible by integration"})
	wantOutage(t, failure(s.repo.Protection(t.Context(), "main")), "not accessible")

	s.hosted.ProtectClassic("main", 2)
	wantOutage(t, failure(s.repo.Protection(t.Context(), "main")), "Administration (read)")
}

func TestPlanWithoutRulesetsHasNoRules(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.Fail(githubtest.Fault{Path: "/rules/", Status: http.StatusForbidden, Message: "Upgrade to GitHub Pro or make this repository public to enable this feature."})
	equal(t, "protection", must(s.repo.Protection(t.Context(), "main"))(t), forge.Protection{})
}

func TestOnlyWritersReviewsCountAndNoneHasAnEditor(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, user := range []string{bob, githubtest.Admin, forgetest.Stranger, "helper[bot]"} {
		s.hosted.Review(t, user, 1, forge.Approved, "EPIC wc-3 CANCEL")
	}
	s.hosted.Fail(githubtest.Fault{Path: "/permission", Status: http.StatusInternalServerError})
	wantOutage(t, failure(s.repo.Reviews(t.Context(), 1)), "500")
	var writers []bool
	for _, review := range must(s.repo.Reviews(t.Context(), 1))(t) {
		writers = append(writers, review.Writer)
		equal(t, "editor", review.Text.Editor, "")
	}
	equal(t, "writers", writers, []bool{true, true, false, false})
}

func TestMergeThatGitHubIsSlowToSee(t *testing.T) {
	for name, delay := range map[string]time.Duration{"late": 200 * time.Millisecond, "never": githubtest.Never} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			s.hosted.MarkMergedAfter(delay)
			testkit.Must(t, s.hosted.PressMerge(t, bob, 1))
			if delay != githubtest.Never {
				forgetest.Eventually(t, "the mark", func() bool { return s.repo.MarkMerged(t.Context(), 1, s.head) == nil })
				return
			}
			wantError(t, s.repo.MarkMerged(t.Context(), 1, s.head), forge.ErrNotMerged)
			testkit.Must(t, s.repo.Close(t.Context(), 1))
			wantError(t, s.repo.MarkMerged(t.Context(), 1, s.head), forge.ErrClosed)
		})
	}
}

func TestLabelThatAnotherJustMadeIsUsed(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	const label = "desk/needs owner?"
	s.hosted.AddLabel(t, bob, s.hosted.OpenIssue(t, bob, "Card", ""), label)
	must(s.repo.Pull(t.Context(), 1))(t) // a refusal of a token's first call is asked again
	s.hosted.Fail(githubtest.Fault{Method: http.MethodGet, Path: "/labels/", Status: http.StatusNotFound})
	testkit.Must(t, s.repo.AddLabel(t.Context(), 1, label))
	equal(t, "labels", s.hosted.Pull(t, 1).Labels, []string{label})
}
