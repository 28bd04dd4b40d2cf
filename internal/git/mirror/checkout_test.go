package mirror_test

import (
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/test/testkit"
)

func TestACheckoutIsNeverRefreshed(t *testing.T) {
	t.Chdir(t.TempDir())
	work, server := testkit.NewGit(t), testkit.NewGit(t, "--bare")
	mine := work.Commit("only here", nil)
	err := mirror.OfCheckout(git.Open(work.Dir), git.Remote{URL: server.Dir}, nil).Refresh(t.Context())
	if err == nil || err.Error() != "a checkout is never refreshed as a mirror" || work.ID("main") != mine {
		t.Errorf("the refresh gave %v", err)
	}
}
