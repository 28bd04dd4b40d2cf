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

// faults lists the checks that are not OK; "?" marks one that could not be told.
func (s *scene) faults(t *testing.T, webhookURL string) string {
	var found []string
	for _, d := range s.forge.Diagnose(t.Context(), s.hosted.Name(), forge.Plan{WebhookURL: webhookURL, Branches: []forge.PlannedBranch{{Name: "main"}, {Name: "release/*"}}}) {
		if d.Detail == "" || d.OK == (d.Fix != "") {
			t.Errorf("a diagnosis needs a detail, and a fix unless it is OK: %+v", d)
		}
		if d.Unknown {
			d.Check += "?"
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
		"code owners": {func(t *testing.T, s *scene) { s.hosted.SetRules(t, "owners", "main", codeOwnerRule) }, "protection of main?, reviewers of main"},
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
