package status

import (
	"maps"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/queue"
	"landbot/internal/store"
)

func (s snapshot) repo(repo Repo, now time.Time) RepoStatus {
	status := RepoStatus{Repo: repo, Health: s.healths[repo.Name], Branches: []BranchStatus{}}
	if pause := s.pauses[repo.Name]; pause.Holds(now) {
		status.Paused, status.Pause = true, pause
	}
	for _, branch := range slices.Sorted(maps.Keys(s.queues[repo.Name])) {
		stored := s.queues[repo.Name][branch]
		_, reported := s.redAlert(repo.Name, branch)
		shown := BranchStatus{Branch: branch, Tip: stored.Tip, Red: stored.MainRed || reported, Held: stored.Held}
		shown.Queue = queueOf(branch, stored, s.requests[repo.Name])
		if len(stored.Trials) > 0 {
			shown.Trial = trialOf(stored.Trials[0])
		}
		status.Branches = append(status.Branches, shown)
	}
	return status
}

// redAlert finds the report that a branch is red, if the branch has not moved since.
func (s snapshot) redAlert(repo, branch string) (life.Event, bool) {
	for _, alert := range s.alerts[repo] {
		if alert.Kind == life.EventMainRed && alert.Branch == branch && alert.Commit == s.queues[repo][branch].Tip {
			return alert, true
		}
	}
	return life.Event{}, false
}

// queueOf lists the chain as the last pass built it, then what has queued behind it. A merge of
// the chain that has left since is not shown.
func queueOf(branch string, stored store.Queue, open []life.Request) []Entry {
	var queued []life.Request
	for _, request := range open {
		if request.State == life.Queued && request.Base == branch {
			queued = append(queued, request)
		}
	}
	place := func(request life.Request) int {
		if i := slices.Index(stored.Chain, request.Key); i >= 0 {
			return i
		}
		return len(stored.Chain)
	}
	slices.SortStableFunc(queued, func(a, b life.Request) int {
		if order := place(a) - place(b); order != 0 {
			return order
		}
		return a.Queued.Compare(b.Queued)
	})
	entries := []Entry{}
	for _, request := range queued {
		entry := Entry{
			Epic: request.Epic, SHA: request.SHA, State: Queued, Title: request.Title, PullURL: request.PullURL,
			Since: request.Heard, key: request.Key,
		}
		if length := place(request) + 1; length <= len(stored.Chain) && length < len(stored.Trials) {
			entry.Trial = trialOf(stored.Trials[length])
			if slices.ContainsFunc(stored.Trials[length:], func(t queue.Trial) bool { return t.Running }) {
				entry.State = Testing
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func trialOf(t queue.Trial) Trial {
	switch {
	case t.Green:
		return Green
	case t.Running:
		return Running
	case t.Failures > 0:
		return Red
	case t.Inconclusive > 0:
		return Inconclusive
	}
	return ""
}
