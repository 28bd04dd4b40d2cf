package git

import (
	"context"
	"reflect"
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
	lacking := g.Commit("beyond", nil)
	for commit, want := range map[object.ID]object.ID{side: merge, base: base, tip: tip, lacking: tip} {
		if got, err := Open(g.Dir).Arrival(t.Context(), commit, tip); err != nil || got != want {
			t.Errorf("%s arrived by %s (%v), want %s", commit, got, err, want)
		}
	}
}

func TestUndoAndRedoCarryOneChangeAndKeepTheRest(t *testing.T) {
	g := testkit.NewGit(t)
	tree := func(files testkit.Files) object.ID { return g.ID(string(g.Commit("next", files)) + "^{tree}") }
	g.Commit("base", testkit.Files{"a": "1\n2\n3\n4\n"})
	change := g.Commit("change", testkit.Files{"a": "one\n2\n3\n4\n", "added": "x\n"})
	with := tree(testkit.Files{"a": "one\n2\n3\nfour\n"})
	without := tree(testkit.Files{"a": "1\n2\n3\nfour\n", "added": testkit.Deleted})
	clashing := tree(testkit.Files{"a": "uno\n2\n3\nfour\n"})
	repo := Open(g.Dir)
	for name, row := range map[string]struct {
		replay func(context.Context, object.ID, object.ID) (Merged, error)
		want   object.ID
	}{"undo": {repo.Undo, without}, "redo": {repo.Redo, with}} {
		for _, start := range []object.ID{with, without} {
			merged, err := row.replay(t.Context(), start, change)
			if err != nil || merged.Tree != row.want || len(merged.Conflicts) > 0 {
				t.Errorf("%s in %s gave %+v (%v), want %s", name, start, merged, err, row.want)
			}
		}
		merged, err := row.replay(t.Context(), clashing, change)
		if err != nil || !slices.Equal(merged.Conflicts, []string{"a"}) {
			t.Errorf("%s over another edit gave %+v (%v)", name, merged, err)
		}
		_, err = row.replay(t.Context(), with, object.ID(strings.Repeat("1", 40)))
		if err == nil {
			t.Errorf("%s of an unknown commit gave no error", name)
		}
	}
}

func TestManyMergesInOneProcessAreEachItsOwn(t *testing.T) {
	g := testkit.NewGit(t)
	base := g.Commit("base", testkit.Files{"f": "1\n2\n3\n4\n5\n"})
	main := g.Commit("main", testkit.Files{"f": "one\n2\n3\n4\n5\n"})
	var pairs []Pair
	for _, files := range []testkit.Files{{"g": "new\n"}, {"f": "uno\n2\n3\n4\n5\n"}, {"f": "1\n2\n3\n4\nfive\n"}} {
		g.Run("checkout", "-q", string(base))
		pairs = append(pairs, Pair{main, g.Commit("work", files)})
	}
	repo, unknown := Open(g.Dir), Pair{main, object.ID(strings.Repeat("1", 40))}
	all := repo.MergeAll(t.Context(), append(slices.Clone(pairs), unknown))
	for _, pair := range pairs {
		alone, err := repo.Merge(t.Context(), pair.Ours, pair.Theirs, nil)
		if err != nil || !reflect.DeepEqual(all[pair], alone) {
			t.Errorf("among others %+v, and alone %+v (%v)", all[pair], alone, err)
		}
	}
	if _, made := all[unknown]; made {
		t.Error("a merge that failed has a result")
	}
}
