//go:build bench

package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
	"landbot/test/world"
)

// outcome is what became of one epic.
type outcome struct {
	verdict      string // such as "landed" or "waiting tests"
	said         string // all that landbot printed
	touchesTests bool
	extraRuns    int // beyond one of its merge, and any of main
}

// stage is a bare remote whose gate notes the tree of each run that it begins.
type stage struct {
	*world.World
	tb   testing.TB
	runs string
}

// newStage takes the gate's other keys, and the repository's.
func newStage(tb testing.TB, cache, command, gateKeys string, policy world.YAML) stage {
	tb.Helper()
	notes, err := os.MkdirTemp(cache, "runs-")
	testkit.Must(tb, err)
	tb.Cleanup(func() { testkit.Must(tb, os.RemoveAll(notes)) })
	runs := filepath.Join(notes, "trees")
	policy["rules"], policy["fence"] = `[{epic: "*", paths: ["**"]}]`, ""
	policy["gate"] = fmt.Sprintf("{command: %q, slots: 4, %s}", fmt.Sprintf("git rev-parse HEAD: >>'%s' && %s", runs, command), gateKeys)
	return stage{World: world.New(tb, world.Options{Policy: policy}), tb: tb, runs: runs}
}

// install puts the project on main as an old commit, so that the undo guard has nothing to say of it.
func (s stage) install(p project) {
	testkit.Must(s.tb, os.CopyFS(s.Work.Dir, os.DirFS(filepath.Join("testdata", p.name))))
	s.Work.Run("add", "-A")
	commit := s.Work.Command("commit", "-q", "-m", "the project")
	commit.Env = append(commit.Env, "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	testkit.Must(s.tb, commit.Run())
	s.Work.Commit("a recent commit", nil)
	s.Work.Run("push", "-q", "origin", "main")
}

// prepare does the work of an epic, and pushes it.
func (s stage) prepare(id string, edits []edit) *world.Epic {
	s.Start("claude/" + id)
	for _, edit := range edits {
		edit(s.tb, s.Work.Dir)
	}
	s.Work.Commit("work on "+id, nil)
	return s.Finish(id)
}

// land gives an epic to the real program.
func (s stage) land(epic *world.Epic) outcome {
	s.tb.Helper()
	main, mainTree := s.Main(), s.Server.Run("rev-parse", "main:")
	testkit.Must(s.tb, os.WriteFile(s.runs, nil, 0o600))
	out := s.Finished(s.Command("land", "--remote", s.Remote, "--json", epic.Line()))
	var result struct {
		Verdict, Error string
		Findings       []checks.Finding
	}
	if err := json.Unmarshal([]byte(out.Stdout), &result); err != nil || result.Error != "" || s.Holds(epic.SHA) != (result.Verdict == landed) {
		s.tb.Fatalf("landbot land exited %d, and main went from %s to %s:\n%s%s", out.Code, main, s.Main(), out.Stdout, out.Stderr)
	}
	verdict := []string{result.Verdict}
	for _, finding := range result.Findings {
		verdict = append(verdict, string(finding.Check))
	}
	var testPaths scope.Set
	if tests := s.Config().Repos[0].Tests; tests != nil {
		testPaths = tests.Paths
	}
	changed := strings.Split(s.Server.Run("diff", "--no-renames", "--name-only", string(main), string(epic.SHA)), "\n")
	trees := slices.DeleteFunc(strings.Fields(read(s.tb, "", s.runs)), func(tree string) bool { return tree == mainTree })
	return outcome{
		verdict: strings.Join(slices.Compact(verdict), " "), said: out.Stdout + out.Stderr,
		touchesTests: slices.ContainsFunc(changed, testPaths.Match), extraRuns: max(0, len(trees)-1),
	}
}

// try lands a change's epics on a fresh copy of the project, as far as the first that is stopped.
func (p project) try(tb testing.TB, c change, checked bool) []outcome {
	tb.Helper()
	cache := sharedCache(tb)
	gateKeys, policy := p.sandbox(tb, cache), world.YAML{}
	if checked {
		gateKeys += ", reports: [" + p.report + "]"
		testKeys := slices.DeleteFunc([]string{p.testPaths, c.tests}, func(key string) bool { return key == "" })
		policy = world.YAML{"tests": "{" + strings.Join(testKeys, ", ") + "}", "guards": "{undo: true, files: true}"}
	}
	s := newStage(tb, cache, p.command, gateKeys, policy)
	s.install(p)
	var outcomes []outcome
	for i, edits := range c.epics {
		outcomes = append(outcomes, s.land(s.prepare(fmt.Sprint("e-", i+1), edits)))
		if outcomes[i].verdict != landed {
			break
		}
	}
	return outcomes
}
