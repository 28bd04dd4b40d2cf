package github_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

const candidate = "landbot/main/0123456789ab"

// faultsOn lists what is not OK about one branch.
func (s *scene) faultsOn(t *testing.T, branch forge.PlannedBranch) []forge.Diagnosis {
	found := s.forge.Diagnose(t.Context(), s.hosted.Name(), forge.Plan{Branches: []forge.PlannedBranch{branch}})
	return slices.DeleteFunc(found, func(d forge.Diagnosis) bool { return d.OK || d.Check == "webhook" })
}

// refuses has the App push a commit of landbot's making, and reports whether GitHub declined it.
func (s *scene) refuses(t *testing.T, branch, message string, parents ...object.ID) bool {
	work, file := testkit.NewGit(t), filepath.Join(t.TempDir(), "commit")
	work.Run("fetch", "-q", s.hosted.GitDir(), "work")
	commit := object.Commit{Tree: work.ID("FETCH_HEAD^{tree}"), Parents: parents, Message: message}
	testkit.Must(t, os.WriteFile(file, commit.Encode(), 0o600))
	said, err := work.Try("push", s.gitURL(t), work.Run("hash-object", "-w", "-t", "commit", file)+":refs/heads/"+branch)
	if err != nil && !strings.Contains(said, "[remote rejected]") {
		t.Fatal(said)
	}
	return err != nil
}

func TestDoctorFailsWheneverAPushWouldBeRefused(t *testing.T) {
	type spoil func(*testing.T, *scene)
	classic := func(p githubtest.Classic) spoil {
		return func(_ *testing.T, s *scene) { s.hosted.SetClassic("main", p) }
	}
	ruleset := func(branch, bypass, rule string) spoil {
		return func(t *testing.T, s *scene) {
			s.hosted.SetRules(t, "theirs", branch, "["+rule+"]")
			s.hosted.SetBypass(t, "theirs", bypass)
		}
	}
	plain := func(kind string) string { return fmt.Sprintf(`{"type": %q}`, kind) }
	pattern := func(kind, operator, text string, negate bool) string {
		return fmt.Sprintf(`{"type": %q, "parameters": {"operator": %q, "pattern": %q, "negate": %t}}`, kind, operator, text, negate)
	}
	checks := func(sparesNew bool) string {
		return fmt.Sprintf(`{"type": "required_status_checks", "parameters": {"do_not_enforce_on_create": %t,
			"strict_required_status_checks_policy": false, "required_status_checks": [{"context": "test"}]}}`, sparesNew)
	}
	const all = "**"
	// landing and candidate are words of doctor's fault, for a push that is refused.
	for name, c := range map[string]struct {
		spoil              spoil
		landing, candidate string
	}{
		"landbot's own rulesets":       {func(*testing.T, *scene) {}, "", ""},
		"classic: pull requests":       {classic(githubtest.Classic{PullRequest: true}), "Allow specified actors to bypass", ""},
		"classic: the App skips those": {classic(githubtest.Classic{PullRequest: true, AppSkipsPulls: true}), "", ""},
		"classic: checks": {
			classic(githubtest.Classic{PullRequest: true, AppSkipsPulls: true, Checks: []forge.RequiredCheck{{Name: "test"}}}), "to a ruleset", "",
		},
		"classic: restricted":          {classic(githubtest.Classic{Restricted: true}), "Restrict who can push", ""},
		"classic: the App may push":    {classic(githubtest.Classic{Restricted: true, AppMayPush: true}), "", ""},
		"classic: locked":              {classic(githubtest.Classic{Locked: true}), "Lock branch", ""},
		"classic: linear":              {classic(githubtest.Classic{Linear: true}), "required_linear_history", ""},
		"classic: signed":              {classic(githubtest.Classic{Signed: true}), "required_signatures", ""},
		"no bypass":                    {ruleset("main", "", plain("update")), `"theirs"`, ""},
		"a bypass for pull requests":   {ruleset("main", "pull_request", plain("pull_request")), "Always allow", ""},
		"an exemption":                 {ruleset(all, "exempt", checks(false)), "", ""},
		"a merge queue":                {ruleset("main", "", plain("merge_queue")), "merge_queue", ""},
		"linear history":               {ruleset("main", "", plain("required_linear_history")), "required_linear_history", ""},
		"checks everywhere":            {ruleset(all, "", checks(false)), "required_status_checks", "required_status_checks"},
		"checks, but not on creation":  {ruleset(all, "", checks(true)), "required_status_checks", ""},
		"signatures everywhere":        {ruleset(all, "", plain("required_signatures")), "required_signatures", "refs/heads/landbot/**/*"},
		"no new branches":              {ruleset(all, "", plain("creation")), "", "creation"},
		"no force pushes":              {ruleset(all, "", plain("non_fast_forward")), "", ""},
		"names that leave landbot out": {ruleset(all, "", pattern("branch_name_pattern", "regex", "^(feat|fix)/", false)), "", candidate},
		"names that let it in":         {ruleset(all, "", pattern("branch_name_pattern", "starts_with", "tmp/", true)), "", ""},
		"conventional messages":        {ruleset(all, "", pattern("commit_message_pattern", "regex", "^(feat|fix): ", false)), "^(feat|fix): ", "^(feat|fix): "},
		"no merges by name":            {ruleset(all, "", pattern("commit_message_pattern", "starts_with", "Merge ", true)), "commit_message_pattern", ""},
		"no fixups":                    {ruleset(all, "", pattern("commit_message_pattern", "contains", "fixup!", true)), "", ""},
		"the firm's authors":           {ruleset(all, "", pattern("commit_author_email_pattern", "ends_with", "@acme.com", false)), "landbot@", "landbot@"},
		"no such committer":            {ruleset("main", "", pattern("committer_email_pattern", "regex", `^landbot@noreply\.invalid$`, true)), "landbot@", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			s.fence(t, 0, "main")
			c.spoil(t, s)
			said := map[string]string{}
			for _, d := range s.faultsOn(t, forge.PlannedBranch{Name: "main", Gated: true, Candidate: candidate}) {
				if d.Unknown || d.Warning {
					t.Errorf("doctor is unsure: %+v", d)
				}
				said[d.Check] += d.Detail + " " + d.Fix
			}
			main := testkit.GitAt(t, s.hosted.GitDir()).ID("main")
			agree := func(check, words string, refused bool) {
				if refused != (words != "") || refused != (said[check] != "") || !strings.Contains(said[check], words) {
					t.Errorf("%s: refused is %t, and doctor should say %q: %q", check, refused, words, said[check])
				}
			}
			agree("candidates for main", c.candidate, s.refuses(t, candidate, "landbot candidate: not a landing\n", main))
			agree("push to main", c.landing, s.refuses(t, "main", "Merge wc-3 (#1)\n", main, s.head))
		})
	}
}

func TestDoctorSaysWhatItCannotBeSureOf(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.fence(t, 0, "main")
	plan := forge.PlannedBranch{Name: "main", Gated: true, Candidate: candidate}
	for kind, want := range map[string][2]bool{"deletion": {false, true}, "pull_request": {true, false}} {
		s.hosted.SetRules(t, "theirs", "landbot/**", fmt.Sprintf(`[{"type": %q}]`, kind))
		s.hosted.SetBypass(t, "theirs", "")
		if found := s.faultsOn(t, plan); len(found) != 1 || [2]bool{found[0].Unknown, found[0].Warning} != want {
			t.Errorf("%s: %+v", kind, found)
		}
	}

	s.connect(t, roundTrip(func(request *http.Request) (*http.Response, error) {
		reply, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		reply.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(string(body), "current_user_can_bypass", "absent")))
		return reply, err
	}))
	if found := s.faultsOn(t, forge.PlannedBranch{Name: "main"}); len(found) != 1 || !found[0].Unknown {
		t.Errorf("on a server that does not say who may bypass: %+v", found)
	}
}
