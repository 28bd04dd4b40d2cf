package git

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// newMirror is an empty mirror, and git in it.
func newMirror(t *testing.T, format string) (*Repo, *testkit.Git) {
	g := testkit.NewGit(t, "--bare", "--object-format="+format)
	return mirrorAt(g.Dir), g
}

// rawEntry is one name in a tree that a test writes as it likes.
type rawEntry struct {
	mode, name string
	id         object.ID
}

func writeTree(t *testing.T, repo *Repo, like object.ID, entries ...rawEntry) object.ID {
	var raw []byte
	for _, entry := range entries {
		hash, err := hex.DecodeString(string(entry.id))
		testkit.Must(t, err)
		raw = fmt.Appendf(raw, "%s %s\x00%s", entry.mode, entry.name, hash)
	}
	id, err := repo.write(t.Context(), "tree", raw, like)
	testkit.Must(t, err)
	return id
}

// The scope check rests on this diff, so it must agree with git's also on trees that git would never write.
func TestEditsAreGitsOwn(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		repo, g := newMirror(t, format)
		random := rand.New(rand.NewPCG(1, 2))
		var blobs []object.ID
		for _, content := range []string{"a", "b"} {
			blob, err := repo.WriteBlob(t.Context(), []byte(content))
			testkit.Must(t, err)
			blobs = append(blobs, blob)
		}
		trees := []object.ID{writeTree(t, repo, blobs[0])}
		for len(trees) < 150 {
			var entries []rawEntry
			for _, name := range []string{"a", "a-", "a.b", "a0", "b", "b", "é"} {
				mode := []string{"100644", "100664", "100755", "120000", "160000", "40000", "40000", "", "", ""}[random.IntN(10)]
				switch mode {
				case "":
				case "40000":
					entries = append(entries, rawEntry{mode, name, trees[random.IntN(min(len(trees), 12))]})
				default:
					entries = append(entries, rawEntry{mode, name, blobs[random.IntN(2)]})
				}
			}
			if random.IntN(4) == 0 {
				slices.Reverse(entries)
			}
			trees = append(trees, writeTree(t, repo, blobs[0], entries...))
		}
		var pairs, got strings.Builder
		for i, after := range trees[1:] {
			fmt.Fprintln(&pairs, trees[i], after)
			fmt.Fprintln(&got, trees[i], after)
			edits, err := repo.Edits(t.Context(), trees[i], after)
			testkit.Must(t, err)
			for _, e := range edits {
				fmt.Fprintf(&got, ":%s %s %s %s\t%s\n", e.OldMode, e.NewMode, e.OldID, e.NewID, e.Path)
			}
		}
		cmd := g.Command("-c", "core.quotePath=false", "diff-tree", "--stdin", "-r", "--no-renames", "--ignore-submodules=none")
		cmd.Stdin = strings.NewReader(pairs.String())
		out, err := cmd.Output()
		testkit.Must(t, err)
		if want := regexp.MustCompile(` [ADMT]\t`).ReplaceAllString(string(out), "\t"); got.String() != want {
			t.Errorf("%s: got\n%.2000s\nwant\n%.2000s", format, &got, want)
		}
	}
}

func TestBulkOfAFewTreesThatHoldEachOtherIsKnownAtOnce(t *testing.T) {
	repo, _ := newMirror(t, "sha1")
	blob, err := repo.WriteBlob(t.Context(), []byte("x"))
	testkit.Must(t, err)
	nest := func(inner rawEntry, width, depth int) object.ID {
		for range depth {
			var entries []rawEntry
			for n := range width {
				entries = append(entries, rawEntry{inner.mode, strconv.Itoa(n), inner.id})
			}
			inner = rawEntry{mode: "40000", id: writeTree(t, repo, blob, entries...)}
		}
		return inner.id
	}
	file, limit := rawEntry{mode: "100644", id: blob}, Bulk{Paths: 1000, Letters: 1 << 20, Depth: 20, Compared: 1 << 20}
	testkit.Must(t, repo.WithReader(t.Context(), func(reader *Reader) error {
		scale := Scale{Reader: reader, Limit: limit}
		if got, err := scale.Measure("", nest(file, 2, 3)); err != nil || got.Paths != 2+4+8 || got.Letters != 2*2+4*4+8*6 || got.Depth != 2 {
			t.Errorf("a small one measures %+v (%v)", got, err)
		}
		for name, tree := range map[string]object.ID{
			"files": nest(file, 10, 18), "empty folders": nest(rawEntry{mode: "40000", id: writeTree(t, repo, blob)}, 10, 18), "depth": nest(file, 1, 22),
		} {
			if got, err := scale.Measure("", tree); err != nil || !got.Exceeds(limit) {
				t.Errorf("%s: %+v (%v)", name, got, err)
			}
		}
		return nil
	}))
}

func TestPatchesNameWhatEachCommitWrites(t *testing.T) {
	g := testkit.NewGit(t)
	text := strings.Repeat("a line that stays\n", 20)
	base := g.Commit("base", testkit.Files{"old": text, "kept": "1\n"})
	g.Commit("edit and add", testkit.Files{"kept": "2\n", "new": "new\n"})
	g.Run("mv", "old", "moved")
	moved := g.Commit("move and edit", testkit.Files{"moved": text + "more\n"})
	g.Run("checkout", "-q", string(base))
	g.Commit("beside", testkit.Files{"side": "side\n"})
	g.Run("merge", "-q", "--no-commit", string(moved))
	tip := g.Commit("merge", testkit.Files{"evil": "evil\n"})

	repo := Open(g.Dir)
	graph, err := repo.Brought(t.Context(), base, tip)
	testkit.Must(t, err)
	patches, err := repo.Patches(t.Context(), tip, graph)
	testkit.Must(t, err)
	var got []string
	for _, patch := range patches {
		for _, file := range patch.Files {
			got = append(got, fmt.Sprint(file.Path, len(file.Before)))
		}
	}
	if want := "side0 kept1 new0 moved1 evil0"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
