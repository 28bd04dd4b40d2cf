package checks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/protocol"
)

// advised adds the ways to good evidence to the fix of a check's first finding, unless an earlier
// check has them. The first is the one finding that no limit on a reply's size leaves out.
func advised(f Facts, findings []Finding, earlier ...func(Facts) []Finding) []Finding {
	if len(findings) == 0 || slices.ContainsFunc(earlier, func(check func(Facts) []Finding) bool { return len(check(f)) > 0 }) {
		return findings
	}
	findings[0].Fix += fmt.Sprintf("\nThe short way: `landbot submit %s -- <test command>` runs the tests, writes the evidence, and says READY.", f.Epic)
	if malformed(f) {
		findings[0].Fix += "\n" + skeleton(f)
	}
	return findings
}

// SplitFix parts a finding's own fix from the lines of advice on evidence that may follow it.
func (f Finding) SplitFix() (fix string, advice []string) {
	if f.Check != Handoff && f.Check != Run && f.Check != Lane {
		return f.Fix, nil
	}
	lines := strings.Split(f.Fix, "\n")
	return lines[0], lines[1:]
}

// malformed tells evidence that is missing or miswritten from a true report of work that is
// unfinished or fails. Only the first is helped by a skeleton, which says that all is well.
func malformed(f Facts) bool {
	file := f.Work.Handoff
	content := file.Content
	if content == nil || content.Lane == nil || len(file.Problems) > unfinished(content) || len(strangeness(f)) > 0 {
		return true
	}
	return !slices.ContainsFunc(f.Work.Runs, func(run RunFile) bool {
		if run.Content == nil || run.Problem != "" || run.Content.Head != content.Lane.Head {
			return false
		}
		lacks := func(id string) bool {
			return !slices.ContainsFunc(run.Content.Results, func(r protocol.Result) bool { return r.ID == id })
		}
		status := run.Content.Status
		return status == "failed" || status == "partial" || status == passed && len(run.Content.Results) > 0 && !slices.ContainsFunc(f.Policy.Results, lacks)
	})
}

// unfinished counts those of a handoff's problems that are about the work, not about the file.
func unfinished(content *protocol.Handoff) (count int) {
	if content.Status != ready {
		return 0
	}
	for _, child := range content.Children {
		if child.Outcome == "open" {
			count++
		}
	}
	for _, question := range content.Questions {
		if question.Blocking {
			count++
		}
	}
	return count
}

// newRunID names a run of the sha. It cannot be among the files that the sha holds.
func newRunID(f Facts) string { return fmt.Sprintf("run-%s-%s", f.Epic, f.SHA.Short()) }

// skeleton is a handoff and a run file that pass when they are committed on top of the sha.
func skeleton(f Facts) string {
	own := cmp.Or(f.Work.Handoff.Content, &protocol.Handoff{})
	kept := func(text, otherwise string) string {
		if text == "" || len(text) > 255 {
			return jsonString(otherwise)
		}
		return jsonString(text)
	}
	ids := f.Policy.Results
	if len(ids) == 0 {
		ids = []string{"test"}
	}
	var results []string
	for _, id := range ids {
		results = append(results, fmt.Sprintf(`{"id": %s, "outcome": "passed"}`, jsonString(id)))
	}
	return fmt.Sprintf(`By hand: run the tests on %[1]s, and if they pass, commit these two files on top of it.
%[2]s:
{"epic": "%[3]s", "profile": %[4]s, "session": %[5]s, "branch": %[6]s,
 "status": "ready", "runs": ["%[7]s"],
 "lane": {"verdict": "passed", "seconds": 0, "gates": [], "head": "%[8]s"}}
%[9]s:
{"epic": "%[3]s", "gates": {"status": "passed", "head": "%[8]s",
 "results": [%[10]s]}}`,
		f.SHA.Short(), f.Work.Handoff.Path, f.Epic, kept(own.Profile, "worker"), kept(own.Session, "by-hand"),
		kept(f.Pull.Branch, f.Policy.BranchPrefix+"YOUR-BRANCH"), newRunID(f), f.SHA, f.Policy.Layout.RunPath(newRunID(f)), strings.Join(results, ", "))
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string cannot fail to encode
	return string(encoded)
}
