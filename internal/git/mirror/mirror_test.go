package mirror_test

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestPullHeadsListsEveryPullRequestAndNoLookalike(t *testing.T) {
	server := testkit.NewGit(t)
	shared, own := server.Commit("1", nil), server.Commit("2", nil)
	m := &mirror.Mirror{
		Dir:    filepath.Join(t.TempDir(), "mirror"),
		Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: server.Dir}, nil },
	}
	testkit.Must(t, m.Refresh(t.Context()))
	for ref, head := range map[string]object.ID{
		"refs/pull/1/head": shared, "refs/pull/12/head": shared, "refs/pull/3/head": own,
		"refs/pull/1/merge": own, "refs/pull/x/head": own, "refs/heads/refs/pull/4/head": own,
	} {
		server.Run("update-ref", ref, string(head))
	}
	heads, err := m.PullHeads(t.Context())
	slices.Sort(heads[shared])
	if err != nil || !maps.EqualFunc(heads, map[object.ID][]int{shared: {1, 12}, own: {3}}, slices.Equal) {
		t.Errorf("got %v (%v)", heads, err)
	}
}
