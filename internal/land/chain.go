package land

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// chain is main and, on top of it, an unsigned merge for each request that passes.
type chain struct {
	main   gate.Tip
	merges []merge
	// bringers maps each commit that the merges bring to the sha that it came with.
	bringers map[object.ID]object.ID
	// suspects failed the gate and wait outside the chain. Each is merged onto main alone.
	suspects []merge
	// aside holds the merges whose proofs keep them out of the chain.
	aside []merge
	// express holds the merges that change only ignored files and may land ahead of the rest, untested.
	// It is nil where nothing is ignored.
	express *chain
	// provisional holds the keys whose outcome would change if part of the chain landed.
	provisional []string
	// shaken is set when a request that had a place could not be judged. The chain then ends
	// before it: going on without it would throw away valid runs, and misjudge those behind it.
	shaken bool
}

type merge struct {
	request Request
	judgement
	tests   testFacts
	proof   *record.Proof // set as it lands
	tip     gate.Tip
	ignored bool // it changes only ignored files
}

func newChain(main gate.Tip) *chain { return &chain{main: main, bringers: map[object.ID]object.ID{}} }

func (c *chain) end() gate.Tip {
	if len(c.merges) == 0 {
		return c.main
	}
	return c.merges[len(c.merges)-1].tip
}

func (c *chain) holds(epic protocol.EpicID) bool {
	return slices.ContainsFunc(c.merges, func(l merge) bool { return l.request.Epic.Is(epic) })
}

// reverts reports whether the chain is a revert. Nothing stands behind one, since what follows it
// must be judged by a branch that says what was reverted.
func (c *chain) reverts() bool { return len(c.merges) > 0 && c.merges[0].request.Recall != nil }

// build judges each request against the merge before it, and chains those that pass.
func (l *Lander) build(ctx context.Context, main gate.Tip, batch Batch, result *Result) (*chain, error) {
	built, bare := newChain(main), &chain{main: main}
	known, err := l.commits(ctx, batch.Requests)
	if err != nil {
		return nil, err
	}
	standings, err := l.standings(ctx, main, batch)
	if err != nil {
		return nil, err
	}
	if err := l.openExpress(ctx, built, batch); err != nil {
		return nil, err
	}
	l.unlanded = unlanded{main: main.Commit, shas: slices.DeleteFunc(slices.Collect(maps.Keys(known)), func(sha object.ID) bool { return !known[sha] })}
	defer func() { l.unlanded, l.waited = unlanded{}, waitedIn(result.Outcomes) }()
	requests := ordered(batch.Requests)
	room, position, foreseen := l.room(batch), 0, 0
	for i, request := range requests {
		standing, inWindow := standings[request.Key], len(built.merges) < room && !built.reverts()
		held := standing.Doubts != nil && !request.ClearsTests
		outside := standing.Suspect || standing.Aside || held
		switch {
		case request.Unknown != nil:
		case built.shaken:
			continue
		case !outside && !inWindow && request.Queued && !request.Pull.Closed:
			// Beyond the window a request is judged once, against main, and then only keeps its place.
			position++
			continue
		}
		onto := built
		if standing.Suspect || held || built.reverts() || !inWindow && !standing.Aside {
			onto = bare
		}
		batch.tell(fmt.Sprintf("checking %s (%d of %d)", request.Epic, i+1, len(requests)))
		if i >= foreseen && (onto == bare || l.waited[request.Key]) {
			alike, count := l.alike(requests[i:], known, inWindow)
			l.foresee(ctx, onto, alike)
			foreseen = i + count
		}
		outcome, passed, err := l.consider(ctx, onto, request, known[request.SHA], batch.Heads)
		if err == nil && outcome.Verdict == checks.Pass && !outside {
			err = l.expedite(ctx, built, &passed, batch)
		}
		hadPlace := standing.Suspect || standing.Aside || inWindow && (request.Queued || slices.Contains(l.chained, request.Key))
		excess, tooLarge := errors.AsType[checks.Excess](err)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case tooLarge:
			outcome = life.Outcome{Verdict: checks.Refused, Findings: []checks.Finding{excess.Finding()}, Head: request.SHA}
		case errors.Is(err, errPending):
			built.shaken = built.shaken || hadPlace
			continue
		case err != nil:
			outcome = life.Outcome{Err: err}
			built.shaken = built.shaken || hadPlace && !request.Overdue
		case outcome.Verdict == checks.Pass && held:
			if findings := checks.BentTests(passed.facts, passed.tests.policy, passed.tests.edits, *standing.Doubts); len(findings) > 0 {
				outcome.Verdict, outcome.Findings = checks.Waiting, findings
			}
			built.aside = append(built.aside, passed)
		case outcome.Verdict == checks.Pass:
			position++
			outcome.Position = position
			built.provisional = append(built.provisional, request.Key)
			built.place(passed, standing, inWindow)
		case outcome.Verdict == checks.Waiting && passed.behindOthers:
			built.provisional = append(built.provisional, request.Key)
		}
		result.Outcomes[request.Key] = outcome
	}
	return built, nil
}

// alike picks, from the front of the requests, those that are likely to be merged onto the same
// commit as the first, and says how many it has looked at. Within the window that ends where the
// chain may grow.
func (l *Lander) alike(requests []Request, known map[object.ID]bool, inWindow bool) (alike []Request, count int) {
	for _, request := range requests[:min(len(requests), mostForeseen)] {
		count++
		if request.Unknown == nil && known[request.SHA] && (inWindow || !request.Queued) {
			alike = append(alike, request)
		}
		if inWindow && !l.waited[request.Key] {
			break
		}
	}
	return alike, count
}

func waitedIn(outcomes map[string]life.Outcome) map[string]bool {
	waited := map[string]bool{}
	for key, outcome := range outcomes {
		if outcome.Verdict == checks.Waiting {
			waited[key] = true
		}
	}
	return waited
}

func (c *chain) place(passed merge, standing gate.Standing, inWindow bool) {
	switch {
	case standing.Suspect:
		c.suspects = append(c.suspects, passed)
	case standing.Aside:
		c.aside = append(c.aside, passed)
	case passed.ignored && len(c.merges) == 0:
		// To the gate it would be main, and might get a run. Further back it costs none, and holds the place of what needs it.
	case inWindow:
		c.add(passed)
	}
}

func (c *chain) add(passed merge) {
	c.merges = append(c.merges, passed)
	for commit := range passed.merged.brought {
		c.bringers[commit] = passed.request.SHA
	}
}

// standings says, by key, which requests the gate keeps out of the chain.
func (l *Lander) standings(ctx context.Context, main gate.Tip, batch Batch) (map[string]gate.Standing, error) {
	if l.Gate == nil || len(batch.Requests) == 0 {
		return nil, nil
	}
	return l.Gate.Standings(ctx, main)
}

// room is how many merges the chain may hold.
func (l *Lander) room(batch Batch) int {
	switch {
	case l.Policy.Observe:
		return 0 // nothing will land, so nothing stands behind anything
	case l.alone > 0:
		return 1
	case batch.Limit > 0:
		return batch.Limit
	case l.Gate != nil && l.Policy.Gate != nil:
		return l.Gate.Window()
	}
	return math.MaxInt
}

// commits says which of the requested shas are commits that the mirror has.
func (l *Lander) commits(ctx context.Context, requests []Request) (map[object.ID]bool, error) {
	var shas []object.ID
	for _, request := range requests {
		// In a SHA-256 repository git would take 40 digits for an abbreviation.
		if request.Unknown == nil && len(request.SHA) == len(l.Mirror.Tip(l.Branch)) {
			shas = append(shas, request.SHA)
		}
	}
	headers, err := l.Mirror.Git().Headers(ctx, shas...)
	known := map[object.ID]bool{}
	for _, sha := range shas {
		header, present := headers[sha]
		if !present && err == nil && l.Mirror.Seek(ctx, sha) {
			var fetched map[object.ID]git.Header
			fetched, err = l.Mirror.Git().Headers(ctx, sha)
			header = fetched[sha]
		}
		known[sha] = header.Type == "commit"
	}
	return known, err
}
