package gate

import (
	"cmp"
	"context"
)

// Rehearse takes one step of a single run on main, and returns the run as it stands. It is for a
// gate that does nothing else. Reset ends the run.
func (g *Gate) Rehearse(ctx context.Context, main Tip) (Run, error) {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return Run{}, err
	}
	whole := Chain{Tips: []Tip{main}}
	sifting, _, err := g.sifting(ctx, g.Rules, &state, whole)
	if err != nil {
		return Run{}, err
	}
	state.NoteWholes(whole, sifting)
	chain := sifting.Apply(whole)
	main = chain.Tips[0]
	if len(state.Runs) == 0 {
		run, err := g.prepare(ctx, &state, chain, main, g.Now())
		if err != nil {
			return Run{}, err
		}
		state.Add(run)
	}
	_, unread := g.collect(ctx, &state, []Tip{main}, g.Now())
	state.Forgive(g.Rules, main)
	if err := g.Memory.Save(ctx, state); err != nil {
		return Run{}, err
	}
	return state.Runs[len(state.Runs)-1], cmp.Or(g.sync(ctx, state.Running()), unread)
}
