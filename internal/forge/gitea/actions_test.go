package gitea_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
)

const threeJobs = `name: ci
on: push
jobs:
  test: {runs-on: ubuntu-latest, steps: [{run: make}]}
  pack: {runs-on: ubuntu-latest, needs: test, steps: [{run: make}]}
  ship: {runs-on: ubuntu-latest, needs: test, steps: [{run: make}]}
`

// awaitChecks waits until a commit's checks are these, each as "name, from, state", in any order.
func awaitChecks(t *testing.T, client forge.Repo, commit object.ID, want ...string) {
	t.Helper()
	slices.Sort(want)
	var got []string
	defer func() { equal(t, "checks", got, want) }()
	forgetest.Eventually(t, "the checks", func() bool {
		got = nil
		for _, check := range must(client.Checks(t.Context(), commit))(t) {
			got = append(got, fmt.Sprintf("%s, %s, %s", check.Name, check.From, check.State))
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}

// jobsOf words the checks of threeJobs.
func jobsOf(from string, test, rest forge.CheckState) []string {
	word := func(job string, state forge.CheckState) string {
		return fmt.Sprintf("ci / %s (push), %s, %s", job, from, state)
	}
	return []string{word("test", test), word("pack", rest), word("ship", rest)}
}

func (p *project) pushMain(files testkit.Files) object.ID {
	commit := p.git.Commit("change", files)
	p.git.Run("push", "-q", p.CloneURL(alice), "main")
	return commit
}

func TestActionsJobsAreReadFromTheirSource(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.tap.before = capPages
	runner := p.NewRunner(t)
	oldForgejo := must(gitea.New(p.server.AsForgejo(t, true), nil))(t).Repo(p.Name())
	onBoth := func(commit object.ID, test, rest forge.CheckState, others ...string) {
		t.Helper()
		awaitChecks(t, p.client, commit, append(jobsOf("gitea-actions", test, rest), others...)...)
		awaitChecks(t, oldForgejo, commit, append(jobsOf("forgejo-actions", test, rest), others...)...)
	}

	first := p.pushMain(testkit.Files{".gitea/workflows/ci.yml": threeJobs})
	onBoth(first, forge.Queued, forge.Queued)
	job := runner.Take(t)
	onBoth(first, forge.Pending, forge.Queued)

	// Three who are not Actions post what it would: a writer, one who is then deleted, and a workflow's step.
	gone := p.server.FreshUser(t, "gone")
	p.AddWriter(t, gone)
	link := "/" + p.Name() + "/actions/runs/1/jobs/0"
	for _, user := range []string{bob, gone} {
		p.Call(t, user, "POST", "/statuses/"+string(first), body{"context": "ci / test (push)", "state": "success", "target_url": link}, nil)
	}
	p.server.DeleteUser(t, gone)
	step := must(sdk.NewClient(p.server.URL, sdk.SetGiteaVersion(""), sdk.SetToken(job.Context.Token)))(t)
	owner, name, _ := strings.Cut(p.Name(), "/")
	for _, context := range []string{"ci / test (push)", "audit / test (push)"} {
		_, _, err := step.CreateStatus(owner, name, string(first), sdk.CreateStatusOption{Context: context, State: "success", TargetURL: link})
		testkit.Must(t, err)
	}
	others := []string{"ci / test (push), bob, success", "audit / test (push), , success"}
	onBoth(first, forge.Pending, forge.Queued, others...)

	second := p.pushMain(testkit.Files{"a": "a"})
	onBoth(first, forge.Errored, forge.Errored, others...)
	runner.End(t, runner.Take(t), giteatest.Failed)
	onBoth(second, forge.Failure, forge.Skipped)
	for _, check := range must(p.client.Checks(t.Context(), second))(t) {
		equal(t, "job and suite", check.Job+" (push) "+check.Suite, check.Name+" /actions/runs/2")
	}

	p.tap.before = func(request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/tasks") {
			request.URL.Path += "-gone"
		}
	}
	awaitChecks(t, p.client, second, jobsOf("", forge.Failure, forge.Skipped)...)
	equal(t, "doctor, without the jobs", p.faults(p.forge, ""), "webhook?, actions!")
	p.tap.before = nil
	equal(t, "doctor", p.faults(p.forge, ""), "webhook?")
}

func TestForgejoIsSetUpOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Call(t, admin, "PUT", "/collaborators/"+bot, body{"permission": "admin"}, nil)
	for old, address := range map[bool]string{false: p.server.URL + "/new", true: p.server.URL + "/old"} {
		settings := p.server.AsForgejo(t, old)
		client := must(gitea.New(settings, nil))(t)
		must(client.Prepare(t.Context(), p.Name(), address))(t)
		must(client.Protect(t.Context(), p.Name(), planFor("main"), client))(t)
		equal(t, "changes the second time", must(client.Prepare(t.Context(), p.Name(), address))(t).Changes, nil)
		equal(t, "doctor", p.faults(client, address, "main"), "manual merge?")
		var hooks []sdk.Hook
		p.Call(t, admin, "GET", "/hooks", nil, &hooks)
		equal(t, "asks to hear of runs", slices.Contains(hooks[0].Events, "workflow_run"), !old)

		settings.Kind = "gitea"
		equal(t, "doctor, under the wrong kind", p.faults(must(gitea.New(settings, nil))(t), address), "webhook, kind!")
	}
	equal(t, "doctor, on the Gitea behind", p.faults(p.forge, "", "main"), "webhook")
}
