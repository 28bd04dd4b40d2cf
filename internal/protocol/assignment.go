package protocol

import (
	"errors"
	"slices"

	"landbot/internal/protocol/scope"
)

// Assignment is what an epic's briefs and grants come to.
type Assignment struct {
	Branch string `json:"branch,omitempty"`
	Scope  Paths  `json:"scope,omitzero"`
	Grants Paths  `json:"grants,omitzero"`
}

// Assign folds one epic's Brief and Grant lines, oldest first, and passes over any others. The
// first lapsed lines serve only "scope as before". The newest brief wins, and ends earlier grants.
// With no brief in force, briefed is false and the grants add to the rule's scope: see Widen.
func Assign(lines []Line, lapsed int) (a Assignment, briefed bool) {
	var last Paths
	for i, line := range lines {
		if line.Fault != nil || line.Brief == nil {
			continue
		}
		if line.Verb == Brief {
			if !line.Brief.KeepScope {
				last = Paths{}
			}
			last = last.then(line.Brief.Scope)
		}
		if i < lapsed {
			continue
		}
		if line.Verb == Brief {
			a, briefed = Assignment{Branch: line.Brief.Branch, Scope: last}, true
		}
		a.Grants = a.Grants.then(line.Brief.Grants)
	}
	return a, briefed
}

// then adds later paths. What they allow lifts the earlier restrictions that it covers, and their
// "new files" takes away nothing that was allowed outright.
func (p Paths) then(later Paths) Paths {
	next := Paths{Allow: slices.Concat(p.Allow, later.Allow)}
	for _, pattern := range p.NewOnly {
		if !coveredBy(later.Allow, pattern) {
			next.NewOnly = append(next.NewOnly, pattern)
		}
	}
	for _, pattern := range p.Not {
		switch {
		case coveredBy(later.Allow, pattern):
		case coveredBy(later.NewOnly, pattern):
			next.NewOnly = append(next.NewOnly, pattern)
		default:
			next.Not = append(next.Not, pattern)
		}
	}
	for _, pattern := range later.NewOnly {
		if !coveredBy(p.Allow, pattern) || coveredBy(p.Not, pattern) {
			next.NewOnly = append(next.NewOnly, pattern)
		}
	}
	return Paths{Allow: distinct(next.Allow), NewOnly: distinct(next.NewOnly), Not: distinct(append(next.Not, later.Not...))}
}

func coveredBy(patterns []string, inner string) bool {
	return slices.ContainsFunc(patterns, func(outer string) bool { return scope.Covers(outer, inner) })
}

func distinct(patterns []string) []string {
	var kept []string
	for _, pattern := range patterns {
		if !slices.Contains(kept, pattern) {
			kept = append(kept, pattern)
		}
	}
	return kept
}

// Compile returns what the brief allows: its scope, and its grants whatever the scope says.
func (a Assignment) Compile() (scope.Scope, error) {
	compiled, err := a.Scope.compile(false)
	if err != nil {
		return scope.Scope{}, err
	}
	return a.Widen(compiled)
}

// Widen adds the grants to a scope.
func (a Assignment) Widen(base scope.Scope) (scope.Scope, error) {
	if a.Grants.Empty() {
		return base, nil
	}
	granted, err := a.Grants.compile(true)
	if err != nil {
		return scope.Scope{}, err
	}
	base.Also = append(slices.Clip(base.Also), granted)
	return base, nil
}

// compile lets the narrower entry win: docs/a.md may be edited beside "docs/ (new files)". Among
// grants, which pile up over time, it also wins over a broader "not".
func (p Paths) compile(areGrants bool) (scope.Scope, error) {
	whole, err := p.sets()
	if err != nil {
		return scope.Scope{}, err
	}
	for i, pattern := range slices.Concat(p.Allow, p.NewOnly) {
		alone := Paths{Allow: []string{pattern}, NewOnly: withoutBroader(p.NewOnly, pattern), Not: p.Not}
		if areGrants {
			alone.Not = withoutBroader(p.Not, pattern)
		}
		if len(alone.Not) == len(p.Not) && (i >= len(p.Allow) || len(alone.NewOnly) == len(p.NewOnly)) {
			continue
		}
		// Other new-files entries may only restrict this one: beyond it, whole decides.
		alone.Not = slices.Clone(alone.Not)
		within := alone.NewOnly
		alone.NewOnly = nil
		for _, restricted := range within {
			if scope.Covers(pattern, restricted) {
				alone.NewOnly = append(alone.NewOnly, restricted)
			} else {
				alone.Not = append(alone.Not, restricted)
			}
		}
		exempt, err := alone.sets()
		if err != nil {
			return scope.Scope{}, err
		}
		whole.Also = append(whole.Also, exempt)
	}
	return whole, nil
}

func withoutBroader(patterns []string, pattern string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(other string) bool {
		return scope.Covers(other, pattern) && !scope.Covers(pattern, other)
	})
}

func (p Paths) sets() (scope.Scope, error) {
	paths, pathsErr := scope.NewSet(p.Allow...)
	newOnly, newOnlyErr := scope.NewSet(p.NewOnly...)
	except, exceptErr := scope.NewSet(p.Not...)
	return scope.Scope{Paths: paths, NewOnly: newOnly, Except: except}, errors.Join(pathsErr, newOnlyErr, exceptErr)
}
