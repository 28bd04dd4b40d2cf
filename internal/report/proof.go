package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/record"
)

// ProofClauses says what a proof showed, a clause for each thing that is known.
func ProofClauses(p record.Proof, base string) []string {
	base = cmp.Or(base, "the branch")
	old := map[record.Shown]string{
		record.Passed:   base + "'s tests pass on the new code",
		record.Failed:   base + "'s tests fail on the new code, which an owner approved",
		record.Unproven: base + "'s tests could not judge the new code, since they failed without it too",
	}
	red := map[record.Shown]string{
		record.Failed:   "the epic's tests fail without its change",
		record.Passed:   "the epic's tests also pass without its change",
		record.Unproven: "the epic's tests fail without its change, but " + base + " was red anyway",
	}
	clauses := []string{old[p.Old], red[p.Red], passedTests(p), cmp.Or(ChangedTests(&p), "no test file edited")}
	return slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" })
}

func passedTests(p record.Proof) string {
	switch {
	case p.Tests == 0:
		return ""
	case p.Added == 0:
		return Count(p.Tests, "test") + " passed"
	}
	return fmt.Sprintf("%s passed (%d new)", Count(p.Tests, "test"), p.Added)
}

// ChangedTests says what a landing did to the tests that were there before it, if anything.
func ChangedTests(p *record.Proof) string {
	if p == nil {
		return ""
	}
	var changes []string
	if p.Edited > 0 {
		changes = append(changes, Count(p.Edited, "test file")+" edited or deleted")
	}
	if p.Removed > 0 {
		changes = append(changes, Count(p.Removed, "test")+" removed or skipped")
	}
	return strings.Join(changes, ", ")
}
