package quote_test

import (
	"os/exec"
	"strings"
	"testing"

	"landbot/internal/protocol/quote"
	"landbot/test/testkit"
)

func TestAPastedCommandNamesExactlyItsPath(t *testing.T) {
	paths := []string{"a.go", "my  file", " a ", "it's $(here)", "a`b`", "a\nb", "a\n", `"q"`, `a\b`, "*", "[a].go", ":!a", "größe\u202e1", "\xff7", "~"}
	g, files := testkit.NewGit(t), testkit.Files{}
	for _, path := range paths {
		files[path] = path
	}
	g.Commit("odd names", files)
	for _, path := range paths {
		word := quote.Pathspec(path)
		cmd := exec.Command("bash", "-c", "git ls-files -z -- "+word)
		cmd.Dir, cmd.Env = g.Dir, g.Command().Env
		if named, err := cmd.Output(); err != nil || string(named) != path+"\x00" || strings.Contains(word, "`") || quote.OneLine(word) != word {
			t.Errorf("%q is written %s, which names %q (%v)", path, word, named, err)
		}
	}
	if plain, spaced := quote.Shell("src/größe_2.go"), quote.Shell("it's  here"); plain != "src/größe_2.go" || spaced != `'it'\''s  here'` {
		t.Errorf("ordinary names are written %s and %s", plain, spaced)
	}
}
