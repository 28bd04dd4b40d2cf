package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestReaderStartsNoGitUntilItIsAsked(t *testing.T) {
	nowhere := Open(filepath.Join(t.TempDir(), "absent"))
	testkit.Must(t, nowhere.WithReader(t.Context(), func(reader *Reader) error {
		_, err := reader.Sizes(nil)
		return err
	}))
	err := nowhere.WithReader(t.Context(), func(reader *Reader) error {
		_, err := reader.Sizes(slices.Repeat([]object.ID{"HEAD"}, 20_000))
		return err
	})
	if err == nil {
		t.Error("a git that cannot start answered")
	}
}

func TestReaderEndsHoweverItIsLeft(t *testing.T) {
	g := testkit.NewGit(t)
	g.Commit("base", testkit.Files{"large": strings.Repeat("x", 1<<20)})
	large, repo, stopped := g.ID("HEAD:large"), Open(g.Dir), errors.New("stopped")
	stream := func(ctx context.Context, id object.ID, visit func() error) error {
		return repo.WithReader(ctx, func(reader *Reader) error {
			return reader.Stream([]object.ID{id, id}, func(int, *io.LimitedReader) error { return visit() })
		})
	}
	testkit.Must(t, repo.WithReader(t.Context(), func(reader *Reader) error {
		_, err := reader.Sizes(slices.Repeat([]object.ID{large}, 5000)) // more than a pipe holds, both ways
		return err
	}))
	if err := stream(t.Context(), large, func() error { return stopped }); !errors.Is(err, stopped) {
		t.Errorf("with answers unread: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := stream(ctx, large, func() error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	if _, failed := errors.AsType[*Error](stream(t.Context(), object.ID(strings.Repeat("1", 40)), nil)); !failed {
		t.Error("a missing object is no error of git's, so no mirror would be inspected")
	}
}

func TestMirrorKeepsItsProcessUnlessAnAnswerIsLeftUnread(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace")
	_, g := newMirror(t, "sha1")
	t.Setenv("GIT_TRACE", trace)
	repo := mirrorAt(g.Dir)
	read := func(content string, visitErr error) {
		t.Helper()
		id, err := repo.write(t.Context(), "blob", []byte(content), "")
		testkit.Must(t, err)
		err = repo.ReadObjects(t.Context(), []object.ID{id, id}, func(_ object.ID, got []byte) error {
			if string(got) != content {
				t.Errorf("asked for %q, and got %q", content, got)
			}
			return visitErr
		})
		if !errors.Is(err, visitErr) {
			t.Errorf("got %v", err)
		}
		repo.pool.expiry.Stop() // or a busy machine would decide the count
	}
	read("one", nil)
	read("two", nil)
	read("three", errors.New("stopped"))
	read("four", nil)
	repo.pool.empty()
	if traced, _ := os.ReadFile(trace); strings.Count(string(traced), "built-in: git cat-file") != 2 {
		t.Errorf("want two processes:\n%s", traced)
	}
	if _, err := repo.Headers(t.Context(), "HEAD\ninfo HEAD"); err == nil {
		t.Error("a name with a line break would put every later answer out of step")
	}
}
