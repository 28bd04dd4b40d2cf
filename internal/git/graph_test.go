package git

import (
	"maps"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestArrivalsPlaceEachCommitAtTheMergeThatFirstBroughtIt(t *testing.T) {
	g := testkit.NewGit(t)
	commit := func(name string, parents ...object.ID) object.ID {
		args := []string{"commit-tree", "-m", name, "HEAD^{tree}"}
		for _, parent := range parents {
			args = append(args, "-p", string(parent))
		}
		return object.ID(g.Run(args...))
	}
	base := g.Commit("base", nil)
	side, direct, root := commit("side", base), commit("direct", base), commit("unrelated")
	first, more := commit("first merge", direct, side), commit("more", side, direct)
	second, joined := commit("second merge", first, more), commit("joined", root, base)
	for tip, want := range map[object.ID]map[object.ID]Arrival{
		base:   {},
		second: {direct: {direct, 1}, side: {first, 2}, first: {first, 2}, more: {second, 3}, second: {second, 3}},
		joined: {root: {root, 1}, joined: {joined, 2}},
	} {
		got, err := Open(g.Dir).Arrivals(t.Context(), base, tip)
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("got  %v (%v)\nwant %v", got, err, want)
		}
	}
}

func TestLacksTakesAnyID(t *testing.T) {
	g := testkit.NewGit(t)
	base, tip, later := g.Commit("base", nil), g.Commit("tip", nil), g.Commit("later", nil)
	tree, unknown := g.ID("HEAD^{tree}"), object.ID(strings.Repeat("1", 40))
	for _, row := range []struct {
		ids  []object.ID
		want map[object.ID]bool
	}{
		{[]object.ID{base, tip, later, tree, unknown}, map[object.ID]bool{later: true, tree: true, unknown: true}},
		{[]object.ID{unknown}, map[object.ID]bool{unknown: true}},
		{nil, nil},
	} {
		got, err := Open(g.Dir).Lacks(t.Context(), tip, row.ids)
		if err != nil || !maps.Equal(got, row.want) {
			t.Errorf("of %v it lacks %v (%v)", row.ids, got, err)
		}
	}
}
