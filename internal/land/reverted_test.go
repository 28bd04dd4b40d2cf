package land

import (
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/test/testkit"
)

func TestFootingsHoldWhereverTheRevertWasMade(t *testing.T) {
	g := testkit.NewGit(t)
	commit := func(name string, parents ...object.ID) object.ID {
		args := []string{"commit-tree", "-m", name, "HEAD^{tree}"}
		for _, parent := range parents {
			args = append(args, "-p", string(parent))
		}
		return object.ID(g.Run(args...))
	}
	base := g.Commit("base", nil)
	work := commit("work", base)
	ready := commit("handoff", work)
	merge := commit("land", base, ready)
	lander := &Lander{Mirror: mirror.OfCheckout(git.Open(g.Dir), git.Remote{}, nil)}
	for made, on := range map[string]object.ID{"on main": merge, "on the epic's branch": ready, "before the handoff": work} {
		revert := commit("revert", on)
		landing := life.Landing{Ready: ready, Merge: merge, Revert: life.Revert{Commit: revert}, Turned: commit("land the revert", merge, revert)}
		for name, row := range map[string]struct {
			from object.ID
			want footing
		}{
			"main before the landing": {base, footing{}},
			"the epic's branch":       {ready, footing{builtOn: true, stacked: true}},
			"the landing":             {merge, footing{builtOn: true}},
			"main after the revert":   {landing.Turned, footing{hasRevert: true}},
		} {
			got, err := lander.footings(t.Context(), []life.Landing{landing}, []object.ID{row.from})
			if err != nil || got[merge] != row.want {
				t.Errorf("with a revert made %s, work from %s has %+v (%v), want %+v", made, name, got[merge], err, row.want)
			}
		}
	}
}
