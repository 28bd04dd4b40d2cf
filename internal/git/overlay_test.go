package git

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestOverlayPutsFilesBackWhateverStandsInTheirWay(t *testing.T) {
	const odd = "a \"b\"\n\\é_test"
	for _, format := range []string{"sha1", "sha256"} {
		g := testkit.NewGit(t, "--object-format="+format)
		before := g.Commit("before", testkit.Files{"code": "1", "pkg/x_test": "x", odd: "1"})
		g.Run("rm", "-qr", "pkg")
		after := g.Commit("after", testkit.Files{"code": "2", "pkg": "a file now", odd: "2", "new_test": "n"})
		repo := Open(g.Dir)
		undoing, err := repo.Diff(t.Context(), after, before)
		testkit.Must(t, err)
		tree, err := repo.Overlay(t.Context(), after, slices.DeleteFunc(undoing, func(c object.Change) bool { return !strings.HasSuffix(c.Path, "_test") }))
		testkit.Must(t, err)
		if differs := g.Run("diff-tree", "-r", "--name-status", string(before), string(tree)); differs != "M\tcode" {
			t.Errorf("%s: it differs by %q", format, differs)
		}
	}
}

func TestFatesTellAddingFromTakingOut(t *testing.T) {
	lines := func(word string) string { return strings.Repeat(word+" is a line of some length\n", 10) }
	g := testkit.NewGit(t)
	before := g.Commit("before", testkit.Files{
		"added to": "1\n", "binary": "\x001", "changed": "1\n", "deleted": lines("d"), "mode": "m\n", "moved\tbinary": "\x00m", "shrunk": lines("s") + "end\n", "same": "s\n",
	})
	g.Commit("after", testkit.Files{
		"added to": "0\n1\n2\n", "binary": "\x002", "changed": "2\n", "deleted": testkit.Deleted, "new": lines("n"),
		"moved\tbinary": testkit.Deleted, "sub/moved": "\x00m", "shrunk": testkit.Deleted, "sub/shrunk": lines("s"),
	})
	g.Run("update-index", "--chmod=+x", "mode")
	got, err := Open(g.Dir).Fates(t.Context(), before, object.ID(g.Run("write-tree")))
	testkit.Must(t, err)
	want := []Fate{
		{"added to", "added to", false}, {"binary", "binary", true}, {"changed", "changed", true}, {"deleted", "", true},
		{"mode", "mode", true}, {"moved\tbinary", "sub/moved", false}, {"shrunk", "sub/shrunk", true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
