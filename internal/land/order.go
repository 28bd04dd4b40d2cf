package land

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// ordered moves each request back to just behind the last of those that it needs. The rest keep their
// order, so that naming an epic gains it nothing. Requests that need each other come last.
func ordered(requests []Request) []Request {
	byEpic, byPull := map[string][]int{}, map[int][]int{}
	for i, request := range requests {
		byEpic[request.Epic.Key()] = append(byEpic[request.Epic.Key()], i)
		byPull[request.Pull.Number] = append(byPull[request.Pull.Number], i)
	}
	awaits, followers := make([]int, len(requests)), make([][]int, len(requests))
	for i, request := range requests {
		for _, need := range request.Needs.Awaited() {
			needed := byPull[need.Pull]
			if need.Tie == checks.ByAfter {
				needed = byEpic[need.Epic.Key()]
			}
			for _, other := range needed {
				awaits[i], followers[other] = awaits[i]+1, append(followers[other], i)
			}
		}
	}
	var order []Request
	for turn := range requests {
		// A follower whose turn has passed goes as soon as it can.
		for due := []int{turn}; len(due) > 0 && awaits[due[0]] == 0; due = due[1:] {
			order = append(order, requests[due[0]])
			for _, follower := range followers[due[0]] {
				awaits[follower]--
				if awaits[follower] == 0 && follower < turn {
					due = append(due, follower)
				}
			}
		}
	}
	for i, request := range requests {
		if awaits[i] > 0 {
			order = append(order, request)
		}
	}
	return order
}

// ahead marks the needs that the chain's merges meet.
func (c *chain) ahead(needs checks.Needs) checks.Needs {
	needs.Direct = slices.Clone(needs.Direct)
	for i, need := range needs.Direct {
		meets := func(m merge) bool { return m.request.Recall == nil && need.Is(m.request.Epic, m.request.Pull.Number) }
		if at := slices.IndexFunc(c.merges, meets); at >= 0 && need.Stage != checks.Arrived {
			needs.Direct[i].Stage, needs.Direct[i].Epic = checks.Ahead, c.merges[at].request.Epic
		}
	}
	return needs
}

// awaitedHeads lists the heads of the work that a request waits for. It may have grown from any
// commit of that work.
func awaitedHeads(needs checks.Needs) []object.ID {
	var heads []object.ID
	for _, need := range needs.Awaited() {
		if need.Head != "" {
			heads = append(heads, need.Head)
		}
	}
	return heads
}

// precedents names the epics that a merge lands after: those that it was told to, and those whose
// heads it grew from.
func (l *Lander) precedents(m merge, chained map[object.ID]protocol.EpicID) []string {
	var epics []protocol.EpicID
	for _, need := range m.facts.After.Direct {
		epics = append(epics, need.Epic)
	}
	for _, commit := range m.merged.brought.Boundary() {
		landing, _ := l.ledger.ByReady(commit)
		epics = append(epics, landing.Epic, chained[commit])
	}
	var names []string
	for i, epic := range epics {
		if epic != "" && !epic.Is(m.request.Epic) && slices.IndexFunc(epics, epic.Is) == i {
			names = append(names, string(epic))
		}
	}
	return names
}
