package checks

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/protocol"
)

const passed = "passed"

// run: a recorded run at the lane's head passed. The run file is believed over the handoff.
func run(f Facts) []Finding {
	lane := f.recordedLane()
	if lane == nil {
		return nil
	}
	if _, found := BelievedRun(f); found {
		return nil
	}
	var findings []Finding
	for _, file := range f.Work.Runs {
		if file.Content != nil && file.Content.Head != lane.Head {
			continue // an earlier run, at another head
		}
		for _, problem := range runProblems(f, file) {
			message := fmt.Sprintf("%s: %s.", shown(file.Path), strings.TrimSuffix(problem, "."))
			findings = append(findings, Finding{Check: Run, Path: file.Path, Message: message, Fix: recordAnew})
		}
	}
	if len(findings) > 0 {
		return findings
	}
	return []Finding{{
		Check: Run, Path: f.Work.Handoff.Path,
		Message: fmt.Sprintf("The handoff lists no run whose gates.head is the lane's head, %s.", lane.Head.Short()),
		Fix:     "Record the run, list its id under runs, and " + sayAgain,
	}}
}

// BelievedRun is the run that vouches for the work, if there is one.
func BelievedRun(f Facts) (RunFile, bool) {
	lane := f.recordedLane()
	for _, file := range f.Work.Runs {
		if lane != nil && file.Content != nil && file.Content.Head == lane.Head && len(runProblems(f, file)) == 0 {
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
	if content.Epic != "" && !content.Epic.Is(f.Epic) {
		problems = append(problems, fmt.Sprintf("it is a run of epic %s", shown(string(content.Epic))))
	}
	if content.Status != passed {
		problems = append(problems, fmt.Sprintf("gates.status is %s, not passed", shown(content.Status)))
	}
	if !slices.ContainsFunc(content.Results, func(r protocol.Result) bool { return r.Outcome == passed }) {
		problems = append(problems, "none of its results passed")
	}
	for _, result := range content.Results {
		bad := result.Outcome != passed && result.Outcome != "skipped"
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
