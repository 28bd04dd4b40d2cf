package gate_test

import (
	"testing"

	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

// changed is what Gitea's path filters see of a new branch.
func (r *rig) changed(candidate object.ID) string {
	return r.remote.Run("diff-tree", "--name-only", "--root", "--no-commit-id", "-r", string(candidate))
}

func TestCandidateIsOneCommitWithAllThatWouldLand(t *testing.T) {
	r := newRig(t)
	r.step(r.gate(byChecks(2), "main"), 2)
	candidate := r.candidate(2)
	if got := r.changed(candidate); got != "a\nb" || r.remote.Run("rev-list", "main.."+string(candidate)) != string(candidate) {
		t.Errorf("it changes %q, or brings other commits", got)
	}
}

func TestMainsCandidateChangesWhatTheSuspectDoes(t *testing.T) {
	r := newRig(t)
	g := r.gate(byChecks(1), "main")
	r.step(g, 1)
	testkit.Must(t, g.Landed(t.Context(), gate.Run{Tree: r.tips[0].Tree, Tested: r.tips[0].Tree, Outcome: gate.Outcome{Result: gate.Green}}, nil))
	r.board.states[r.candidate(1)] = ci.Failure
	if !r.step(g, 1).Rebuild {
		t.Fatal("the merge that failed on a green main is no suspect")
	}
	_, err := g.Step(t.Context(), gate.Chain{Tips: r.tips[:1], Suspects: r.tips[1:2]})
	testkit.Must(t, err)
	if got := r.changed(r.candidate(0)); got != "a" || r.remote.ID(string(r.candidate(0))+"^{tree}") != r.tips[0].Tree {
		t.Errorf("it changes %q, or lacks main's tree", got)
	}
}
