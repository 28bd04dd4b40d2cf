package git

import (
	"io"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestReadersOutlastASlowCommand(t *testing.T) {
	repo, _ := newMirror(t, "sha1")
	blob, err := repo.WriteBlob(t.Context(), []byte("x"))
	testkit.Must(t, err)
	testkit.Must(t, repo.ReadObjects(t.Context(), []object.ID{blob}, func(object.ID, []byte) error { return nil }))
	testkit.Must(t, repo.stream(t.Context(), call{args: []string{"version"}}, func(out io.Reader) error {
		repo.pool.empty()
		_, err := io.ReadAll(out)
		return err
	}))
	during := len(repo.pool.idle)
	repo.pool.empty()
	if during != 1 || len(repo.pool.idle) != 0 {
		t.Errorf("%d idle sessions stayed while a command ran, and %d after it", during, len(repo.pool.idle))
	}
}
