package gitea_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// planFor takes names, which may end in " observed" or " gated".
func planFor(branches ...string) forge.Plan {
	var plan forge.Plan
	for _, branch := range branches {
		name, mode, _ := strings.Cut(branch, " ")
		planned := forge.PlannedBranch{Name: name, Observe: mode == "observed"}
		if mode == "gated" {
			planned.Candidate = "landbot/" + name + "/000000000000"
		}
		plan.Branches = append(plan.Branches, planned)
	}
	return plan
}

// faults lists the checks that failed, with ! those that warn, and with ? those that could not be made.
func (p *project) faults(client *gitea.Forge, webhookURL string, branches ...string) string {
	var faults []string
	plan := planFor(branches...)
	plan.WebhookURL = webhookURL
	for _, d := range client.Diagnose(p.t.Context(), p.Name(), plan) {
		if d.OK {
			continue
		}
		if d.Fix == "" || d.Detail == "" {
			p.t.Errorf("no cause or no fix: %+v", d)
		}
		if d.Unknown {
			d.Check += "?"
		}
		if d.Warning {
			d.Check += "!"
		}
		faults = append(faults, d.Check)
	}
	return strings.Join(faults, ", ")
}

func TestPrepareMakesARepositoryReady(t *testing.T) {
	t.Parallel()
	p := newProject(t, "claude/work")
	var heard sync.Map
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		payload, _ := io.ReadAll(request.Body)
		if event, err := p.forge.ParseWebhook(request.Header, payload); err == nil {
			heard.Store(string(event.Kind)+" "+event.Sender+" "+event.Ref, true)
		}
	}))
	defer receiver.Close()
	address := receiver.URL + "/webhooks/gitea"
	number := p.open("claude/work", "")
	merge := p.land("claude/work")
	if err := p.client.MarkMerged(t.Context(), number, merge); err == nil || !strings.Contains(err.Error(), "landbot setup") {
		t.Errorf("marking before setup: %v", err)
	}
	if _, err := p.forge.Prepare(t.Context(), p.Name(), address); !errors.Is(err, gitea.ErrNotAdmin) {
		t.Errorf("preparing with write access: %v", err)
	}
	token := must(p.server.NewToken(admin, "write:repository"))(t)
	lent, doctor := p.withToken(token), p.withToken(p.server.Token(admin))
	equal(t, "what the bot sees", p.faults(p.forge, address, "main"), "webhook?, manual merge, branch protection!")
	equal(t, "what an admin sees", p.faults(doctor, address, "main"), "webhook, manual merge, branch protection!")

	p.SendWebhooks(t, receiver.URL+"/someone-else")
	old := p.server.Config()
	old.Token, old.WebhookSecret = config.Secret(token), "an earlier secret"
	must(must(gitea.New(old, nil))(t).Prepare(t.Context(), p.Name(), address))(t)
	equal(t, "with a stale secret", p.faults(doctor, address), "webhook")
	must(lent.Prepare(t.Context(), p.Name(), receiver.URL+"/earlier"))(t)
	must(lent.Prepare(t.Context(), p.Name(), address))(t)
	equal(t, "changes the second time", must(lent.Prepare(t.Context(), p.Name(), address))(t), gitea.Report{})
	must(lent.Protect(t.Context(), p.Name(), planFor("main", "claude/*"), p.forge))(t)
	p.Call(t, admin, "PUT", "/collaborators/"+bot, body{"permission": "admin"}, nil)
	equal(t, "faults at the end", p.faults(p.forge, address, "main gated", "claude/*"), "")
	var hooks []struct{ ID int64 }
	p.Call(t, admin, "GET", "/hooks", nil, &hooks)
	equal(t, "webhooks: landbot's and the other", len(hooks), 2)
	p.Call(t, admin, "DELETE", fmt.Sprint("/hooks/", hooks[0].ID), nil, nil)

	p.Review(t, bob, number, forge.Approved, "")
	p.AddLabel(t, carol, number, "urgent")
	p.Comment(t, carol, number, "hello")
	p.SetCheck(t, dave, merge, "ci", forge.Success)
	p.AddLabel(t, dave, p.OpenIssue(t, alice, "Card", ""), "answered")
	testkit.Must(t, p.client.MarkMerged(t.Context(), number, merge))
	p.git.Run("push", "-q", p.CloneURL(bob), "main:refs/tags/v1", "main:refs/heads/a/b/c")
	for _, event := range []string{"review bob ", "pull carol ", "comment carol ", "check dave ", "issue alice ", "issue dave ",
		"pull bot ", "push bob refs/tags/v1", "push bob refs/heads/a/b/c"} {
		forgetest.Eventually(t, event, func() bool {
			_, came := heard.Load(event)
			return came
		})
	}
}

func TestDiagnoseNamesEachFault(t *testing.T) {
	t.Parallel()
	p := newProject(t, "release/1", "release/2")
	p.Call(t, admin, "PATCH", "", body{"has_pull_requests": true, "allow_manual_merge": true}, nil)
	p.Protect(t, "main", 1, "ci")
	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "release/1"}, nil)
	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "release/2", "enable_push": true,
		"enable_merge_whitelist": true, "merge_whitelist_usernames": []string{alice}}, nil)
	equal(t, "main", p.faults(p.forge, "", "main"), "webhook?")
	equal(t, "other branches", p.faults(p.forge, "", "release/*", "gone"), "webhook?, branch protection, branch protection, branch")
	equal(t, "observed, and no match", p.faults(p.forge, "", "release/1 observed", "release/2 observed", "release/*", "gone/*"), "webhook?, branch?")

	doctor := p.withToken(p.server.Token(admin))
	p.Call(t, admin, "POST", "/branch_protections", body{"rule_name": "**", "enable_push": true}, nil)
	equal(t, "a rule that the bot cannot see", p.faults(p.forge, "", "main gated"), "webhook?, candidate branches?")
	p.git.Run("push", "-q", p.CloneURL(bot), "main:refs/heads/landbot/main/0123456789ab", "main:refs/heads/trunk")
	equal(t, "a candidate that stays", p.faults(p.forge, "", "main gated"), "webhook?, candidate branches")
	equal(t, "an open rule over all", p.faults(doctor, "", "trunk gated"), "webhook, branch protection!, candidate branches")
	p.Call(t, admin, "PATCH", "/branches/main", body{"name": "stable"}, nil)
	renamed := p.forge.Diagnose(t.Context(), p.Name(), planFor("main"))
	equal(t, "a renamed branch", renamed[len(renamed)-1].Detail, "main does not exist; the default branch is stable")
	for want, token := range map[string]string{
		"token":                  strings.Repeat("0", 40),
		"token scopes, webhook?": must(p.server.NewToken(bot, "read:user", "read:repository", "write:issue"))(t),
		"token scopes":           must(p.server.NewToken(bot, "read:user"))(t),
		"write access":           p.server.Token(stranger),
	} {
		equal(t, "faults", p.faults(p.withToken(token), ""), want)
	}
	unknown := strings.Repeat("ab", 20)
	if _, err := p.withToken(unknown).Self(t.Context()); err == nil || strings.Contains(err.Error(), unknown) {
		t.Errorf("with an unknown token: %v", err)
	}
}
