// Package after finds what a request is to land after, and how far each of those has come.
package after

import (
	"cmp"
	"context"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Epics is what has been said about a repository's epics.
type Epics interface {
	// Epic is the zero Epic if nothing is known of it.
	Epic(ctx context.Context, id protocol.EpicID) (life.Epic, error)
	// Lines is oldest first.
	Lines(ctx context.Context, id protocol.EpicID) ([]life.Line, error)
	// On names the epic that last said READY on a pull request, if any did.
	On(ctx context.Context, number int) (protocol.EpicID, error)
}

// Pulls is a repository's pull requests.
type Pulls interface {
	// Pull has no URL if there is none with that number.
	Pull(ctx context.Context, number int) (life.Pull, error)
	OpenPulls() []life.Pull
	LiveHead(pull life.Pull) object.ID
}

// History is what has landed on the branch.
type History interface {
	Of(epic protocol.EpicID) []life.Landing
	ByPull(number int) (life.Landing, bool)
	ByReady(sha object.ID) (life.Landing, bool)
}

// Graph reads each fact once, so it serves one look at one branch.
type Graph struct {
	Branch  string
	Governs func(branch string) bool
	History History
	Epics   Epics
	Pulls   Pulls // nil without a forge

	stacks life.Stacks
	edges  map[node]checks.Needs
}

// node is a piece of work. Either field may be unknown.
type node struct {
	epic string
	pull int
}

func nodeOf(need checks.Need) node { return node{need.Epic.Key(), need.Pull} }

// is tells two pull requests of one epic apart.
func (n node) is(other node) bool {
	if n.pull != 0 && other.pull != 0 {
		return n.pull == other.pull
	}
	return n.epic != "" && n.epic == other.epic
}

// Needs is what an epic's work on a pull request is to land after. The zero Pull stands for none.
func (g *Graph) Needs(ctx context.Context, epic protocol.EpicID, pull life.Pull) (checks.Needs, error) {
	needs, err := g.direct(ctx, epic, pull)
	if err != nil || len(needs.Direct) == 0 {
		return needs, err
	}
	w := walk{Graph: g, start: node{epic.Key(), pull.Number}, seen: map[node]bool{}}
	needs.Cycle, err = w.wayBack(ctx, needs.Direct)
	needs.Excessive = len(w.seen) > checks.MaxAwaited
	return needs, err
}

type walk struct {
	*Graph
	start node
	seen  map[node]bool
}

// wayBack looks for a way from the needs back to the start, through work that may still land.
func (w *walk) wayBack(ctx context.Context, needs []checks.Need) ([]checks.Need, error) {
	for _, need := range needs {
		at := nodeOf(need)
		switch {
		case need.Stage > checks.TakenBack, w.seen[at]:
			continue
		case at.is(w.start):
			return []checks.Need{need}, nil
		case len(w.seen) > checks.MaxAwaited:
			return nil, nil
		}
		w.seen[at] = true
		next, err := w.beyond(ctx, need)
		if err != nil {
			return nil, err
		}
		way, err := w.wayBack(ctx, next.Direct)
		if err != nil || way != nil {
			return append([]checks.Need{need}, way...), err
		}
	}
	return nil, nil
}

// beyond is what a need needs in its turn.
func (g *Graph) beyond(ctx context.Context, need checks.Need) (needs checks.Needs, err error) {
	if known, found := g.edges[nodeOf(need)]; found {
		return known, nil
	}
	var pull life.Pull
	if need.Pull != 0 && g.Pulls != nil {
		if pull, err = g.Pulls.Pull(ctx, need.Pull); err != nil {
			return needs, err
		}
	}
	if needs, err = g.direct(ctx, need.Epic, pull); err != nil {
		return needs, err
	}
	if g.edges == nil {
		g.edges = map[node]checks.Needs{}
	}
	g.edges[nodeOf(need)] = needs
	return needs, nil
}

// direct reads the epic's AFTER lines, and the pull request's body and base.
func (g *Graph) direct(ctx context.Context, epic protocol.EpicID, pull life.Pull) (needs checks.Needs, _ error) {
	lines, err := g.Epics.Lines(ctx, epic)
	add := func(need checks.Need, unread error) {
		needs.Direct, err = append(needs.Direct, need), cmp.Or(err, unread)
	}
	precedents := life.After(lines, pull.OpenedBy(), g.History.Of(epic))
	for _, id := range precedents.Epics {
		need, unread := g.ofEpic(ctx, id)
		need.Led = slices.ContainsFunc(precedents.Led, id.Is)
		add(need, unread)
	}
	fault := precedents.Fault
	if pull.Open {
		numbers, unreadable := protocol.DependsOn(pull.Body.Body, pull.URL)
		for _, number := range numbers {
			add(g.ofPull(ctx, number, checks.ByDependsOn))
		}
		if below, stacked, unread := g.below(ctx, pull); stacked {
			add(below, unread)
		}
		fault = cmp.Or(fault, unreadable)
	}
	if fault != nil {
		needs.Fault = *fault
	}
	return needs, err
}
