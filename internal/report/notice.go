package report

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/protocol/scope"
)

// Notice is a comment that is written once, with its marker.
func Notice(body string, marker Marker) string { return body + "\n\n" + marker.String() }

// Response answers a line that is no request. limit is the config's brief_limit.
func Response(r life.Response, limit scope.Set) string {
	if r.Findings != nil {
		return ignored(r.Line.Verb, r.Findings...)
	}
	if r.Line.Verb == protocol.After {
		return afterRead(r)
	}
	return briefRead(r.Line, r.Assignment, r.Briefed, limit)
}

// ignored answers a line that changed nothing.
func ignored(verb protocol.Verb, findings ...checks.Finding) string {
	what := string(verb) + " line"
	if verb == protocol.Brief {
		what = "brief"
	}
	return fmt.Sprintf("This %s changed nothing.\n\n%s", what, quote.Block(Findings(findings)))
}

// Delayed stands in for the reply to a READY that landbot cannot take in.
func Delayed() string {
	return "landbot has seen this READY, and cannot take it in yet. Its reply will follow.\n\n" + quote.Block(Findings([]checks.Finding{checks.Unchecked()}))
}

// briefRead answers a brief or grant with the epic's scope as landbot now reads it.
func briefRead(line protocol.Line, assignment protocol.Assignment, briefed bool, limit scope.Set) string {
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

// Replaced is the reason for the pause on a name that has passed to another repository.
func Replaced(name string, was, is int64) string {
	return fmt.Sprintf("%s is another repository now (id %d; it was %d), and nothing that was said in the old one counts. "+
		"To have landbot serve the new one, protect its branch, then run `landbot resume`.", name, is, was)
}

// NameTaken reports a login in the config that has passed to another account.
func NameTaken(login string, was, is int64) string {
	return fmt.Sprintf("The name %s has passed from account %d to account %d, which does not get its roles.", login, was, is)
}

// AcceptName says how an admin settles a taken name. AccountIDs follows it.
func AcceptName(forge string) string {
	return fmt.Sprintf("Correct the name in the config. Or, to give the new account its roles, add this under forges.%s and reload:", forge)
}

// AccountIDs is the config that accepts a login's new holder.
func AccountIDs(login string, id int64) string {
	return fmt.Sprintf("account_ids: {%q: %d}", login, id)
}
