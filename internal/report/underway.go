package report

import (
	"fmt"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/life"
)

var checkStates = map[ci.State]string{
	ci.Missing: "has not appeared", ci.Queued: "is queued", ci.Pending: "is running", ci.Success: "has passed",
	ci.Failure: "has failed", ci.Skipped: "was skipped", ci.Errored: "ended in an error", ci.TimedOut: "timed out",
}

// CheckState completes a sentence that begins with a check's name.
func CheckState(state ci.State) string { return checkStates[state] }

// Moment is a time as replies give it.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Progress says, in a sentence or two for each fact, how far a request has come. code sets a user's text apart.
func Progress(p life.Progress, base string, code func(string) string) []string {
	facts := []string{fmt.Sprintf("Its READY was heard at %s.", Moment(p.Heard))}
	if p.Position > 0 {
		facts[0] += fmt.Sprintf(" It is no. %d in the queue.", p.Position)
	}
	if p.Held != "" {
		facts = append(facts, fmt.Sprintf("Nothing lands for now: %s.", code(p.Held)))
	}
	if suspect := p.Suspect; suspect != nil {
		facts = append(facts, strings.TrimSpace(fmt.Sprintf("%s %s %s", Suspected(base), code(strings.TrimSuffix(suspect.What, ",")), code(suspect.URL))))
	}
	for _, run := range p.Runs {
		facts = append(facts, underway(run, base, code))
	}
	return facts
}

// Suspected says what a suspect waits for.
func Suspected(base string) string {
	return fmt.Sprintf("It failed the gate, and is refused if %s now passes without it.", base)
}

// Tested names what a run tests.
func Tested(run life.Run, base string) string {
	switch {
	case run.Question == checks.AskOld:
		return base + "'s tests on the new code"
	case run.Question == checks.AskRed:
		return "the new tests on " + base + "'s code"
	case run.Merges == 0:
		return base + " itself"
	}
	return base + " + " + Count(run.Merges, "merge")
}

func underway(run life.Run, base string, code func(string) string) string {
	where := "with its command"
	if run.Branch != "" {
		where = "on the branch " + code(run.Branch)
	}
	text := fmt.Sprintf("The gate has been running %s %s since %s, and gives up at %s.", Tested(run, base), where, Moment(run.Started), Moment(run.Deadline))
	for _, check := range run.Awaited {
		text += fmt.Sprintf(" The check %s %s", code(check.Name), CheckState(check.State))
		if check.URL != "" {
			text += " (" + code(check.URL) + ")"
		}
		text += "."
	}
	if len(run.Seen) > 0 {
		text += " Seen there: " + code(strings.Join(run.Seen, ", ")) + "."
	}
	return text
}

// progress is Progress as a part of a reply. It is empty for a request that has none to tell.
func progress(a life.Answer, code func(string) string) []string {
	if a.Progress == nil || !a.State.Open() {
		return nil
	}
	return []string{fmt.Sprintf("As of %s:\n\n- %s", Moment(a.Progress.At), strings.Join(Progress(*a.Progress, a.Base, code), "\n- "))}
}
