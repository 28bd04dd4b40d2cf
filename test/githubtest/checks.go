package githubtest

import (
	"cmp"
	"slices"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// CheckRun is a check run as its App created it.
type CheckRun struct {
	id         int64
	suite      *Suite
	App        string `json:"-"` // its slug
	Name       string
	Commit     object.ID `json:"head_sha"`
	Status     string
	Conclusion string
	DetailsURL string `json:"details_url"`
	Output     struct {
		Title, Summary string
		Annotations    []forge.Annotation
	}
}

type status struct {
	id                   int64
	commit               object.ID
	creator, name, state string
}

var conclusions = map[forge.CheckState]string{
	forge.Success: "success", forge.Failure: "failure", forge.Skipped: "skipped", forge.Errored: "cancelled", forge.TimedOut: "timed_out",
}

// SetCheck adds a check run from an App whose slug is the user's login.
func (r *Repo) SetCheck(_ testing.TB, user string, commit object.ID, name string, state forge.CheckState) {
	run := CheckRun{App: user, Name: name, Commit: commit, Status: "in_progress"}
	if state == forge.Queued {
		run.Status = "queued"
	}
	if conclusion, done := conclusions[state]; done {
		run.Status, run.Conclusion = "completed", conclusion
	}
	r.AddCheckRun(run)
}

// AddCheckRun adds a check run in GitHub's own terms.
func (r *Repo) AddCheckRun(run CheckRun) {
	defer r.server.lock()()
	r.addRun(&run)
}

func (r *Repo) addRun(run *CheckRun) {
	run.id, run.Status = r.server.nextID(), cmp.Or(run.Status, "queued")
	if run.suite == nil {
		run.suite = r.suiteOf(run.App, run.Commit)
	}
	r.runs, run.suite.attempt = append(r.runs, run), append(run.suite.attempt, run)
	r.announceRun(run)
}

func (r *Repo) announceRun(run *CheckRun) {
	action := "created"
	if run.Conclusion != "" {
		run.Status, action = "completed", "completed"
	}
	r.emit("check_run", run.App+"[bot]", func() fields { return fields{"action": action, "check_run": r.checkRunJSON(run)} })
}

// AddStatus adds a commit status: pending, success, failure or error.
func (r *Repo) AddStatus(user string, commit object.ID, name, state string) {
	defer r.server.lock()()
	r.statuses = append(r.statuses, &status{r.server.nextID(), commit, user, name, state})
	r.emit("status", user, func() fields { return fields{"sha": commit, "context": name, "state": state} })
}

// OwnCheckRun is the latest that landbot made on the commit.
func (r *Repo) OwnCheckRun(commit object.ID) (CheckRun, bool) {
	defer r.server.lock()()
	for _, run := range slices.Backward(r.runs) {
		if run.App == AppSlug && run.Name == forge.StatusName && run.Commit == commit {
			return *run, true
		}
	}
	return CheckRun{}, false
}

// Status reads landbot's latest check run. A cancelled one is a withdrawal.
func (r *Repo) Status(_ testing.TB, commit object.ID) forge.CheckState {
	run, found := r.OwnCheckRun(commit)
	if !found {
		return ""
	}
	return map[string]forge.CheckState{"": forge.Pending, "success": forge.Success, "failure": forge.Failure, "cancelled": forge.Skipped}[run.Conclusion]
}

func listCheckRuns(c *call) reply {
	runs := where(c.repo.runs, func(run *CheckRun) bool { return string(run.Commit) == c.PathValue("ref") })
	slices.Reverse(runs)
	if c.query("filter") != "all" { // the latest by time of completion, which hides a queued rerun
		seen := map[string]bool{}
		runs = where(runs, func(run *CheckRun) bool {
			first := run.Conclusion != "" && !seen[run.Name]
			seen[run.Name] = seen[run.Name] || first
			return first
		})
	}
	return ok(fields{"total_count": len(runs), "check_runs": paged(c, runs, c.repo.checkRunJSON)})
}

func listStatuses(c *call) reply {
	statuses := where(c.repo.statuses, func(s *status) bool { return string(s.commit) == c.PathValue("ref") })
	slices.Reverse(statuses)
	return ok(paged(c, statuses, c.repo.statusJSON))
}

func createCheckRun(c *call) reply {
	run := &CheckRun{App: AppSlug}
	if !c.decode(run) || len(run.Output.Summary) > 65535 || len(run.Output.Annotations) > 50 {
		return invalid("output is too large")
	}
	for _, a := range run.Output.Annotations {
		if a.Path == "" || a.Message == "" || len(a.Message) > 64<<10 || len(a.Title) > 255 {
			return invalid("annotation")
		}
	}
	c.repo.addRun(run)
	return created(c.repo.checkRunJSON(run))
}
