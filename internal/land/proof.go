package land

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/terms"
	"landbot/internal/life"
)

// maxGranted is how many bytes of granted test files are read, to see which tests they declare.
const maxGranted = 4 << 20

// testFacts is what git says about a merge's tests. Its zero value means that the check does not apply.
type testFacts struct {
	policy  checks.TestPolicy
	changes checks.SortedChanges
	edits   []checks.TestEdit
	asks    gate.Questions
}

// testsKey names trees, so the answer outlives a landing, which gives every merge a new commit.
type testsKey struct {
	sha, base, tree object.ID
	policy          string
}

// testsOf gathers what the tests check needs to know about a merge that passes every other check.
func (l *Lander) testsOf(ctx context.Context, base object.ID, request Request, judged judgement) (testFacts, error) {
	rule := terms.FirstRule(request.Rules, request.Epic, judged.facts.Work.Handoff.Content)
	policy, applies := terms.Tests(l.Policy, rule, life.Assign(request.Briefs, l.ledger.Of(request.Epic)))
	if !applies || l.Gate == nil {
		return testFacts{}, nil
	}
	key := testsKey{request.SHA, base, judged.merged.tree, fmt.Sprintf("%s %t %q", request.Epic.Key(), policy.RedFirst, policy.Granted)}
	tests, err := l.tests.get(key, func() (testFacts, error) {
		tests := testFacts{policy: policy, changes: checks.SortChanges(judged.facts, policy)}
		err := l.question(ctx, &tests, key)
		return tests, err
	})
	tests.asks.Bent = len(checks.BentTests(judged.facts, policy, tests.edits, checks.Doubts{})) > 0
	tests.asks.Approved = request.ClearsTests
	return tests, err
}

// question makes the trees that the gate is asked about.
func (l *Lander) question(ctx context.Context, tests *testFacts, key testsKey) error {
	repo, changes, asks := l.Mirror.Git(), tests.changes, &tests.asks
	undoing, granted, err := l.undoing(ctx, key, changes)
	if err != nil {
		return err
	}
	grantedPaths := pathsOf(changes.Granted)
	asks.Base = key.base
	asks.Terms = digest(fmt.Sprintf("%s %s %t %t %q", key.sha, tests.policy.Paths.Patterns(), tests.policy.RedFirst, tests.policy.ApproveEdits, grantedPaths))
	asks.Basis = digest(fmt.Sprintf("%s %v", asks.Terms, undoing))
	if asks.Granted, err = l.source(ctx, granted); err != nil {
		return err
	}
	if len(undoing) > 0 {
		if asks.Old, err = repo.Overlay(ctx, key.tree, undoing); err != nil {
			return err
		}
		// These two differ in tests alone, so a test that moves anywhere else shows as deleted.
		fates, err := repo.Fates(ctx, asks.Old, key.tree)
		if err != nil {
			return err
		}
		for _, fate := range fates {
			tests.edits = append(tests.edits, checks.TestEdit(fate))
		}
		if len(changes.Code)+len(changes.Granted) == 0 {
			asks.Old = key.base // but for evidence and ignored files it is that tree, which may have a run already
		}
	}
	if !tests.policy.RedFirst || len(changes.Code) == 0 {
		return nil
	}
	asks.Red = key.base
	if own := slices.Concat(changes.Tests, changes.Granted); len(own) > 0 {
		asks.Red, err = repo.Overlay(ctx, key.base, own)
	}
	return err
}

// undoing lists the changes that would give a merge back the tests that its base has, and apart
// from those the granted files.
func (l *Lander) undoing(ctx context.Context, key testsKey, changes checks.SortedChanges) (tests, granted []object.Change, err error) {
	if len(changes.Tests)+len(changes.Granted) == 0 {
		return nil, nil, nil
	}
	all, err := l.Mirror.Git().Diff(ctx, key.tree, key.base)
	among := func(some []object.Change) []object.Change {
		paths := map[string]bool{}
		for _, change := range some {
			paths[change.Path] = true
		}
		return slices.DeleteFunc(slices.Clone(all), func(change object.Change) bool { return !paths[change.Path] })
	}
	return among(changes.Tests), among(changes.Granted), err
}

// source joins the files that the changes write, as far as maxGranted goes.
func (l *Lander) source(ctx context.Context, changes []object.Change) (string, error) {
	var blobs []object.ID
	for _, change := range changes {
		if change.NewMode.IsRegular() {
			blobs = append(blobs, change.NewID)
		}
	}
	headers, err := l.Mirror.Git().Headers(ctx, blobs...)
	if err != nil {
		return "", err
	}
	room := maxGranted
	blobs = slices.DeleteFunc(blobs, func(id object.ID) bool {
		room -= headers[id].Size
		return room < 0
	})
	var source strings.Builder
	err = l.Mirror.Git().ReadObjects(ctx, blobs, func(_ object.ID, content []byte) error {
		source.WriteString(string(content) + "\n")
		return nil
	})
	return source.String(), err
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

func pathsOf(changes []object.Change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// needsRuns reports whether the tests check has anything to ask the gate, so that nothing may waive it.
func (t testFacts) needsRuns() bool { return t.policy.Reports || t.asks.Old != "" || t.asks.Red != "" }
