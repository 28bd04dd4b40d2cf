package clash

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

// lined is a file of ten lines that start with a name. Each replacement is a line's number and its new text.
func lined(name string, replacements ...string) string {
	var text strings.Builder
	for i := range 10 {
		fmt.Fprintf(&text, "%s line %d.\n", name, i+1)
	}
	for i := 0; i < len(replacements); i += 2 {
		replacements[i] = " " + replacements[i] + "."
	}
	return strings.NewReplacer(replacements...).Replace(text.String())
}

func TestConflictIsTracedToTheLandingsThatChangedThoseLines(t *testing.T) {
	t.Parallel()
	g := testkit.NewGit(t)
	base := g.Commit("base", testkit.Files{"a": lined("a"), "gone": lined("gone"), "old": lined("old"), "renamed": lined("renamed")})
	g.Commit("at 5", testkit.Files{"a": lined("a", "5", "x"), "old": lined("old", "2", "x"), "renamed": lined("renamed", "2", "x")})
	g.Commit("far away", testkit.Files{"a": lined("a", "5", "x", "1", "x\nx")})
	g.Commit("moved", testkit.Files{"old": testkit.Deleted, "new": lined("old", "2", "x")})
	waits := g.Commit("trial", testkit.Files{"gone": testkit.Deleted})
	g.Run("checkout", "-q", string(base))
	worker := g.Commit("work", testkit.Files{
		"a": lined("a", "5", "y\ny", "9", "y"), "gone": lined("gone", "1", "y"), "old": lined("old", "2", "y"),
		"renamed": testkit.Deleted, "here": lined("renamed", "2", "y"),
	})

	search := Search{Repo: git.Open(g.Dir), Onto: waits, Worker: worker, Waiting: map[object.ID]protocol.EpicID{waits: "wc-2"}}
	merge, err := merging.Merge(t.Context(), search.Repo, &config.Repo{}, waits, worker)
	testkit.Must(t, err)
	clashes, err := search.Conflicts(t.Context(), merge, merge.Conflicts)
	testkit.Must(t, err)
	for path, want := range map[string]string{"a": "[{5 6}] [at 5]", "gone": "[] [wc-2]", "new": "[{2 2}] [at 5]", "here": "[{2 2}] [at 5]"} {
		var names []string
		for _, landing := range clashes[path].With {
			names = append(names, landing.Subject+string(landing.Epic))
		}
		if got := fmt.Sprint(clashes[path].Lines, names); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestLandingWhoseWorkTheWorkerHasIsNotLacked(t *testing.T) {
	t.Parallel()
	g := testkit.NewGit(t)
	g.Commit("base", testkit.Files{"a": ""})
	g.Run("checkout", "-q", "-b", "stack")
	below := g.Commit("below", testkit.Files{"b": "b"})
	worker := g.Commit("above", testkit.Files{"c": "c"})
	g.Run("checkout", "-q", "main")
	g.Commit("other", testkit.Files{"d": "d"})
	g.Run("merge", "-q", "--no-ff", "-m", "landing", string(below))

	lacked, err := Search{Repo: git.Open(g.Dir), Onto: g.ID("main"), Worker: worker}.Lacked(t.Context())
	testkit.Must(t, err)
	changesD := func(change object.Change) bool { return change.Path == "d" }
	if lacked.Count != 1 || lacked.Newest[0].Subject != "other" || !slices.ContainsFunc(lacked.Newest[0].Changes, changesD) {
		t.Errorf("got %+v", lacked)
	}
}
