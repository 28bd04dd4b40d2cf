package report

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/protocol/scope"
)

// Notice is a comment that is written once, with its marker.
func Notice(body string, marker Marker) string { return body + "\n\n" + marker.String() }

// Ignored answers a line, other than a READY, that changed nothing.
func Ignored(verb protocol.Verb, findings ...checks.Finding) string {
	what := string(verb) + " line"
	if verb == protocol.Brief {
		what = "brief"
	}
	return fmt.Sprintf("This %s changed nothing.\n\n%s", what, quote.Block(Findings(findings)))
}

// BriefRead answers a brief or grant with the epic's scope as landbot now reads it.
func BriefRead(line protocol.Line, assignment protocol.Assignment, briefed bool, limit scope.Set) string {
	rows := []string{"scope   that of the rule that matches"}
	if briefed {
		rows = []string{"branch  " + quote.OneLine(assignment.Branch), "scope   " + describe(assignment.Scope)}
	}
	rows = append(rows, "grants  "+describe(assignment.Grants))
	what := "brief"
	if line.Verb == protocol.Grant {
		what = "grant"
	}
	text := fmt.Sprintf("With this %s, landbot reads the scope of %s as:\n\n%s", what, line.Epic, quote.Block(strings.Join(rows, "\n")))
	var beyond []string
	for _, pattern := range slices.Concat(assignment.Scope.Allow, assignment.Scope.NewOnly, assignment.Grants.Allow, assignment.Grants.NewOnly) {
		if !limit.Empty() && !slices.ContainsFunc(limit.Patterns(), func(outer string) bool { return scope.Covers(outer, pattern) }) {
			beyond = append(beyond, pattern)
		}
	}
	if len(beyond) > 0 {
		text += fmt.Sprintf("\n\nOf %s, only what lies within `brief_limit` (%s) counts.",
			quote.Code(quote.Clip(strings.Join(beyond, ", "), 2000)), quote.Code(strings.Join(limit.Patterns(), ", ")))
	}
	return text
}

func describe(paths protocol.Paths) string {
	parts := slices.Clone(paths.Allow)
	for _, pattern := range paths.NewOnly {
		parts = append(parts, pattern+" (new files only)")
	}
	for _, pattern := range paths.Not {
		parts = append(parts, "not "+pattern)
	}
	if len(parts) == 0 {
		return "none"
	}
	return quote.Clip(quote.OneLine(strings.Join(parts, ", ")), 20000)
}

// Unrecorded reports commits that reached a branch without a valid landing record.
func Unrecorded(branch string, first object.ID, problem string, count int) string {
	text := fmt.Sprintf("%s reached %s without a valid landing record: %s.", first.Short(), branch, strings.TrimSuffix(problem, "."))
	if count > 1 {
		text += fmt.Sprintf(" So did %s.", Count(count-1, "more commit"))
	}
	return text
}

// Rewritten reports a branch that no longer continues from where it was.
func Rewritten(branch string, was, is object.ID) string {
	return fmt.Sprintf("%s was rewritten: it moved from %s to %s, which does not continue from there.", branch, was.Short(), is.Short())
}

// StrayTag reports a protected tag that points at no landed commit.
func StrayTag(name string, target object.ID) string {
	return fmt.Sprintf("The protected tag %s points at %s, which is no commit of a protected branch.", name, target.Short())
}
