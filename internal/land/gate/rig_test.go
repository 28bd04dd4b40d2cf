package gate_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

// board holds the one check of each commit, as a forge would. Like the server's view of a forge,
// Checks may answer from what was read before, and Recheck never does.
type board struct {
	states, remembered map[object.ID]ci.State
	errs               map[object.ID]error
}

func (b *board) Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	if state, found := b.remembered[commit]; found {
		return []ci.Result{{Name: "ci", State: state}}, nil
	}
	return b.Recheck(ctx, commit, required)
}

func (b *board) Recheck(_ context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	var reported []ci.Check
	if state, found := b.states[commit]; found {
		reported = append(reported, ci.Check{Name: "ci", State: state})
	}
	return ci.Evaluate(required, reported), b.errs[commit]
}

// rig is a real remote and its mirror, with main and a chain of two commits on it.
type rig struct {
	*testing.T
	remote, work *testkit.Git
	mirror       *mirror.Mirror
	board        *board
	memory       *gate.Transient
	now          time.Time
	tips         []gate.Tip
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{
		T: t, remote: testkit.NewGit(t, "--bare"), work: testkit.NewGit(t), memory: &gate.Transient{}, now: time.Now(),
		board: &board{map[object.ID]ci.State{}, map[object.ID]ci.State{}, map[object.ID]error{}},
	}
	for _, name := range []string{"main", "a", "b"} {
		commit := r.work.Commit(name, testkit.Files{name: name})
		r.tips = append(r.tips, gate.Tip{Key: name, Commit: commit, Tree: r.work.ID("HEAD^{tree}")})
	}
	r.work.Run("push", "-q", r.remote.Dir, "HEAD~2:refs/heads/main", "HEAD:refs/heads/work")
	r.mirror = &mirror.Mirror{
		Dir: filepath.Join(t.TempDir(), "mirror.git"), Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: r.remote.Dir}, nil },
	}
	testkit.Must(t, r.mirror.Refresh(t.Context()))
	return r
}

func byChecks(slots int) *config.Repo {
	return &config.Repo{Gate: &config.Gate{Checks: []config.Check{{Name: "ci"}}, Slots: slots, Timeout: time.Hour}}
}

func (r *rig) gate(policy *config.Repo, folder string) *gate.Gate {
	g, err := gate.New(policy, gate.Parts{Mirror: r.mirror, Folder: folder, Reader: r.board, Memory: r.memory, Now: func() time.Time { return r.now }})
	testkit.Must(r, err)
	return g
}

// step is one step, a second later, on the first so many merges.
func (r *rig) step(g *gate.Gate, merges int) gate.Progress {
	r.Helper()
	r.now = r.now.Add(time.Second)
	progress, err := g.Step(r.Context(), gate.Chain{Tips: r.tips[:merges+1]})
	testkit.Must(r, err)
	return progress
}

// candidate is that of the run under way on a prefix.
func (r *rig) candidate(merges int) object.ID {
	r.Helper()
	state, err := r.memory.Load(r.Context())
	testkit.Must(r, err)
	for _, run := range state.Running() {
		if run.Tree == r.tips[merges].Tree {
			return run.Candidate
		}
	}
	r.Fatalf("prefix %d is not running: %+v", merges, state)
	return ""
}

// folders lists the folder of each branch under landbot/.
func (r *rig) folders() string {
	var folders []string
	for ref := range strings.FieldsSeq(r.remote.Run("for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/landbot")) {
		folders = append(folders, filepath.Dir(ref))
	}
	return strings.Join(folders, " ")
}

// declineAll makes the remote decline every push until lift is called.
func (r *rig) declineAll() (lift func()) {
	hook := filepath.Join(r.remote.Dir, "hooks", "pre-receive")
	testkit.Must(r, os.MkdirAll(filepath.Dir(hook), 0o755))
	testkit.Must(r, os.WriteFile(hook, []byte("#!/bin/sh\nexit 1\n"), 0o755))
	return func() { testkit.Must(r, os.Remove(hook)) }
}
