package github_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/forge/github"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
)

// faults lists the checks that are not OK; "?" marks one that could not be told, and "!" a warning.
func (s *scene) faults(t *testing.T, webhookURL string) string {
	var found []string
	for _, d := range s.forge.Diagnose(t.Context(), s.hosted.Name(), forge.Plan{WebhookURL: webhookURL, Branches: []forge.PlannedBranch{{Name: "main"}, {Name: "release/*"}}}) {
		if d.Detail == "" || d.OK == (d.Fix != "") {
			t.Errorf("a diagnosis needs a detail, and a fix unless it is OK: %+v", d)
		}
		if d.Unknown {
			d.Check += "?"
		}
		if d.Warning {
			d.Check += "!"
		}
		if !d.OK {
			found = append(found, d.Check)
		}
	}
	return strings.Join(found, ", ")
}

func TestDoctorNamesEachFault(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*testing.T, *scene)
		want  string
	}{
		"none": {func(*testing.T, *scene) {}, ""},
		"another App's key": {func(t *testing.T, s *scene) {
			cfg := s.server.Config()
			cfg.AppID++
			s.forge = must(github.New(cfg, nil))(t)
		}, "app key"},
		"not installed":          {func(_ *testing.T, s *scene) { s.hosted.Exclude(true) }, "installation"},
		"suspended":              {func(_ *testing.T, s *scene) { s.server.Suspend(acme, true) }, "installation"},
		"may not push":           {func(_ *testing.T, s *scene) { s.server.Grant(acme, "contents", "read") }, "permissions"},
		"an optional permission": {func(_ *testing.T, s *scene) { s.server.Grant(acme, "administration", "") }, ""},
		"no webhook":             {func(_ *testing.T, s *scene) { s.server.SendWebhooks("") }, "webhook"},
		"webhook elsewhere":      {func(_ *testing.T, s *scene) { s.server.SendWebhooks(s.server.URL + "/elsewhere") }, "webhook"},
		"a branch left out":      {func(t *testing.T, s *scene) { s.fence(t, 0, "main") }, "rulesets on release/*"},
		"bans that the App bypasses": {func(t *testing.T, s *scene) {
			s.fence(t, 0, "release/*")
			s.hosted.SetRules(t, "all in one", "main", `[{"type": "update"}, {"type": "deletion"}, {"type": "non_fast_forward"}]`)
		}, "rulesets on main"},
		"hidden protection": {func(_ *testing.T, s *scene) {
			s.hosted.ProtectClassic("main", 1)
			s.server.Grant(acme, "administration", "")
		}, "protection of main"},
		"code owners": {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "owners", "main", codeOwnerRule) }, "reviewers of main"},
		"archived":    {func(_ *testing.T, s *scene) { s.hosted.Archive() }, "repository"},
		"anyone may create a branch": {func(t *testing.T, s *scene) {
			s.fence(t, 0, "other")
			for _, branch := range []string{"main", "release/*"} {
				s.hosted.SetRules(t, "updates of "+branch, branch, `[{"type": "update"}]`)
				s.hosted.SetRules(t, "bans on "+branch, branch, `[{"type": "deletion"}, {"type": "non_fast_forward"}]`)
				s.hosted.SetBypass(t, "bans on "+branch, "")
			}
		}, "rulesets on release/*"},
		"bans with a bypass of their own": {func(t *testing.T, s *scene) {
			s.hosted.SetBypass(t, "landbot: nobody rewinds or deletes these branches", "always")
		}, "rulesets on main, rulesets on release/*"},
		"a locked branch under a pattern": {func(t *testing.T, s *scene) {
			s.hosted.Import(t, alice, githubtest.Commit{Branch: "release/1", From: "main"}, githubtest.Commit{Branch: "release/2", From: "main"})
			s.hosted.SetClassic("release/2", githubtest.Classic{Locked: true})
		}, "push to release/2"},
		"a ruleset for one branch under a pattern": {func(t *testing.T, s *scene) {
			s.hosted.Import(t, alice, githubtest.Commit{Branch: "release/1", From: "main"})
			s.hosted.SetRules(t, "frozen", "release/1", `[{"type": "update"}]`)
			s.hosted.SetBypass(t, "frozen", "")
		}, "push to release/1"},
		"conversations": {func(t *testing.T, s *scene) {
			s.hosted.SetRules(t, "threads", "main", strings.NewReplacer(`review": true`, `review": false`, `resolution": false`, `resolution": true`).Replace(codeOwnerRule))
		}, "dropped rules on main"},
		"conversations, the classic way": {func(_ *testing.T, s *scene) {
			s.hosted.SetClassic("main", githubtest.Classic{Conversations: true})
		}, "dropped rules on main"},
		"required workflows": {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "x", "main", `[{"type": "workflows"}]`) }, "dropped rules on main"},
		"code scanning":      {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "x", "main", `[{"type": "code_scanning"}]`) }, "dropped rules on main"},
		"deployments":        {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "x", "main", `[{"type": "required_deployments"}]`) }, "dropped rules on main"},
		"signatures":         {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "x", "main", `[{"type": "required_signatures"}]`) }, "commit rules on main!"},
		"a ruleset that cannot be read": {func(_ *testing.T, s *scene) {
			s.hosted.Fail(githubtest.Fault{Path: "/rulesets/", Status: http.StatusBadGateway})
		}, "rulesets on main?"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			defer receiver.Close()
			s.fence(t, 0, "main", "release/*")
			s.server.SendWebhooks(receiver.URL)
			c.spoil(t, s)
			equal(t, "faults", s.faults(t, receiver.URL), c.want)
		})
	}
}

func TestDoctorSeesDeliveriesFail(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.fence(t, 0, "main", "release/*")
	deadEnd := s.server.URL + "/nobody-listens"
	s.server.SendWebhooks(deadEnd)
	s.hosted.Comment(t, alice, 1, "hello")
	forgetest.Eventually(t, "doctor to name the webhook", func() bool { return s.faults(t, deadEnd) == "webhook" })
}

func TestABranchThatIsOnlyObservedNeedsNoRulesets(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.SetClassic("main", githubtest.Classic{PullRequest: true, Conversations: true})
	plan := forge.PlannedBranch{Name: "main", Observe: true}
	equal(t, "faults", len(s.faultsOn(t, plan)), 0)
	s.fence(t, 0, "main")
	if found := s.faultsOn(t, plan); len(found) != 1 || !found[0].Warning {
		t.Errorf("nobody can merge now, and doctor says %+v", found)
	}
}
