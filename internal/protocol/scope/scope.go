package scope

import "slices"

// Scope is what an epic may change.
type Scope struct {
	Paths   Set
	NewOnly Set     // may only be added, even where Paths covers them
	Except  Set     // wins over Paths and NewOnly
	Also    []Scope // grants: each allows its paths whatever the three sets above say
}

// Allows reports whether the path may change. added says that the path is new.
func (s Scope) Allows(path string, added bool) bool {
	return s.allowsItself(path, added) ||
		slices.ContainsFunc(s.Also, func(also Scope) bool { return also.Allows(path, added) })
}

func (s Scope) allowsItself(path string, added bool) bool {
	switch {
	case s.Except.Match(path):
		return false
	case s.NewOnly.Match(path):
		return added
	}
	return s.Paths.Match(path)
}

// Describe lists the scope for people, in the words of a brief.
func (s Scope) Describe() []string {
	var entries []string
	add := func(before string, set Set, after string) {
		for _, pattern := range set.patterns {
			entries = append(entries, before+pattern+after)
		}
	}
	add("", s.Paths, "")
	add("", s.NewOnly, " (new files only)")
	add("not ", s.Except, "")
	for _, also := range s.Also {
		entries = append(entries, also.Describe()...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry string) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}
