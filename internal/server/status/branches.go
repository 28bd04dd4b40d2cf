package status

import (
	"maps"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/queue"
)

// blameShown is how long a queue goes on naming an epic that its gate refused.
const blameShown = time.Hour

func (s snapshot) statuses() []RepoStatus {
	blamed := map[[2]string][]Entry{}
	for _, epic := range s.epics {
		if epic.State == life.EpicReturned && slices.Contains(epic.Checks, checks.Gate) && s.now.Sub(epic.Changed) < blameShown {
			at := [2]string{epic.Repo, epic.Base}
			blamed[at] = append(blamed[at], Entry{Epic: epic.ID, SHA: epic.SHA, State: Returned, Title: epic.Title, PullURL: epic.PullURL, Since: epic.Changed})
		}
	}
	all := []RepoStatus{}
	for _, repo := range s.repos {
		status := RepoStatus{Repo: repo, Health: s.healths[repo.Name], Branches: []BranchStatus{}}
		if pause := s.pauses[repo.Name]; pause.Holds(s.now) {
			status.Paused, status.Pause = true, pause
		}
		for _, branch := range slices.Sorted(maps.Keys(s.queues[repo.Name])) {
			shown := s.branch(repo.Name, branch)
			shown.Blamed = slices.SortedFunc(slices.Values(blamed[[2]string{repo.Name, branch}]), func(a, b Entry) int { return b.Since.Compare(a.Since) })
			status.Branches = append(status.Branches, shown)
		}
		all = append(all, status)
	}
	return all
}

func (s snapshot) branch(repo, branch string) BranchStatus {
	stored := s.queues[repo][branch]
	_, reported := s.redAlert(repo, branch)
	shown := BranchStatus{Branch: branch, Tip: stored.Tip, Red: stored.MainRed || reported, Held: stored.Held}
	shown.Queue, shown.Suspects = queueOf(branch, stored, s.requests[repo])
	if len(stored.Trials) > 0 {
		shown.Trial = trialOf(stored.Trials[0])
	}
	return shown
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

// queueOf lists the chain as the last pass built it, then what has queued behind it.
func queueOf(branch string, stored life.Queue, open []life.Request) (entries, suspects []Entry) {
	var queued []life.Request
	for _, request := range open {
		switch {
		case request.Base != branch:
		case slices.ContainsFunc(stored.Suspects, func(suspect life.Suspect) bool { return suspect.Key == request.Key }):
			suspects = append(suspects, entryOf(request))
		case request.State == life.Queued, slices.Contains(stored.Chain, request.Key):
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
	entries = []Entry{}
	for _, request := range queued {
		entry := entryOf(request)
		if length := place(request) + 1; length <= len(stored.Chain) && length < len(stored.Trials) {
			entry.Trial = trialOf(stored.Trials[length])
			if entry.State == Queued && slices.ContainsFunc(stored.Trials[length:], func(t queue.Trial) bool { return t.Running }) {
				entry.State = Testing
			}
		}
		entries = append(entries, entry)
	}
	return entries, suspects
}

func entryOf(request life.Request) Entry {
	entry := Entry{Epic: request.Epic, SHA: request.SHA, State: Queued, Title: request.Title, PullURL: request.PullURL, Since: request.Heard, key: request.Key}
	if request.State == life.Waiting {
		entry.State = Waiting
	}
	return entry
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
