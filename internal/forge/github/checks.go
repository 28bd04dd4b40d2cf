package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// report is one check run or status. Of two with one producer and name, the higher ID is newer.
type report struct {
	ID int64
	forge.Check
}

// Any other conclusion or state is pending.
var checkStates = map[string]forge.CheckState{
	"success":         forge.Success,
	"failure":         forge.Failure,
	"action_required": forge.Queued,
	"neutral":         forge.Skipped, "skipped": forge.Skipped,
	"error": forge.Errored, "cancelled": forge.Errored, "timed_out": forge.TimedOut,
	"stale": forge.Errored, "startup_failure": forge.Errored,
}

func (r *repo) Checks(ctx context.Context, commit object.ID) ([]forge.Check, error) {
	path := r.commitPath(commit)
	// The default filter goes by time of completion, and so hides a rerun that is still queued.
	runs, err := list(ctx, r.client, path+"/check-runs", url.Values{"filter": {"all"}}, runReports)
	if statusOf(err) == http.StatusUnprocessableEntity { // how this endpoint says "no such commit"
		return nil, fmt.Errorf("%w: %w", forge.ErrNotFound, err)
	}
	if err != nil {
		return nil, err
	}
	// The combined status would be shorter, but names no producer.
	statuses, err := list(ctx, r.client, path+"/statuses", nil, each(statusReport))
	if err != nil {
		return nil, err
	}
	var jobs, others []report
	for _, run := range runs {
		if run.From == actionsSlug {
			jobs = append(jobs, run)
		} else {
			others = append(others, run)
		}
	}
	suites, err := r.suitesOf(ctx, commit, jobs)
	if err != nil {
		return nil, err
	}
	checks := append(standingJobs(suites), latest(others)...)
	for _, status := range latest(statuses) {
		if status.AppID, err = r.appID(ctx, status.From); err != nil {
			return nil, err
		}
		checks = append(checks, status)
	}
	return checks, nil
}

func (r *repo) commitPath(commit object.ID) string {
	return r.path + "/commits/" + url.PathEscape(string(commit))
}

// suitesOf lists the suites of Actions on a commit, oldest first. They are read after the jobs, so
// that a rerun which begins in between shows.
func (r *repo) suitesOf(ctx context.Context, commit object.ID, jobs []report) ([]suite, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	query := url.Values{"app_id": {fmt.Sprint(jobs[0].AppID)}}
	suites, err := list(ctx, r.client, r.commitPath(commit)+"/check-suites", query, func(reply gh.ListCheckSuiteResults) batch[suite] {
		return each(func(s *gh.CheckSuite) suite {
			return suite{ID: s.GetID(), Ended: s.GetStatus() == "completed", Result: checkStates[s.GetConclusion()]}
		})(reply.CheckSuites)
	})
	if err != nil {
		return nil, err
	}
	var triggers []trigger
	if len(suites) > 1 {
		triggers, err = r.triggersOf(ctx, commit)
	}
	return assemble(suites, triggers, jobs), err
}

// triggersOf finds none without the permission Actions, which an App of an earlier release lacks.
func (r *repo) triggersOf(ctx context.Context, commit object.ID) ([]trigger, error) {
	token, err := located{r.forge.installations, r.path}.token(ctx)
	if err != nil || !token.readsActions {
		return nil, err
	}
	query := url.Values{"head_sha": {string(commit)}}
	triggers, err := list(ctx, r.client, r.path+"/actions/runs", query, func(reply gh.WorkflowRuns) batch[trigger] {
		return each(func(run *gh.WorkflowRun) trigger {
			return trigger{Suite: run.GetCheckSuiteID(), Workflow: run.GetWorkflowID(), Event: run.GetEvent()}
		})(reply.WorkflowRuns)
	})
	if statusOf(err) == http.StatusForbidden { // it was taken away after the token was minted
		return nil, nil
	}
	return triggers, err
}

func suiteName(id int64) string { return strconv.FormatInt(id, 10) }

func runReports(reply gh.ListCheckRunsResults) batch[report] {
	return each(func(run *gh.CheckRun) report {
		state := forge.Queued // also requested, waiting and pending
		switch run.GetStatus() {
		case "in_progress":
			state = forge.Pending
		case "completed":
			state = cmp.Or(checkStates[run.GetConclusion()], forge.Pending)
		}
		return report{run.GetID(), forge.Check{
			Name: run.GetName(), From: run.GetApp().GetSlug(), AppID: run.GetApp().GetID(),
			Suite: suiteName(run.GetCheckSuite().GetID()), State: state, URL: cmp.Or(run.GetHTMLURL(), run.GetDetailsURL()),
		}}
	})(reply.CheckRuns)
}

func statusReport(status *gh.RepoStatus) report {
	return report{status.GetID(), forge.Check{
		Name: status.GetContext(), From: status.GetCreator().GetLogin(),
		State: cmp.Or(checkStates[status.GetState()], forge.Pending), URL: status.GetTargetURL(),
	}}
}

func latest(reports []report) []forge.Check {
	slices.SortFunc(reports, func(a, b report) int { return cmp.Compare(b.ID, a.ID) })
	var checks []forge.Check
	for _, newest := range distinct(reports, func(r report) [2]string { return [2]string{r.From, r.Name} }) {
		checks = append(checks, newest.Check)
	}
	return checks
}

// appID finds the App behind a status, for rules that pin a check to an App by its id. It is zero
// for a person, and for a private App, which GitHub does not show to others.
func (r *repo) appID(ctx context.Context, login string) (int64, error) {
	slug, isBot := strings.CutSuffix(login, botSuffix)
	if !isBot {
		return 0, nil
	}
	return r.forge.appIDs.get(slug, func() (int64, error) {
		id, err := get(ctx, r.client, "apps/"+url.PathEscape(slug), (*gh.App).GetID)
		if status := statusOf(err); status == http.StatusNotFound || status == http.StatusForbidden {
			return 0, nil
		}
		return id, err
	})
}
