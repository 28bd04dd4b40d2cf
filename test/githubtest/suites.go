package githubtest

import (
	"slices"

	"landbot/internal/git/object"
)

// Actions is the slug of GitHub Actions.
const Actions = "github-actions"

// Suite is a check suite. An App has one for each commit, and Actions one for each run of a workflow.
type Suite struct {
	repo            *Repo
	id              int64
	app             string
	commit          object.ID
	workflow, event string      // of Actions
	running         bool        // a workflow's, until Finish
	attempt         []*CheckRun // those since the last Rerun
}

func (r *Repo) suiteOf(app string, commit object.ID) *Suite {
	at := slices.IndexFunc(r.suites, func(s *Suite) bool { return s.app == app && s.commit == commit && s.workflow == "" })
	if at >= 0 {
		return r.suites[at]
	}
	return r.addSuite(&Suite{app: app, commit: commit})
}

func (r *Repo) addSuite(s *Suite) *Suite {
	s.repo, s.id = r, r.server.nextID()
	r.suites = append(r.suites, s)
	return s
}

// StartWorkflow begins a run of a workflow for an event such as push. It has no jobs yet.
func (r *Repo) StartWorkflow(commit object.ID, workflow, event string) *Suite {
	defer r.server.lock()()
	return r.addSuite(&Suite{app: Actions, commit: commit, workflow: workflow, event: event, running: true})
}

// Job gives a job its turn, or with a conclusion ends it. Until its turn, a job has no check run.
func (s *Suite) Job(name, conclusion string) *Suite {
	defer s.repo.server.lock()()
	at := slices.IndexFunc(s.attempt, func(run *CheckRun) bool { return run.Name == name && run.Conclusion == "" })
	if at < 0 {
		s.repo.addRun(&CheckRun{suite: s, App: s.app, Name: name, Commit: s.commit, Status: "in_progress", Conclusion: conclusion})
		return s
	}
	s.attempt[at].Conclusion = conclusion
	s.repo.announceRun(s.attempt[at])
	return s
}

// Finish ends the workflow's run.
func (s *Suite) Finish() *Suite {
	defer s.repo.server.lock()()
	s.running = false
	s.repo.emit("check_suite", s.app+"[bot]", func() fields { return fields{"action": "completed", "check_suite": s.json()} })
	return s
}

// Rerun begins another attempt in the same suite, whose old check runs stay. No webhook tells of it.
func (s *Suite) Rerun() *Suite {
	defer s.repo.server.lock()()
	s.running, s.attempt = true, nil
	return s
}

func (s *Suite) state() fields {
	var conclusions []string
	for at, run := range s.attempt {
		// An App that has no attempts replaces a run by making another of its name.
		if s.workflow != "" || !slices.ContainsFunc(s.attempt[at+1:], func(later *CheckRun) bool { return later.Name == run.Name }) {
			conclusions = append(conclusions, run.Conclusion)
		}
	}
	if s.running || slices.Contains(conclusions, "") {
		return fields{"status": "in_progress", "conclusion": nil}
	}
	for _, worst := range []string{"failure", "timed_out", "cancelled", "action_required", "success", "neutral"} {
		if slices.Contains(conclusions, worst) {
			return fields{"status": "completed", "conclusion": worst}
		}
	}
	return fields{"status": "completed", "conclusion": "skipped"}
}

func (s *Suite) json() fields {
	r := s.repo
	commit := fields{"id": s.commit, "tree_id": s.commit, "message": "", "timestamp": epoch}.fill(nil, "author committer")
	return node(s.id, r.url()).with(s.state()).with(fields{
		"head_sha": s.commit, "app": r.server.appJSON(s.app), "repository": r.json(), "head_commit": commit,
		"latest_check_runs_count": len(s.attempt), "check_runs_url": r.url(), "pull_requests": []fields{},
	}).fill(nil, "head_branch before after").fill(epoch, "created_at updated_at")
}

func listCheckSuites(c *call) reply {
	app := number(c.query("app_id"))
	suites := where(c.repo.suites, func(s *Suite) bool {
		return string(s.commit) == c.PathValue("ref") && (app == 0 || app == AppIDOf(s.app))
	})
	return ok(fields{"total_count": len(suites), "check_suites": paged(c, suites, (*Suite).json)})
}

func listWorkflowRuns(c *call) reply {
	suites := where(c.repo.suites, func(s *Suite) bool { return s.app == Actions && string(s.commit) == c.query("head_sha") })
	slices.Reverse(suites)
	return ok(fields{"total_count": len(suites), "workflow_runs": paged(c, suites, func(s *Suite) fields {
		return s.state().with(fields{
			"id": s.id + 1<<40, "name": s.workflow, "workflow_id": idOf(s.workflow), "event": s.event, "check_suite_id": s.id, "head_sha": s.commit,
		})
	})})
}
