package track

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land/hosted"
	"landbot/internal/store"
	"landbot/test/testkit"
)

func TestAPullRequestThatCannotBeReadStopsNoOther(t *testing.T) {
	ctx, remote := t.Context(), testkit.NewGit(t)
	remote.Commit("start", testkit.Files{"a": "start\n"})
	var pulls []forge.Pull
	for i, branch := range []string{"wc-1", "wc-2", "wc-3"} {
		remote.Run("checkout", "-q", "-b", branch, "main")
		remote.Commit("work", testkit.Files{"a": branch})
		pulls = append(pulls, forge.Pull{Number: i + 1, Title: branch + ": work", Open: true, Base: "main", Branch: branch})
	}
	clone := &mirror.Mirror{
		Dir: filepath.Join(t.TempDir(), "mirror.git"), Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: remote.Dir}, nil },
	}
	testkit.Must(t, clone.Refresh(ctx))
	tree := string(remote.ID("wc-1^{tree}"))
	testkit.Must(t, os.Remove(filepath.Join(clone.Dir, "objects", tree[:2], tree[2:])))
	db, err := store.Open(ctx, "", t.TempDir())
	testkit.Must(t, err)
	defer func() { testkit.Must(t, db.Close()) }()

	policy := &config.Repo{Branches: []string{"main"}, Desk: &config.Desk{Collisions: true}}
	tracker := Tracker{Repo: "acme/a", Store: db, Hosted: &hosted.Repo{Mirror: clone, Policies: config.Policies{policy}}, Now: time.Now}
	if _, err := tracker.Step(ctx, pulls); err == nil || !strings.Contains(err.Error(), "follow #1") {
		t.Errorf("got %v", err)
	}
	notices, err := db.UnsentNotices(ctx, tracker.Repo)
	if err != nil || len(notices) != 2 || !strings.Contains(notices[0].Body, "#3 (`wc-3`)") {
		t.Errorf("got %+v, %v", notices, err)
	}
}
