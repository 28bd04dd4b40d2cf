package git

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestResolutionAppliesToTheLiteralPathOnly(t *testing.T) {
	const odd, lookalike = `a [1]*"é.md`, `a 1x"é.md`
	g := testkit.NewGit(t)
	base := g.Commit("base", testkit.Files{odd: "", lookalike: ""})
	ours := g.Commit("ours", testkit.Files{odd: "ours\n", lookalike: "ours\n"})
	g.Run("checkout", "-q", string(base))
	theirs := g.Commit("theirs", testkit.Files{odd: "theirs\n", lookalike: "theirs\n"})
	merged, err := Open(g.Dir).Merge(t.Context(), ours, theirs, map[string]Resolution{odd: KeepBoth})
	testkit.Must(t, err)
	if kept := g.Run("cat-file", "blob", string(merged.Tree)+":"+odd); kept != "ours\ntheirs" || !slices.Equal(merged.Conflicts, []string{lookalike}) {
		t.Errorf("the file holds %q, and %q conflict", kept, merged.Conflicts)
	}
}

func TestUnknownObjectIsAnErrorAndNoConflict(t *testing.T) {
	g := testkit.NewGit(t)
	if merged, err := Open(g.Dir).Merge(t.Context(), g.Commit("base", nil), object.ID(strings.Repeat("1", 40)), nil); err == nil {
		t.Errorf("got %+v", merged)
	}
}

func TestArrivalIsTheMergeThatBroughtACommit(t *testing.T) {
	g := testkit.NewGit(t)
	base := g.Commit("base", nil)
	g.Run("checkout", "-q", "-b", "side")
	side := g.Commit("side", nil)
	g.Commit("more", nil)
	g.Run("checkout", "-q", "main")
	g.Run("merge", "-q", "--no-ff", "--no-edit", "side")
	merge, tip := g.ID("HEAD"), g.Commit("later", nil)
	for commit, want := range map[object.ID]object.ID{side: merge, base: base, tip: tip} {
		if got, err := Open(g.Dir).Arrival(t.Context(), commit, tip); err != nil || got != want {
			t.Errorf("%s arrived by %s (%v), want %s", commit, got, err, want)
		}
	}
}
