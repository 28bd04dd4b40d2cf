package git

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// The secret scan reads only what a patch names.
func TestAMergesPatchIsGitsOwn(t *testing.T) {
	repo, g := newMirror(t, "sha1")
	random := rand.New(rand.NewPCG(1, 2))
	var blobs []object.ID
	for _, content := range []string{"a", "b", "c"} {
		blob, err := repo.WriteBlob(t.Context(), []byte(content))
		testkit.Must(t, err)
		blobs = append(blobs, blob)
	}
	var folder func(depth int) object.ID
	folder = func(depth int) object.ID {
		entries := []rawEntry{{"100644", "a", blobs[random.IntN(3)]}}
		switch mode := []string{"100755", "120000", "160000", "", "40000", "40000", "40000", "40000"}[random.IntN(8)]; {
		case mode == "40000" && depth < 2:
			entries = append(entries, rawEntry{mode, "b", folder(depth + 1)})
		case mode != "" && mode != "40000":
			entries = append(entries, rawEntry{mode, "b", blobs[random.IntN(3)]})
		}
		return writeTree(t, repo, blobs[0], entries...)
	}
	commit := func(parents ...object.ID) object.ID {
		raw := fmt.Appendf(nil, "tree %s\n", folder(0))
		for _, parent := range parents {
			raw = fmt.Appendf(raw, "parent %s\n", parent)
		}
		raw = fmt.Appendf(raw, "author a <a@b> %[1]d +0000\ncommitter a <a@b> %[1]d +0000\n\nwork\n", random.Int32())
		id, err := repo.write(t.Context(), "commit", raw, blobs[0])
		testkit.Must(t, err)
		return id
	}
	var got []Patch
	var merges strings.Builder
	testkit.Must(t, repo.WithReader(t.Context(), func(reader *Reader) error {
		for n := range 200 {
			parents := []object.ID{commit(), commit(), commit()}[:2+n%2]
			patch, plain, err := reader.plainPatch(commit(parents...), parents)
			testkit.Must(t, err)
			if plain {
				got = append(got, patch)
				fmt.Fprintln(&merges, patch.Commit)
			}
		}
		return nil
	}))
	cmd := g.Command("diff-tree", "--stdin", "--always", "-r", "-c", "--raw", "-M", "-z", "--no-abbrev")
	cmd.Stdin = strings.NewReader(merges.String())
	out, err := cmd.Output()
	testkit.Must(t, err)
	want, err := readPatches(bufio.NewReader(bytes.NewReader(out)))
	testkit.Must(t, err)
	if len(got) < 50 || len(got) != len(want) {
		t.Fatalf("%d merges were plain, and git lists %d", len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("got %+v, want %+v", got[i], want[i])
		}
	}
}
