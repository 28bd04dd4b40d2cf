package git

import (
	"fmt"
	"regexp"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestLooseObjectsArePackedOnceThereAreMany(t *testing.T) {
	repo, g := newMirror(t, "sha1")
	var ids []object.ID
	for _, count := range []int{100, 2000} {
		for n := range count {
			id, err := repo.write(t.Context(), "blob", fmt.Append(nil, count, n), "")
			testkit.Must(t, err)
			ids = append(ids, id)
		}
		pruned, err := repo.Pack(t.Context())
		if left := len(repo.loose(256)); err != nil || pruned || left != count%2000 {
			t.Errorf("after %d more, %d are loose (%v)", count, left, err)
		}
	}
	for n := range mostPacks {
		_, err := repo.run(t.Context(), call{args: []string{"pack-objects", "-q", "objects/pack/pack"}, stdin: idLines(ids[n : n+1])})
		testkit.Must(t, err)
	}
	pruned, err := repo.Pack(t.Context())
	testkit.Must(t, err)
	present, err := repo.Headers(t.Context(), ids...)
	if counts := g.Run("count-objects", "-v"); err != nil || !pruned || len(present) != len(ids) || !regexp.MustCompile(`(?s)^count: 0\n.*packs: [12]\n`).MatchString(counts) {
		t.Errorf("%d of %d trial objects are left (%v):\n%s", len(present), len(ids), err, counts)
	}
}

// Each landing writes a new version of the folders of handoffs and runs, a little longer than the last.
func TestAPackHoldsWhatVersionsShareOnlyOnce(t *testing.T) {
	repo, g := newMirror(t, "sha1")
	var (
		version []byte
		id      object.ID
		err     error
	)
	for range 1500 {
		version = fmt.Appendln(version, id.Short())
		id, err = repo.write(t.Context(), "blob", version, "")
		testkit.Must(t, err)
	}
	_, err = repo.Pack(t.Context())
	testkit.Must(t, err)
	if counts := g.Run("count-objects", "-v"); !regexp.MustCompile(`(?s)^count: 0\n.*size-pack: \d{1,3}\n`).MatchString(counts) {
		t.Errorf("want one pack of under 1,000 KiB:\n%s", counts)
	}
}
