package land_test

import (
	"maps"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

// ignoring leaves out the files whose names are capital letters.
func ignoring(policy *config.Repo) { policy.Gate.Ignore = scope.MustSet("D", "E") }

func (l *line) wantTested(commit, by string) {
	l.Helper()
	if got := l.remote.Run("log", "-1", "--format=%(trailers:key=Landing-Tested,valueonly)", commit); !strings.HasPrefix(got, by) {
		l.Errorf("%s was tested %q, want %q", commit, got, by)
	}
}

func (l *line) wantMain(files string) {
	l.Helper()
	if got := strings.ReplaceAll(l.remote.Run("ls-tree", "--name-only", "main"), "\n", ""); got != files {
		l.Errorf("main has %q, want %q", got, files)
	}
}

func TestIgnoredChangesOvertakeAndCostNoRunOrProof(t *testing.T) {
	l := newLine(t, ignoring, func(policy *config.Repo) { policy.Tests = &config.Tests{Paths: scope.MustSet("t")} })
	l.lander.Gate.Rules.Slots = 9
	l.ask("proved", "main", testkit.Files{"p": "x", "t": "x"})
	const running = "a ab abc abcp abcpt"
	l.want("a pass, b pass, c pass, proved pass", running)
	before := l.candidates()
	l.ask("d", "main", testkit.Files{"D": "x"})
	l.ask("e", "main", testkit.Files{"E": "x"})
	l.batch.Hold = true
	l.want("a pass, b pass, c pass, proved pass, d pass, e pass", running)
	l.batch.Hold = false
	l.want("d landed, e landed", running)
	l.wantTested("main^", "by=ignored")
	l.want("a pass, b pass, c pass, proved pass", running)
	if after := l.candidates(); !maps.Equal(before, after) {
		t.Fatalf("the candidates were %v, and are %v", before, after)
	}
	l.answer("abcp", ci.Success)
	l.answer("abcpt", ci.Success)
	l.want("a landed, b landed, c landed, proved landed", running)
	l.wantTested("main", "by=gate candidate="+string(before["abcpt"]))
	l.wantMain("DEabcpt")
}

func TestIgnoredChangeOvertakesNothingThatItConflictsWithOrNeeds(t *testing.T) {
	l := newLine(t, ignoring)
	l.batch.Requests = nil
	l.ask("code", "main", testkit.Files{"D": "one", "x": "x"})
	l.ask("clash", "main", testkit.Files{"D": "other"})
	l.ask("after", "main", testkit.Files{"E": "x"})
	l.batch.Requests[2].Needs.Direct = []checks.Need{{Tie: checks.ByAfter, Epic: "code"}}
	l.want("code pass, clash waiting, after pass", "Dx")
	l.answer("Dx", ci.Success)
	l.want("code landed, after landed", "Dx")
	l.wantTested("main", "by=ignored")
	l.wantMain("DEx")
}

func TestOnARedMainTheWholeTreeIsTested(t *testing.T) {
	l := newLine(t, ignoring)
	l.batch.Requests = l.batch.Requests[:1]
	l.answer("a", ci.Failure)
	l.want("a pass", "")
	l.states[l.candidates()[""]] = ci.Failure
	l.want("", "")
	l.batch.Requests = nil
	l.ask("d", "main", testkit.Files{"D": "the cure"})
	l.want("d waiting", "D")
	l.answer("D", ci.Success)
	l.want("d landed", "D")
	l.wantTested("main", "by=gate")

	l.ask("e", "main", testkit.Files{"E": "x"})
	l.want("", "D") // the pass that finds main green again
	l.want("e landed", "")
}
