package land

import (
	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/land/merging"
)

// memo remembers what the current and the previous pass used.
type memo[K comparable, V any] struct{ current, previous map[K]V }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	value, found := m.current[key]
	if !found {
		value, found = m.previous[key]
	}
	if !found {
		var err error
		if value, err = compute(); err != nil {
			return value, err
		}
	}
	m.keep(key, value)
	return value, nil
}

func (m *memo[K, V]) keep(key K, value V) {
	if m.current == nil {
		m.current = map[K]V{}
	}
	m.current[key] = value
}

func (m *memo[K, V]) has(key K) bool {
	_, now := m.current[key]
	_, before := m.previous[key]
	return now || before
}

func (m *memo[K, V]) sweep() { m.current, m.previous = nil, m.current }

// memos is what a lander remembers of its mirror between passes.
type memos struct {
	weights  memo[growthKey, weighed]
	works    memo[workKey, checks.Work]
	results  memo[resultKey, merging.Result]
	merges   memo[mergeKey, merged]
	clashes  memo[clashesKey, map[string]checks.Clash]
	tests    memo[testsKey, testFacts]
	lackings memo[string, git.Graph] // by a root, and the commits that it may lack
	behinds  memo[string, int]       // by main, and the roots
	guards   guardMemos
	merger   merging.Merger
}

// sweep follows a pass that judged every request, and so used all that is worth remembering.
func (m *memos) sweep() {
	m.weights.sweep()
	m.works.sweep()
	m.results.sweep()
	m.merges.sweep()
	m.clashes.sweep()
	m.tests.sweep()
	m.lackings.sweep()
	m.behinds.sweep()
	m.guards.sweep()
}
