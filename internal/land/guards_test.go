package land

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

func TestGuardsStartGitOnlyForWhatTheyDoNotKnow(t *testing.T) {
	g := testkit.NewGit(t)
	base := g.Commit("base", testkit.Files{"f": "a\n"})
	request := Request{Epic: "wc-3", SHA: g.Commit("work", testkit.Files{"f": "b\n"})}
	g.Run("checkout", "-q", string(base))
	moved := g.Commit("other work", testkit.Files{"g": "c\n"})
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	l := &Lander{Policy: &config.Repo{}, Mirror: mirror.OfCheckout(git.Open(g.Dir), git.Remote{}, nil), Now: time.Now}
	const work = 6 // processes
	both := checks.Guards{Undo: true, Files: true, MaxFileSize: 100}
	for _, pass := range []struct {
		name string
		on   checks.Guards
		main object.ID
		gits int
	}{
		{"off, for the work alone", checks.Guards{}, base, work},
		{"off, again", checks.Guards{}, base, 0},
		{"on, after a restart", both, base, work + 1},
		{"again", both, base, 0},
		{"and again", both, base, 0},
		{"on a main that has moved", both, moved, 1},
	} {
		if strings.HasSuffix(pass.name, "restart") {
			l = &Lander{Policy: l.Policy, Mirror: l.Mirror, Now: l.Now}
		}
		onto := &chain{main: gate.Tip{Commit: pass.main, Tree: g.ID(string(pass.main) + "^{tree}")}}
		made, err := l.mergeOnto(t.Context(), onto, request)
		testkit.Must(t, err)
		testkit.Must(t, os.WriteFile(trace, nil, 0o600))
		_, _, err = l.inspect(t.Context(), pass.on, onto, request, made, nil)
		testkit.Must(t, err)
		traced, err := os.ReadFile(trace)
		testkit.Must(t, err)
		if got := strings.Count(string(traced), "built-in: git"); got != pass.gits {
			t.Errorf("%s: %d processes, want %d\n%s", pass.name, got, pass.gits, traced)
		}
		l.sweepMemos()
	}
}
