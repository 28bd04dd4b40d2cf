package git

import (
	"io"
	"testing"
	"testing/iotest"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestOnlyAnObjectThatWasReadWholeIsKnownToLackTheMark(t *testing.T) {
	g := testkit.NewGit(t)
	g.Commit("base", testkit.Files{"clean": "a MAR and a K", "marked": "it has a MARK in it"})
	clean, marked := g.ID("HEAD:clean"), g.ID("HEAD:marked")
	inPieces := func(size int) func(io.Reader) io.Reader {
		return func(r io.Reader) io.Reader { return io.MultiReader(io.LimitReader(r, int64(size)), r) }
	}
	for name, row := range map[string]struct {
		reading func(io.Reader) io.Reader
		known   bool
	}{
		"at once":             {inPieces(0), true},
		"byte by byte":        {iotest.OneByteReader, true},
		"cut within the mark": {inPieces(11), true},
		"only up to the mark": {func(r io.Reader) io.Reader { return io.LimitReader(r, 5) }, false},
	} {
		repo := Open(g.Dir).Sharing("MARK")
		testkit.Must(t, repo.StreamObjects(t.Context(), []object.ID{clean, marked}, func(stream *ObjectStream) error {
			for range 2 {
				content, err := stream.Next()
				testkit.Must(t, err)
				_, err = io.ReadAll(row.reading(content))
				testkit.Must(t, err)
			}
			return nil
		}))
		if size, known := repo.Unmarked(clean); known != row.known || known && size != 13 {
			t.Errorf("%s: the clean one has %d bytes, known: %t", name, size, known)
		}
		if _, known := repo.Unmarked(marked); known {
			t.Errorf("%s: the mark was missed", name)
		}
	}
}
