package checks

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

const passed = "passed"

// run: a recorded run at the lane's head passed. The run file is believed over the handoff.
func run(f Facts) []Finding {
	if _, found := BelievedRun(f); found || !f.needsEvidence() || f.Work.Handoff.Missing {
		return nil
	}
	var findings []Finding
	lane, files := f.recordedLane(), f.Work.Runs
	newest := files[max(0, len(files)-1):]
	meant := newest
	if lane != nil {
		// A run at another head is an earlier one, whose faults no longer matter.
		earlier := func(file RunFile) bool { return file.head() != "" && file.head() != lane.Head }
		meant = slices.DeleteFunc(slices.Clone(files), earlier)
		atHead := slices.ContainsFunc(files, func(file RunFile) bool { return file.head() == lane.Head })
		if !atHead && (len(newest) == 0 || earlier(newest[0])) {
			meant = append(meant, newest...)
			findings = append(findings, Finding{
				Check: Run, Path: f.Work.Handoff.Path,
				Message: fmt.Sprintf("The handoff lists no run whose gates.head is the lane's head, %s.", lane.Head.Short()),
				Fix:     "Record the run, list its id under runs, and " + sayAgain,
			})
		}
	}
	for _, file := range meant {
		for _, problem := range runProblems(f, file) {
			message := fmt.Sprintf("%s: %s.", shown(file.Path), strings.TrimSuffix(problem, "."))
			findings = append(findings, Finding{Check: Run, Path: file.Path, Message: message, Fix: recordAnew})
		}
	}
	return advised(f, findings, handoff)
}

// head is the commit that a run was on, or empty if that cannot be read.
func (file RunFile) head() object.ID {
	if file.Content == nil {
		return ""
	}
	return file.Content.Head
}

// BelievedRun is the run that vouches for the work, if there is one.
func BelievedRun(f Facts) (RunFile, bool) {
	lane := f.recordedLane()
	for _, file := range f.Work.Runs {
		if lane != nil && file.head() == lane.Head && len(runProblems(f, file)) == 0 {
			return file, true
		}
	}
	return RunFile{}, false
}

func runProblems(f Facts, file RunFile) []string {
	content := file.Content
	if content == nil {
		return []string{file.Problem}
	}
	var problems []string
	if file.Problem != "" {
		problems = append(problems, file.Problem)
	}
	if content.Epic != "" && !content.Epic.Is(f.Epic) {
		problems = append(problems, fmt.Sprintf("it is a run of epic %s", shown(string(content.Epic))))
	}
	// A field that could not be read is empty, and is not also called wrong.
	unread := func(empty bool) bool { return empty && file.Problem != "" }
	if content.Status != passed && !unread(content.Status == "") {
		problems = append(problems, fmt.Sprintf("gates.status is %s, not passed", shown(content.Status)))
	}
	mayHavePassed := func(r protocol.Result) bool { return r.Outcome == passed || unread(r.Outcome == "") }
	if !slices.ContainsFunc(content.Results, mayHavePassed) && !unread(content.Results == nil) {
		problems = append(problems, "none of its results passed")
	}
	for _, result := range content.Results {
		bad := result.Outcome != passed && result.Outcome != "skipped" && !unread(result.Outcome == "")
		if bad && (blocks(result) || slices.Contains(f.Policy.Results, result.ID)) {
			problems = append(problems, fmt.Sprintf("the result %s is %s", shown(result.ID), shown(result.Outcome)))
		}
	}
	for _, id := range f.Policy.Results {
		if !slices.ContainsFunc(content.Results, func(r protocol.Result) bool { return r.ID == id && r.Outcome == passed }) {
			problems = append(problems, fmt.Sprintf("the required result %s did not pass", id))
		}
	}
	return problems
}

func blocks(result protocol.Result) bool {
	return result.Severity == nil || *result.Severity == "blocking"
}
