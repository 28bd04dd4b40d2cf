package gate_test

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/land/gate"
	"landbot/internal/land/sandbox"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

func (r *rig) generator(command string) *gate.Generator {
	box, err := sandbox.New(config.Sandbox{None: true}, nil)
	testkit.Must(r, err)
	return &gate.Generator{
		Shell: gate.Shell{Sandbox: box, Scratch: r.TempDir()},
		Steps: []config.Regenerate{{Paths: scope.MustSet("gen/"), Command: command}},
	}
}

func TestPanicInACommandsGoroutineEndsOnlyThatRun(t *testing.T) {
	r, ended := newRig(t), make(chan struct{})
	withoutSandbox := gate.Shell{Scratch: t.TempDir()}
	runner := &gate.Command{Mirror: r.mirror, Shell: withoutSandbox, Command: "true", Finished: func() { close(ended) }}
	defer runner.Close()
	run := gate.Run{Candidate: r.tips[1].Commit}
	testkit.Must(t, runner.Sync(t.Context(), []gate.Run{run}))
	<-ended
	if got, _ := runner.Outcome(t.Context(), run); got.Result != gate.Inconclusive || !strings.HasPrefix(got.Output, "panic") {
		t.Errorf("got %+v", got)
	}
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
		_, got, err := r.generator(command).Rebuild(t.Context(), r.mirror.Git(), r.tips[1])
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
