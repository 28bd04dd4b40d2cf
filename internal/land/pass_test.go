package land_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
	"landbot/internal/record/keys"
	"landbot/test/testkit"
)

// line is a lander with a gate of checks on a real remote, and the requests a, b and c.
type line struct {
	*testing.T
	remote, work *testkit.Git
	lander       *land.Lander
	batch        land.Batch
	states       map[object.ID]ci.State
	now          time.Time
}

func (l *line) Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	return l.Recheck(ctx, commit, required)
}

func (l *line) Recheck(_ context.Context, commit object.ID, _ []ci.Required) ([]ci.Result, error) {
	if state, found := l.states[commit]; found {
		return []ci.Result{{Name: "ci", State: state}}, nil
	}
	return []ci.Result{{Name: "ci", State: ci.Missing}}, nil
}

func newLine(t *testing.T, configure ...func(*config.Repo)) *line {
	t.Parallel()
	l := &line{T: t, remote: testkit.NewGit(t, "--bare"), states: map[object.ID]ci.State{}, now: time.Now().Add(-time.Hour)}
	l.work = testkit.NewGit(t)
	l.work.Commit("start", nil)
	l.work.Run("push", "-q", l.remote.Dir, "main")
	for _, key := range []string{"a", "b", "c"} {
		l.ask(key, "main", testkit.Files{key: key})
	}
	signer, err := keys.Signing("", t.TempDir())
	testkit.Must(t, err)
	remote := func(context.Context) (git.Remote, error) { return git.Remote{URL: l.remote.Dir}, nil }
	l.lander = &land.Lander{
		Repo: "acme/toy", Branch: "main", Signer: signer, Now: func() time.Time { return l.now },
		Mirror: &mirror.Mirror{Dir: filepath.Join(t.TempDir(), "mirror.git"), Remote: remote},
		Policy: &config.Repo{
			Gate:     &config.Gate{Checks: []config.Check{{Name: "ci"}}, Slots: 3, Timeout: time.Hour},
			Evidence: config.Evidence{HandoffDir: "handoff", RunsDir: "runs"},
		},
	}
	for _, change := range configure {
		change(l.lander.Policy)
	}
	l.lander.Gate, err = gate.New(l.lander.Policy, gate.Parts{Mirror: l.lander.Mirror, Folder: "main", Reader: l, Memory: &gate.Transient{}, Now: l.lander.Now})
	testkit.Must(t, err)
	l.want("a pass, b pass, c pass", "a ab abc")
	return l
}

// ask adds a request, on a branch of its own that starts at another.
func (l *line) ask(key, from string, files testkit.Files) {
	l.work.Run("checkout", "-q", "-b", key, from)
	l.batch.Requests = append(l.batch.Requests, land.Request{
		Key: key, Epic: protocol.EpicID(key), SHA: l.work.Commit(key, files), By: "worker", Queued: true,
		Pull: land.Pull{Base: "main", Branch: key}, Rules: []config.Rule{{Scope: scope.Scope{Paths: scope.MustSet("**")}}},
	})
	l.work.Run("push", "-q", l.remote.Dir, key)
}

// candidates maps each pushed candidate's files, run together, to its commit.
func (l *line) candidates() map[string]object.ID {
	found := map[string]object.ID{}
	for id := range strings.FieldsSeq(l.remote.Run("for-each-ref", "--format=%(objectname)", "refs/heads/landbot")) {
		found[strings.ReplaceAll(l.remote.Run("ls-tree", "--name-only", id), "\n", "")] = object.ID(id)
	}
	return found
}

// want makes one pass, and compares its outcomes and the candidates that are then on the remote.
// Requests that it settles leave the batch.
func (l *line) want(outcomes, candidates string) land.Result {
	l.Helper()
	l.now = l.now.Add(time.Second)
	testkit.Must(l, l.lander.Mirror.Refresh(l.Context()))
	result, err := l.lander.Pass(l.Context(), l.batch)
	testkit.Must(l, err)
	var told, pushed []string
	l.batch.Requests = slices.DeleteFunc(l.batch.Requests, func(request land.Request) bool {
		outcome, judged := result.Outcomes[request.Key]
		if outcome.Err != nil {
			outcome.Verdict = "error"
		}
		if judged {
			told = append(told, request.Key+" "+string(outcome.Verdict))
		}
		return outcome.Verdict == checks.Landed || outcome.Verdict == checks.Refused
	})
	for files := range l.candidates() {
		pushed = append(pushed, files)
	}
	slices.Sort(pushed)
	if strings.Join(told, ", ") != outcomes || strings.Join(pushed, " ") != candidates {
		l.Fatalf("got %q with the candidates %q, want %q and %q\n%+v", told, pushed, outcomes, candidates, result.Outcomes)
	}
	return result
}

func (l *line) answer(files string, state ci.State) { l.states[l.candidates()[files]] = state }

func TestUnknownRequestCostsNoRunAndMisjudgesNobody(t *testing.T) {
	l := newLine(t)
	whole := l.candidates()["abc"]
	l.batch.Requests[1].Unknown, l.batch.Requests[2].Pull.Draft = errors.New("502"), true
	l.want("a pass, b error", "a ab abc")
	l.answer("a", ci.Success)
	l.want("a landed, b error", "a ab abc")
	l.want("b error", "a ab abc")

	l.batch.Requests[0].Unknown, l.batch.Requests[1].Pull.Draft = nil, false
	l.states[whole] = ci.Success
	l.want("b landed, c landed", "a ab abc")
}

func TestRestGoOnWithoutAnOverdueRequest(t *testing.T) {
	l := newLine(t)
	l.batch.Requests[1].Unknown, l.batch.Requests[1].Overdue = errors.New("502"), true
	l.want("a pass, b error, c pass", "a ac")
}

func TestHoldKeepsEveryRunAndLandsNothing(t *testing.T) {
	l := newLine(t)
	l.answer("a", ci.Success)
	all := l.batch.Requests
	l.batch.Hold, l.batch.Requests = true, all[:1:1]
	l.want("a pass", "a ab abc")
	l.answer("abc", ci.Success)
	l.batch.Hold, l.batch.Requests = false, all
	l.want("a landed, b landed, c landed", "a ab abc")
}

// suspectB lands a, and lets b fail in a run that began later than a's.
func suspectB(t *testing.T) *line {
	l := newLine(t)
	l.answer("a", ci.Success)
	l.answer("ab", ci.Errored)
	l.want("a landed", "a ab abc")
	l.now = l.now.Add(time.Minute)
	l.want("b pass, c pass", "ab abc")
	l.answer("ab", ci.Failure)
	l.want("", "ab abc")
	result := l.want("b pass, c pass", "ac")
	if result.Outcomes["b"].Position != 1 || len(result.Suspects) != 1 || result.Suspects[0].Key != "b" || !slices.Equal(result.Chain, []string{"c"}) {
		t.Fatalf("got %+v", result)
	}
	return l
}

func TestSuspectIsRefusedWhenTheRestPass(t *testing.T) {
	l := suspectB(t)
	l.answer("ac", ci.Success)
	l.want("b refused, c landed", "ac")
}

func TestSuspectIsStillJudgedByTheOtherChecks(t *testing.T) {
	l := suspectB(t)
	l.batch.Requests[0].Pull.Closed = true
	if got := l.want("b refused, c pass", "ac").Outcomes["b"].Findings; got[0].Check == checks.Gate {
		t.Errorf("got %+v", got)
	}
}

func TestSuspectsRegainTheirPlacesWhenMainIsRed(t *testing.T) {
	l := suspectB(t)
	l.answer("ac", ci.Failure)
	l.want("", "ac")
	l.want("b pass, c pass", "a")
	l.answer("a", ci.Failure)
	l.want("", "a")
	if result := l.want("b waiting, c waiting", "abc"); result.MainRed == nil || !slices.Equal(result.Chain, []string{"b", "c"}) {
		t.Errorf("got %+v", result)
	}
}

func TestRememberedGreenThatTurnedRedDoesNotLand(t *testing.T) {
	l := newLine(t)
	l.answer("a", ci.Success)
	l.batch.Confirm = func(context.Context, []land.Request) (bool, error) { return false, nil }
	l.want("", "a ab abc")
	l.answer("a", ci.Failure)
	l.batch.Confirm = nil
	if result := l.want("", "a ab abc"); len(result.Finished) != 1 || result.Finished[0].Result != gate.Red {
		t.Errorf("got %+v", result)
	}
}

// The line's clock is an hour behind the commits' dates.
func TestTrialMergeIsNoOlderThanItsParents(t *testing.T) {
	l := newLine(t)
	// Trial merges are never pushed, and no ref holds them.
	clone := testkit.GitAt(t, l.lander.Mirror.Dir)
	objects := strings.Fields(clone.Run("cat-file", "--batch-all-objects", "--batch-check=%(objectname)"))
	merge := clone.Run(append([]string{"rev-list", "--merges", "--max-count=1"}, objects...)...)
	if dates := strings.Fields(clone.Run("show", "-s", "--format=%ct", merge, merge+"^2")); dates[0] < dates[1] {
		t.Errorf("the merge and its newer parent are dated %q", dates)
	}
}
