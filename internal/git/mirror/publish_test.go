package mirror_test

import (
	"context"
	"maps"
	"path/filepath"
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestPushesSideBySideNoteOnlyWhatWentThrough(t *testing.T) {
	server := testkit.NewGit(t)
	old, next := server.Commit("1", nil), server.Commit("2", nil)
	m := &mirror.Mirror{
		Dir:    filepath.Join(t.TempDir(), "mirror"),
		Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: server.Dir}, nil },
	}
	testkit.Must(t, m.Refresh(t.Context()))
	// The server declines to move the branch that it has checked out.
	err := m.PublishApart(t.Context(), []map[string]object.ID{{"refs/heads/a": old, "refs/heads/b": next}, {"refs/heads/main": old}})
	noted := maps.Clone(m.Refs())
	testkit.Must(t, m.Refresh(t.Context()))
	if err == nil || len(noted) != 3 || !maps.Equal(noted, m.Refs()) {
		t.Errorf("got %v; the mirror noted %v, and the server has %v", err, noted, m.Refs())
	}
}
