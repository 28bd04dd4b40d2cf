package gate_test

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

func (r *rig) generator(command string) *gate.Generator {
	return &gate.Generator{Shell: r.shell(), Steps: rebuiltBy(command)}
}

func TestWhatARegenerateCommandMayLeave(t *testing.T) {
	r := newRig(t)
	for command, want := range map[string]string{
		"mkdir gen && touch gen/file && ln -s file gen/link": "",
		"mkfifo .gitignore": `left ".gitignore"`,
		"mkdir gen && echo '*' >gen/.gitignore && mkfifo gen/pipe": `left "gen/pipe"`,
		"mkfifo .git":         `left ".git"`,
		"ln -s a .gitmodules": `left ".gitmodules"`,
		"touch stray":         `changed "stray"`,
		"false":               "failed",
	} {
		_, got, err := r.generator(command).Rebuild(t.Context(), r.mirror.Git(), r.tips[1].Tree)
		testkit.Must(t, err)
		if (got.Result == gate.Red) != (want != "") || got.Result == gate.Inconclusive || !strings.Contains(got.What, want) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestOnlyWhatTheCommandMakesIsReproduced(t *testing.T) {
	r := newRig(t)
	base := r.work.Commit("base", testkit.Files{"source": "1\n", "gen/copy": "1\n", "gen/mod": "lib v1\n"})
	side := r.work.Commit("side", testkit.Files{"source": "2\n", "gen/copy": "2\n", "gen/new": "2\n", "gen/mod": "lib v2\n"})
	r.work.Run("push", "-q", r.remote.Dir, "HEAD:refs/heads/work")
	testkit.Must(t, r.mirror.Refresh(t.Context()))
	all := []string{"gen/copy", "gen/mod", "gen/new"}
	for command, want := range map[string][]string{
		"cp source gen/copy; cp source gen/new; sort -o gen/mod gen/mod": {"gen/mod"},
		"test source -nt gen/copy && cp source gen/copy":                 {"gen/mod", "gen/new"},
		"true":                      all,
		"cp source gen/copy; false": all,
	} {
		got, err := r.generator(command).Unreproduced(t.Context(), r.mirror.Git(), side, base, all)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", command, got, err, want)
		}
	}
}
