package after

import (
	"cmp"
	"context"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// ofEpic is an epic that an AFTER line names.
func (g *Graph) ofEpic(ctx context.Context, id protocol.EpicID) (checks.Need, error) {
	need := checks.Need{Epic: id, Tie: checks.ByAfter}
	if g.stands(id) {
		need.Stage = checks.Arrived
		return need, nil
	}
	epic, err := g.Epics.Epic(ctx, id)
	var pull life.Pull
	if err == nil && epic.Number != 0 && g.Pulls != nil {
		pull, err = g.Pulls.Pull(ctx, epic.Number)
	}
	need.Pull = epic.Number
	return g.staged(need, epic, pull, len(g.History.Of(id)) > 0), err
}

// ofPull is a pull request that a Depends-On line names, or whose branch is another's base.
func (g *Graph) ofPull(ctx context.Context, number int, tie checks.Tie) (checks.Need, error) {
	need := checks.Need{Pull: number, Tie: tie}
	landing, landed := g.History.ByPull(number)
	// Reverted work comes back by another pull request.
	if landed && (!landing.Reverted() || g.stands(landing.Epic)) {
		need.Epic, need.Stage = landing.Epic, checks.Arrived
		return need, nil
	}
	pull, err := g.Pulls.Pull(ctx, number)
	if err != nil || pull.URL == "" {
		return need, err
	}
	if byHead, found := g.History.ByReady(pull.Head); found && !byHead.Reverted() {
		need.Epic, need.Stage = byHead.Epic, checks.Arrived
		return need, nil
	}
	named, err := g.Epics.On(ctx, number)
	if err != nil {
		return need, err
	}
	need.Epic = cmp.Or(named, landing.Epic, life.EpicOfTitle(pull.Title))
	epic, err := g.Epics.Epic(ctx, need.Epic)
	if epic.Number != number {
		epic = life.Epic{} // its state is about other work
	}
	return g.staged(need, epic, pull, landed), err
}

// stands reports whether the branch has the work of an epic's newest landing.
func (g *Graph) stands(id protocol.EpicID) bool {
	landings := g.History.Of(id)
	return len(landings) > 0 && !landings[len(landings)-1].Reverted()
}

// staged says how far work has come that has no standing landing. It may have got onto the branch
// all the same: by an override, or before landbot did the landing.
func (g *Graph) staged(need checks.Need, epic life.Epic, pull life.Pull, reverted bool) checks.Need {
	switch {
	case epic.State == life.EpicCancelled:
		need.Stage = checks.Abandoned
	case reverted, epic.State == life.EpicReverted, epic.State == life.EpicDropped:
		need.Stage = checks.TakenBack
	case epic.State == life.EpicLanded:
		need.Stage = g.arrival(cmp.Or(epic.Base, g.Branch))
	case pull.Merged:
		need.Stage = g.arrival(pull.Base)
	case pull.Number != 0 && !pull.Open:
		need.Stage = checks.Abandoned
	case epic.State != "", pull.Open:
		need.Stage = checks.Underway
	}
	if pull.Open {
		need.Head = g.Pulls.LiveHead(pull)
	}
	return need
}

func (g *Graph) arrival(branch string) checks.Stage {
	if branch == g.Branch {
		return checks.Arrived
	}
	return checks.Elsewhere
}

// below is the work whose branch a pull request targets. It reports false unless the stack rests on
// the graph's branch, or on work that has landed there.
func (g *Graph) below(ctx context.Context, pull life.Pull) (checks.Need, bool, error) {
	if g.Governs(pull.Base) {
		return checks.Need{}, false, nil
	}
	if g.stacks == nil {
		g.stacks = life.NewStacks(g.Pulls.OpenPulls())
	}
	root := g.stacks.Root(pull.Base, g.Governs)
	landing, landed := Landed(g.History, g.Pulls, root)
	if root != g.Branch && (!landed || g.Governs(root)) {
		return checks.Need{}, false, nil
	}
	parent, open := g.stacks[pull.Base]
	if !open {
		return checks.Need{Epic: landing.Epic, Pull: landing.Pull, Tie: checks.ByStack, Stage: checks.Arrived}, true, nil
	}
	need, err := g.ofPull(ctx, parent.Number, checks.ByStack)
	return need, true, err
}

// Landed is the standing landing of all that a worker's branch holds.
func Landed(history History, pulls Pulls, branch string) (life.Landing, bool) {
	landing, found := history.ByReady(pulls.LiveHead(life.Pull{Branch: branch}))
	return landing, found && !landing.Reverted()
}
