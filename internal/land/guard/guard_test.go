package guard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func TestABlobOverTheLimitCountsInAnyCommitUnlessTheBranchHasIt(t *testing.T) {
	const limit = 100
	large := func(letter string) string { return strings.Repeat(letter, limit+1) }
	repo := newBranch(t).start(t, files{"kept": large("k"), "dropped": large("d")})
	repo.land("drop", files{"dropped": gone})
	for rule, row := range map[string]struct {
		commits []files
		want    []string
	}{
		"at the limit":             {[]files{{"a": large("a")[1:]}}, nil},
		"over it, and named once":  {[]files{{"a": large("a"), "b": large("a")}}, []string{"a"}},
		"added and removed again":  {[]files{{"a": large("a")}, {"a": gone}}, []string{"a"}},
		"a new version":            {[]files{{"kept": large("a")}}, []string{"kept"}},
		"the branch's, moved":      {[]files{{"kept": gone, "a": large("k")}}, nil},
		"copied, beside a new one": {[]files{{"a": large("k"), "b": large("b")}}, []string{"b"}},
		"restored from its past":   {[]files{{"dropped": large("d")}}, nil},
	} {
		work := repo.tip
		for _, changes := range row.commits {
			work = repo.commits(1, "work", changes, work)
		}
		repo.merging(work, func(merge Merge) error {
			brought, err := merge.Repo.Brought(t.Context(), merge.Onto, work)
			testkit.Must(t, err)
			patches, err := merge.Repo.Patches(t.Context(), work, brought)
			testkit.Must(t, err)
			found, err := merge.Oversized(patches, limit)
			testkit.Must(t, err)
			found, err = merge.NotHeld(t.Context(), found)
			var paths []string
			for _, blob := range found {
				paths = append(paths, blob.Path)
			}
			if !slices.Equal(paths, row.want) {
				t.Errorf("%s: found %v", rule, found)
			}
			return err
		})
	}
}

func TestFilesFactsComeFromRealTrees(t *testing.T) {
	const conflict = "<<<<<<< a\n=======\n>>>>>>> b\n"
	handoff := `{"epic": "wc-3", "profile": "p", "session": "s", "branch": "b", "status": "working", "runs": ["run-listed", "run-theirs"]}`
	b := newBranch(t).start(t, files{
		"src/count": "", "src.go": "", "old": conflict, "handoff/wc-3.json": handoff,
		"runs/own.json": `{"epic": "WC-3"}`, "runs/run-listed.json": "{}", "runs/run-theirs.json": `{"epic": "wc-4"}`, "runs/unlisted.json": "{}",
	})
	work := b.commits(1, "work", files{
		"a-binary": "\x00" + strings.Repeat("x", 200_000), "old": gone, "moved": conflict, "new": "x\n<<<<<<< c\n=======\n>>>>>>> d\n",
		"src/Count": "", "src/link": "-> ../..", "src/.gitattributes": "* -merge", "handoff/wc-3.json": gone,
		"runs/own.json": gone, "runs/run-listed.json": gone, "runs/run-theirs.json": `{"epic": "wc-3"}`, "runs/unlisted.json": gone,
	}, b.tip)
	b.merging(work, func(merge Merge) error {
		facts, err := merge.Tree()
		testkit.Must(t, err)
		markers, err := merge.Markers()
		const want = "[{new 2 4}] [{src/Count src/count}] [{src/link ../.. false}] [{src/.gitattributes 1 * -merge}] [runs/own.json runs/run-listed.json]"
		if got := fmt.Sprint(markers, facts.Twins, facts.Escapes, facts.Attributes, facts.OwnRuns); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		return err
	})
}
