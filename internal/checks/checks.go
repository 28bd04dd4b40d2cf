// Package checks judges a READY: facts in, findings out. It does no I/O.
package checks

import (
	"fmt"
	"slices"

	"landbot/internal/protocol"
)

// ID names a check.
type ID string

// The checks, in the order in which their findings are shown.
const (
	Line    ID = "line"
	Author  ID = "author"
	Head    ID = "head"
	After   ID = "after"
	Handoff ID = "handoff"
	Run     ID = "run"
	Lane    ID = "lane"
	Scope   ID = "scope"
	Fence   ID = "fence"
	Secrets ID = "secrets"
	Merge   ID = "merge"
	Undo    ID = "undo"
	Files   ID = "files"
	CI      ID = "ci"
	Review  ID = "review"
	Gate    ID = "gate"
	Tests   ID = "tests"
	// Desk and Retry are no checks: they name the two other things that a READY can wait for.
	Desk  ID = "desk"
	Retry ID = "retry"
)

// Finding is one thing that keeps a READY from landing.
type Finding struct {
	Check   ID     `json:"check"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	Waiting bool   `json:"waiting,omitempty"` // it may pass with no new commit, so it refuses nothing
	URL     string `json:"url,omitempty"`
	Output  string `json:"output,omitempty"` // the end of a failed command's output
	// Epic is the other epic that it waits for, if there is one.
	Epic protocol.EpicID `json:"epic,omitempty"`
	// Admin is what an admin must do, where no worker can mend it.
	Admin string `json:"admin,omitempty"`
	// Absent marks a check that has not appeared, until Aged has judged how long that may last.
	Absent bool `json:"-"`
}

// Verdict is what became of a READY.
type Verdict string

// The verdicts.
const (
	Pass          Verdict = "pass"
	Landed        Verdict = "landed"
	Refused       Verdict = "refused"
	Waiting       Verdict = "waiting"
	AlreadyLanded Verdict = "already-landed"
)

// MaxFindings is how many findings one check lists; one more counts the rest.
const MaxFindings = 100

// Judge runs every check that needs no gate.
func Judge(f Facts) []Finding {
	// On abandoned work the others would blame this epic for that work's files, with the wrong fix.
	if !f.Head.Known || len(abandoned(f)) > 0 {
		return head(f)
	}
	var findings []Finding
	for _, check := range []func(Facts) []Finding{head, after, handoff, run, lane, inScope, fence, secrets, merge, undo, files, required, review} {
		findings = append(findings, capped(check(f))...)
	}
	return findings
}

// JudgeForge runs only the checks whose facts can change while git's stay the same.
func JudgeForge(f Facts) []Finding { return slices.Concat(head(f), required(f), review(f)) }

func capped(findings []Finding) []Finding {
	if len(findings) <= MaxFindings {
		return findings
	}
	next := findings[MaxFindings]
	return append(findings[:MaxFindings], Finding{
		Check: next.Check, Waiting: next.Waiting,
		Message: fmt.Sprintf("%d more findings of this kind are not listed.", len(findings)-MaxFindings),
		Fix:     "Treat them like those above.",
	})
}

// VerdictOf is Refused, Waiting or Pass.
func VerdictOf(findings []Finding) Verdict {
	switch {
	case slices.ContainsFunc(findings, func(f Finding) bool { return !f.Waiting }):
		return Refused
	case len(findings) > 0:
		return Waiting
	}
	return Pass
}

// Deciding lists, once each, the checks behind the findings' verdict.
func Deciding(findings []Finding) []ID {
	waiting := VerdictOf(findings) == Waiting
	var ids []ID
	for _, finding := range findings {
		if finding.Waiting == waiting && !slices.Contains(ids, finding.Check) {
			ids = append(ids, finding.Check)
		}
	}
	return ids
}

// CutsCorners reports whether the findings show bent tests, a stale tree or files that must not land,
// through the epic's own doing.
func CutsCorners(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Check == Tests || !f.Waiting && (f.Check == Undo || f.Check == Files) })
}

// ExcusePredecessors turns into waiting each refusal that a READY meets only behind merges that
// have not landed: those in inChain that are not also in alone. It reports whether there was one.
func ExcusePredecessors(inChain, alone []Finding) (findings []Finding, excused bool) {
	for _, finding := range inChain {
		own := slices.ContainsFunc(alone, func(other Finding) bool {
			return !other.Waiting && other.Check == finding.Check && other.Path == finding.Path
		})
		if !finding.Waiting && !own {
			finding.Waiting, excused = true, true
			finding.Message += " That is so only behind an epic that has not landed yet."
			finding.Fix = "Nothing yet: landbot judges this again once that epic has landed or left the queue."
		}
		findings = append(findings, finding)
	}
	return findings, excused
}
