package testreport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var (
	errManyTests = fmt.Errorf("takes the reports over the limit of %d tests", MaxTests)
	errLongIDs   = fmt.Errorf("takes the tests' names over the limit of %d MiB in all", MaxIDBytes>>20)
)

// key names a test or, without a name, a breakage.
type key struct{ group, name string }

// part is one result that a file gives: of a test, one of its parameters, or a Go subtest.
type part struct {
	group, name string // name is the whole test's
	subtest     bool
	status      Status
	output      string
}

// folded is what the parts of one test have said so far.
type folded struct {
	own, subtests Status
	output        excerpt
}

// status lets a Go test speak for itself, unless a subtest failed or the file lists only subtests.
func (f *folded) status() Status {
	if f.subtests == Failed {
		return Failed
	}
	return cmp.Or(f.own, f.subtests)
}

// weightier picks the status that speaks for both. A failure outweighs a pass even where the pass
// is a rerun's: JUnit keeps no order, so a rerun looks like -count=2, or like a second test of that
// name, and neither may wipe a failure out.
func weightier(a, b Status) Status {
	for _, status := range []Status{Failed, Passed} {
		if a == status || b == status {
			return status
		}
	}
	return Skipped
}

// tally gathers the results of all files.
type tally struct {
	entries     map[key]*folded
	idBytes     int
	outputBytes int
}

func (t *tally) add(p part) error {
	entry, err := t.entry(key{cleanName(p.group), cleanName(p.name)})
	if err != nil {
		return err
	}
	if p.subtest {
		entry.subtests = weightier(entry.subtests, p.status)
	} else {
		entry.own = weightier(entry.own, p.status)
	}
	if p.status == Failed && t.outputBytes+MaxOutputBytes <= MaxAllOutputBytes {
		t.outputBytes -= entry.output.size()
		entry.output.addLines(p.output)
		t.outputBytes += entry.output.size()
	}
	return nil
}

func (t *tally) addBreakage(group, output string) error {
	return t.add(part{group: group, status: Failed, output: output})
}

func (t *tally) entry(k key) (*folded, error) {
	if entry := t.entries[k]; entry != nil {
		return entry, nil
	}
	t.idBytes += len(k.group) + len(k.name)
	switch {
	case len(t.entries) >= MaxTests:
		return nil, errManyTests
	case t.idBytes > MaxIDBytes:
		return nil, errLongIDs
	case t.entries == nil:
		t.entries = map[key]*folded{}
	}
	t.entries[k] = &folded{}
	return t.entries[k], nil
}

func (t *tally) report() *Report {
	keys := slices.SortedFunc(maps.Keys(t.entries), func(a, b key) int {
		return cmp.Or(strings.Compare(a.group, b.group), strings.Compare(a.name, b.name))
	})
	report := &Report{}
	for _, k := range keys {
		entry := t.entries[k]
		output := cleanOutput(entry.output.String())
		if k.name == "" {
			report.Broken = append(report.Broken, Breakage{Group: k.group, Output: output})
		} else {
			report.Tests = append(report.Tests, Test{Group: k.group, Name: k.name, Status: entry.status(), Output: output})
		}
	}
	return report
}
