package git_test

import (
	"strings"
	"testing"

	"landbot/internal/git"
	"landbot/test/testkit"
)

func TestSieveMakesTheTreeThatGitWould(t *testing.T) {
	t.Parallel()
	work := testkit.NewGit(t)
	commit := work.Commit("all", testkit.Files{"a.md": "x", "docs/deep/b.md": "x", "src/a.md": "x", "src/a/b": "x", "src/a.go": "x", "kept/a.md": "x"})
	work.Run("update-index", "--add", "--cacheinfo", "120000,"+string(work.ID("HEAD:a.md"))+",link.md", "--cacheinfo", "160000,"+string(commit)+",sub.md")
	whole := work.ID(work.Run("write-tree"))
	asked := 0
	sieve := git.Sieve{Drops: func(path string) bool {
		asked++
		return strings.HasSuffix(path, ".md") && path != "kept/a.md"
	}}
	got, err := sieve.Sift(t.Context(), git.Open(work.Dir), whole)
	testkit.Must(t, err)
	work.Run("fsck", "--strict")
	work.Run("rm", "-q", "--cached", "a.md", "docs/deep/b.md", "src/a.md")
	if want := work.ID(work.Run("write-tree")); got != want {
		t.Errorf("got %s", work.Run("ls-tree", "-r", "-t", string(got)))
	}

	asked = 0
	if again, err := sieve.Sift(t.Context(), git.Open(work.Dir), got); err != nil || again != got || asked != 1 {
		t.Errorf("the sifted tree gave %s and %v, after %d questions; only src is new to it", again, err, asked)
	}
	sieve = git.Sieve{Drops: func(string) bool { return true }}
	if empty, err := sieve.Sift(t.Context(), git.Open(work.Dir), work.ID("HEAD^{tree}")); err != nil || work.Run("ls-tree", string(empty)) != "" {
		t.Errorf("dropping all gave %s and %v", empty, err)
	}
}
