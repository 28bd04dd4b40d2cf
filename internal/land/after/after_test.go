package after

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// repo is every source of a graph. Epic wc-N has the pull request N, from the branch bN at the head bN.
type repo struct {
	epics    map[protocol.EpicID]life.Epic
	lines    map[protocol.EpicID][]life.Line
	pulls    map[int]life.Pull
	landings []life.Landing
	broken   error
}

func id(n int) protocol.EpicID { return protocol.EpicID(fmt.Sprint("wc-", n)) }

func newRepo(epics int) *repo {
	r := &repo{epics: map[protocol.EpicID]life.Epic{}, lines: map[protocol.EpicID][]life.Line{}, pulls: map[int]life.Pull{}}
	for n := 1; n <= epics; n++ {
		branch := fmt.Sprint("b", n)
		r.epics[id(n)] = life.Epic{ID: id(n), State: life.EpicWorking, Number: n}
		r.pulls[n] = life.Pull{Number: n, URL: fmt.Sprint("https://example.com/a/b/pull/", n), Open: true, Base: "main", Branch: branch, Head: object.ID(branch)}
	}
	return r
}

func (r *repo) Epic(_ context.Context, id protocol.EpicID) (life.Epic, error) {
	return r.epics[id], nil
}
func (r *repo) Lines(_ context.Context, id protocol.EpicID) ([]life.Line, error) {
	return r.lines[id], nil
}
func (r *repo) On(_ context.Context, number int) (protocol.EpicID, error) { return id(number), nil }
func (r *repo) Pull(_ context.Context, number int) (life.Pull, error) {
	return r.pulls[number], r.broken
}
func (r *repo) LiveHead(pull life.Pull) object.ID { return object.ID(pull.Branch) }

func (r *repo) OpenPulls() []life.Pull {
	return slices.DeleteFunc(slices.Collect(maps.Values(r.pulls)), func(pull life.Pull) bool { return !pull.Open })
}

func (r *repo) Of(epic protocol.EpicID) []life.Landing {
	return slices.DeleteFunc(slices.Clone(r.landings), func(landing life.Landing) bool { return landing.Epic != epic })
}

func (r *repo) ByPull(number int) (life.Landing, bool) {
	return r.find(func(landing life.Landing) bool { return landing.Pull == number })
}

func (r *repo) ByReady(sha object.ID) (life.Landing, bool) {
	return r.find(func(landing life.Landing) bool { return landing.Ready == sha })
}

func (r *repo) find(wanted func(life.Landing) bool) (life.Landing, bool) {
	if at := slices.IndexFunc(r.landings, wanted); at >= 0 {
		return r.landings[at], true
	}
	return life.Landing{}, false
}

func (r *repo) editPull(n int, change func(*life.Pull)) {
	pull := r.pulls[n]
	change(&pull)
	r.pulls[n] = pull
}

func (r *repo) after(n, other int) {
	r.lines[id(n)] = []life.Line{{Line: protocol.Line{Verb: protocol.After, After: []protocol.EpicID{id(other)}}}}
}

func (r *repo) dependsOn(n, other int) {
	r.editPull(n, func(pull *life.Pull) { pull.Body.Body = fmt.Sprint("Depends-On: #", other) })
}

func (r *repo) stack(n, other int) { r.target(n, fmt.Sprint("b", other)) }

func (r *repo) target(n int, base string) { r.editPull(n, func(pull *life.Pull) { pull.Base = base }) }

func (r *repo) close(n int, merged bool) {
	r.editPull(n, func(pull *life.Pull) { pull.Open, pull.Merged = false, merged })
}

func (r *repo) state(n int, state life.EpicState, base string) {
	r.epics[id(n)] = life.Epic{State: state, Number: n, Base: base}
}

func (r *repo) land(n, pull int, revert object.ID) {
	r.close(n, true)
	r.landings = append(r.landings, life.Landing{Epic: id(n), Pull: pull, Ready: r.pulls[pull].Head, Revert: life.Revert{Commit: revert}})
}

func (r *repo) needs(t *testing.T, n int) (checks.Needs, error) {
	governs := func(branch string) bool { return branch == "main" || branch == "stable" }
	graph := Graph{Branch: "main", Governs: governs, History: r, Epics: r, Pulls: r}
	return graph.Needs(t.Context(), id(n), r.pulls[n])
}

func TestHowFarANeedHasCome(t *testing.T) {
	for rule, row := range map[string]struct {
		given func(*repo)
		want  checks.Stage
	}{
		"open":                        {func(*repo) {}, checks.Underway},
		"refused, and still open":     {func(r *repo) { r.state(1, life.EpicReturned, "main") }, checks.Underway},
		"never heard of":              {func(r *repo) { delete(r.epics, id(1)); delete(r.pulls, 1) }, checks.Unheard},
		"landed":                      {func(r *repo) { r.land(1, 1, "") }, checks.Arrived},
		"reverted":                    {func(r *repo) { r.land(1, 1, "r") }, checks.TakenBack},
		"reverted, and mended":        {func(r *repo) { r.land(1, 1, "r"); r.land(1, 3, "") }, checks.Arrived},
		"dropped by a rewrite":        {func(r *repo) { r.close(1, true); r.state(1, life.EpicDropped, "main") }, checks.TakenBack},
		"landed by an override":       {func(r *repo) { r.state(1, life.EpicLanded, "main") }, checks.Arrived},
		"landed on another branch":    {func(r *repo) { r.state(1, life.EpicLanded, "stable") }, checks.Elsewhere},
		"merged by hand":              {func(r *repo) { r.close(1, true) }, checks.Arrived},
		"merged by hand into another": {func(r *repo) { r.close(1, true); r.target(1, "stable") }, checks.Elsewhere},
		"landed with no url":          {func(r *repo) { r.landings = []life.Landing{{Epic: id(1), Ready: "b1"}} }, checks.Arrived},
		"cancelled":                   {func(r *repo) { r.state(1, life.EpicCancelled, "") }, checks.Abandoned},
		"closed":                      {func(r *repo) { r.close(1, false) }, checks.Abandoned},
		"landed, and cancelled since": {func(r *repo) { r.land(1, 1, ""); r.state(1, life.EpicCancelled, "") }, checks.Arrived},
	} {
		for _, tie := range []func(*repo, int, int){(*repo).after, (*repo).dependsOn} {
			r := newRepo(3)
			tie(r, 2, 1)
			row.given(r)
			needs, err := r.needs(t, 2)
			if err != nil || len(needs.Direct) != 1 || needs.Direct[0].Stage != row.want || needs.Cycle != nil {
				t.Errorf("%s: got %#v, %v; want stage %d", rule, needs, err, row.want)
			}
		}
	}
}

func TestAStackIsANeedOnlyIfItRestsOnTheBranch(t *testing.T) {
	for rule, row := range map[string]struct {
		given func(*repo)
		want  []checks.Need
	}{
		"on an open pull request":   {func(*repo) {}, []checks.Need{{Epic: "wc-2", Pull: 2, Tie: checks.ByStack, Stage: checks.Underway, Head: "b2"}}},
		"whose own base has landed": {func(r *repo) { r.land(1, 1, "") }, []checks.Need{{Epic: "wc-2", Pull: 2, Tie: checks.ByStack, Stage: checks.Underway, Head: "b2"}}},
		"on one that has landed":    {func(r *repo) { r.land(2, 2, "") }, []checks.Need{{Epic: "wc-2", Pull: 2, Tie: checks.ByStack, Stage: checks.Arrived}}},
		"on one that was reverted":  {func(r *repo) { r.land(2, 2, "r") }, nil},
		"on one that was closed":    {func(r *repo) { r.close(2, false) }, nil},
		"for another branch":        {func(r *repo) { r.target(1, "stable") }, nil},
		"in a ring":                 {func(r *repo) { r.stack(1, 3) }, nil},
	} {
		r := newRepo(3)
		r.stack(2, 1)
		r.stack(3, 2)
		row.given(r)
		if needs, err := r.needs(t, 3); err != nil || !slices.Equal(needs.Direct, row.want) {
			t.Errorf("%s: got %#v, %v", rule, needs.Direct, err)
		}
	}
}

func TestACycleRunsThroughAnyTies(t *testing.T) {
	for want, given := range map[string]func(*repo){
		"wc-1":           func(r *repo) { r.after(1, 1) },
		"wc-2 wc-1":      func(r *repo) { r.after(1, 2); r.after(2, 1) },
		"wc-2 wc-3 wc-1": func(r *repo) { r.after(1, 2); r.dependsOn(2, 3); r.stack(3, 1) },
		"among others: ": func(r *repo) { r.after(1, 2); r.after(2, 3); r.after(3, 2) },
		"once landed: ":  func(r *repo) { r.after(1, 2); r.after(2, 1); r.land(2, 2, "") },
	} {
		r := newRepo(3)
		given(r)
		needs, err := r.needs(t, 1)
		var way []string
		for _, need := range needs.Cycle {
			way = append(way, string(need.Epic))
		}
		if got := strings.Join(way, " "); err != nil || got != want && (got != "" || !strings.HasSuffix(want, ": ")) {
			t.Errorf("want %q, got %q, %v", want, got, err)
		}
	}
}

func TestAChainHasALimit(t *testing.T) {
	r := newRepo(2 * checks.MaxAwaited)
	for n := 2; n <= 2*checks.MaxAwaited; n++ {
		r.after(n, n-1)
	}
	for n, want := range map[int]bool{checks.MaxAwaited + 1: false, checks.MaxAwaited + 2: true, 2 * checks.MaxAwaited: true} {
		if needs, err := r.needs(t, n); err != nil || needs.Excessive != want {
			t.Errorf("behind %d others: got %t, %v", n-1, needs.Excessive, err)
		}
	}
}

func TestWhatCannotBeReadIsNotDropped(t *testing.T) {
	r := newRepo(2)
	r.editPull(1, func(pull *life.Pull) { pull.Body.Body = "Depends-On: the parser" })
	if needs, err := r.needs(t, 1); err != nil || needs.Fault.Cause == "" {
		t.Errorf("an unreadable line gave %#v, %v", needs, err)
	}
	r.after(2, 1)
	r.broken = errors.New("502")
	if _, err := r.needs(t, 2); !errors.Is(err, r.broken) {
		t.Errorf("a forge's error gave %v", err)
	}
}
