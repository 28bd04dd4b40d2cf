package gitea

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"landbot/internal/forge"
)

// This file says how the jobs of Actions really stand. It does no I/O. Their statuses alone will not
// do: those name no creator, and Gitea's miss a job's start, and its cancellation until the runner answers.

// task is the server's own record of a job that a runner took.
type task struct {
	Job      string    `json:"name"`
	Workflow string    `json:"workflow_id"` // the name of its file
	Event    string    `json:"event"`
	Commit   string    `json:"head_sha"`
	Status   string    `json:"status"`
	RunURL   string    `json:"url"`
	Began    time.Time `json:"created_at"`
}

var taskStates = map[string]forge.CheckState{
	"success": forge.Success, "failure": forge.Failure, "skipped": forge.Skipped, "cancelled": forge.Errored,
}

func (t task) state() forge.CheckState { return cmp.Or(taskStates[t.Status], forge.Pending) }

// claims picks the statuses that say that they are a job's.
func claims(history []status) []status {
	return slices.DeleteFunc(slices.Clone(history), func(s status) bool { return s.Suite == "" })
}

// taskSpan is when the tasks behind some claims began. It has no end while one of them is under way.
func taskSpan(claimed []status) (since, until time.Time) {
	if !slices.ContainsFunc(latest(claimed), func(s status) bool { return s.State.Underway() }) {
		until = claimed[len(claimed)-1].posted.Add(taskSlack)
	}
	return claimed[0].posted.Add(-taskSlack), until
}

// statusName is that of a task's statuses, or "". Only a status has the workflow's name. The first
// that links to one of its runs is the server's own, since it is posted before any job can begin.
func statusName(t task, tasks []task, claimed []status) string {
	for _, claim := range claimed {
		workflow, found := "", false
		for _, sibling := range tasks {
			if sibling.Workflow != t.Workflow || sibling.Event != t.Event || runOf(sibling.RunURL) != claim.Suite {
				continue
			}
			// Of jobs named "b" and "a / b", the longer leaves the workflow's own name.
			if rest, fits := strings.CutSuffix(claim.Job, "/ "+sibling.Job); fits && (!found || len(rest) < len(workflow)) {
				workflow, found = rest, true
			}
		}
		if found {
			return workflow + "/ " + t.Job + strings.TrimPrefix(claim.Name, claim.Job)
		}
	}
	return ""
}

// verify gives the latest statuses the state of their tasks, which are newest first, and Actions for
// their producer. A verdict without a task stays nobody's.
func verify(history []status, tasks []task, actions string) []status {
	claimed, named := claims(history), map[string][]task{}
	for _, t := range tasks {
		name := statusName(t, tasks, claimed)
		named[name] = append(named[name], t)
	}
	statuses := latest(history)
	for i, s := range statuses {
		own := named[s.Name]
		switch {
		case s.From != "" || s.Job == "":
		case len(own) == 0:
			if s.Suite != "" && s.State != forge.Success && s.State != forge.Failure && s.State != forge.Pending {
				statuses[i].From = actions
			}
		case s.State == forge.Queued && s.posted.After(own[0].Began) && own[0].state() != forge.Pending:
			statuses[i].From = actions // it is to run again
		default:
			// A run that was cancelled, as on another branch at this commit, hides no verdict.
			deciding := own[max(0, slices.IndexFunc(own, func(t task) bool { return t.state() != forge.Errored }))]
			statuses[i].From, statuses[i].State, statuses[i].Suite = actions, deciding.state(), runOf(deciding.RunURL)
			if !strings.HasPrefix(s.URL, deciding.RunURL+"/") {
				statuses[i].URL = deciding.RunURL
			}
		}
	}
	return statuses
}
