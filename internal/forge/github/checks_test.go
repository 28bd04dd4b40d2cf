package github_test

import (
	"cmp"
	"testing"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/test/githubtest"
)

// start begins a run of a workflow for an event.
type start func(workflow, event string) *githubtest.Suite

func TestAGreenJobNeverHidesAnother(t *testing.T) {
	const success, failure, cancelled, skipped, running = "success", "failure", "cancelled", "skipped", ""
	built := func(run *githubtest.Suite, test string) *githubtest.Suite {
		return run.Job("build", success).Job("test", test).Finish()
	}
	// blind is how the job test stands for an App without the permission Actions, if that differs.
	for name, c := range map[string]struct {
		play        func(start)
		want, blind ci.State
	}{
		"red for the push, then green for the pull request": {func(run start) {
			built(run("ci", "push"), failure)
			built(run("ci", "pull_request"), success)
		}, ci.Failure, ""},
		"red in one workflow, then green in another": {func(run start) {
			built(run("ci", "push"), failure)
			built(run("docs", "push"), success)
		}, ci.Failure, ""},
		"red and green under one name in one run": {func(run start) {
			run("ci", "push").Job("test", failure).Job("test", success).Finish()
		}, ci.Failure, ""},
		"a new run for the same event replaces the old": {func(run start) {
			built(run("ci", "pull_request"), failure)
			built(run("ci", "pull_request"), success)
		}, ci.Success, ci.Failure},
		"but not if it skipped every job": {func(run start) {
			built(run("ci", "pull_request"), failure)
			run("ci", "pull_request").Job("build", skipped).Job("test", skipped).Finish()
		}, ci.Failure, ""},
		"nor a check that it did not post again": {func(run start) {
			built(run("ci", "pull_request"), success)
			run("ci", "pull_request").Job("build", success).Finish()
		}, ci.Success, ""},
		"a run that a new one cancelled": {func(run start) {
			built(run("ci", "pull_request"), cancelled)
			built(run("ci", "pull_request"), success)
		}, ci.Success, ""},
		"the new run's job waits for its turn": {func(run start) {
			built(run("ci", "pull_request"), success)
			run("ci", "pull_request").Job("build", running)
		}, ci.Missing, ci.Queued},
		"the twin waits for its turn": {func(run start) {
			built(run("ci", "push"), success)
			run("ci", "pull_request").Job("build", running)
		}, ci.Queued, ""},
		"the twin's run has no job yet": {func(run start) {
			built(run("ci", "push"), success)
			run("ci", "pull_request")
		}, ci.Queued, ""},
		"another workflow is not waited for": {func(run start) {
			built(run("ci", "push"), success)
			run("docs", "push").Job("spell", running)
		}, ci.Success, ""},
		"nor is a later job": {func(run start) {
			run("ci", "push").Job("test", success).Job("deploy", running)
		}, ci.Success, ""},
		"a rerun has only been asked for":   {func(run start) { built(run("ci", "push"), success).Rerun() }, ci.Queued, ""},
		"a rerun has not reached the green": {func(run start) { built(run("ci", "push"), success).Rerun().Job("build", running) }, ci.Queued, ""},
		"a rerun has not reached the red":   {func(run start) { built(run("ci", "push"), failure).Rerun().Job("build", running) }, ci.Queued, ""},
		"a rerun passed":                    {func(run start) { built(built(run("ci", "push"), failure).Rerun(), success) }, ci.Success, ""},
		"a rerun passed, and another job failed": {func(run start) {
			built(run("ci", "push"), failure).Rerun().Job("test", success).Job("lint", failure).Finish()
		}, ci.Success, ""},
		"a skip passes the forge's rule": {func(run start) { built(run("ci", "push"), skipped) }, ci.Success, ""},
		"also beside another workflow's failure": {func(run start) {
			built(run("ci", "push"), skipped)
			run("docs", "push").Job("spell", failure).Finish()
		}, ci.Success, ""},
		"but not after a job that it needs failed": {func(run start) {
			run("ci", "push").Job("build", failure).Job("test", skipped).Finish()
		}, ci.Skipped, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			s.hosted.Protect(t, "main", 0, "test")
			c.play(func(workflow, event string) *githubtest.Suite { return s.hosted.StartWorkflow(s.head, workflow, event) })
			stands := func() forge.CheckState {
				required := must(s.repo.Protection(t.Context(), "main"))(t).Checks
				return ci.Worst(ci.Evaluate(required, must(s.repo.Checks(t.Context(), s.head))(t))).State
			}
			equal(t, "the check", stands(), c.want)
			s.server.Grant(acme, "actions", "")
			equal(t, "once the permission is taken away", stands(), cmp.Or(c.blind, c.want))
			s.connect(t, nil)
			equal(t, "without it from the start", stands(), cmp.Or(c.blind, c.want))
			equal(t, "quota spent on asking again", s.cost(func() { stands() }).Primary, 0)
		})
	}
}
