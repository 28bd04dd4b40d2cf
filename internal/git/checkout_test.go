package git

import (
	"os"
	"path/filepath"
	"testing"

	"landbot/test/testkit"
)

func TestRepositoryPlantedInACheckoutRunsNothing(t *testing.T) {
	g := testkit.NewGit(t)
	lib := testkit.NewGit(t)
	g.Run("update-index", "--add", "--cacheinfo", "160000,"+string(lib.Commit("lib", testkit.Files{"a": "a"}))+",lib")
	g.Run("commit", "-q", "-m", "a submodule")
	checkout, err := mirrorAt(filepath.Join(g.Dir, ".git")).CheckOut(t.Context(), g.ID("HEAD"), t.TempDir())
	testkit.Must(t, err)

	ran := filepath.Join(t.TempDir(), "ran")
	lib.Run("config", "core.fsmonitor", "touch "+ran)
	testkit.Must(t, os.CopyFS(filepath.Join(checkout.Dir, "lib"), os.DirFS(lib.Dir)))
	tree, err := checkout.Tree(t.Context())
	testkit.Must(t, err)
	if _, err := os.Stat(ran); err == nil || tree != g.ID("HEAD^{tree}") {
		t.Errorf("the planted command ran, or the tree changed to %s", tree)
	}
}
