package testreport

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Missing is the status, among lost tests, of one that the later report does not name.
const Missing Status = "missing"

// Lost lists the tests that passed before and did not pass after, as they ended then. A test that
// has only moved to another group counts as itself. A nil report names no test.
func Lost(before, after *Report) []Test {
	var lost []Test
	align(before, after, func(old, now *Test) {
		switch {
		case old.Status != Passed:
		case now == nil:
			lost = append(lost, Test{Group: old.Group, Name: old.Name, Status: Missing})
		case now.Status != Passed:
			lost = append(lost, *now)
		}
	})
	return lost
}

// Gained lists the tests that pass after, and did not pass before. before gives each its status,
// which is Missing for a new one.
func Gained(before, after *Report) []Test { return Lost(after, before) }

// align calls visit for each test of before, with its match in after or else nil.
func align(before, after *Report, visit func(old, now *Test)) {
	var (
		olds, nows = before.tests(), after.tests()
		gone       []*Test
		arrived    = map[string][]*Test{} // by name
	)
	for len(olds) > 0 || len(nows) > 0 {
		switch order := firstOf(olds, nows); {
		case order < 0:
			gone, olds = append(gone, &olds[0]), olds[1:]
		case order > 0:
			arrived[nows[0].Name], nows = append(arrived[nows[0].Name], &nows[0]), nows[1:]
		default:
			visit(&olds[0], &nows[0])
			olds, nows = olds[1:], nows[1:]
		}
	}
	for _, old := range gone {
		namesakes := arrived[old.Name]
		if len(namesakes) == 0 {
			visit(old, nil)
			continue
		}
		visit(old, namesakes[0])
		arrived[old.Name] = namesakes[1:]
	}
}

// firstOf is negative if the next test in order is among olds alone, and positive if among nows alone.
func firstOf(olds, nows []Test) int {
	if len(olds) == 0 || len(nows) == 0 {
		return len(nows) - len(olds)
	}
	return cmp.Or(cmp.Compare(olds[0].Group, nows[0].Group), cmp.Compare(olds[0].Name, nows[0].Name))
}

func (r *Report) tests() []Test {
	if r == nil {
		return nil
	}
	return r.Tests
}

// Breakages is Broken, also of a nil report.
func (r *Report) Breakages() []Breakage {
	if r == nil {
		return nil
	}
	return r.Broken
}

// BrokenAnew lists the groups that are broken after, and were not before.
func BrokenAnew(before, after *Report) []Breakage {
	return slices.DeleteFunc(slices.Clone(after.Breakages()), func(now Breakage) bool {
		return slices.ContainsFunc(before.Breakages(), func(old Breakage) bool { return old.Group == now.Group })
	})
}

// DeclaredIn reports whether source code holds the test's name as a whole word. Reports do not say
// which file a test is in, and this works for any language.
func (t Test) DeclaredIn(source string) bool {
	name := t.Name
	if at := strings.LastIndex(name, " > "); at >= 0 {
		name = name[at+len(" > "):] // vitest puts the enclosing suites first
	}
	if name == "" || !strings.Contains(source, name) {
		return false
	}
	whole, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(name) + `(\W|$)`)
	return err == nil && whole.MatchString(source)
}

// Listed reports whether one of the names means the test with this id. A name may leave out the
// folders at the start, as people do with a Go package's path.
func Listed(names []string, id string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		folders, ends := strings.CutSuffix(id, name)
		return ends && (folders == "" || strings.HasSuffix(folders, "/"))
	})
}
