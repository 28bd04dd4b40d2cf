package report

import (
	"cmp"
	"fmt"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
)

// Reply is the one comment that a READY gets. Its last line is for machines.
func Reply(a life.Answer) string {
	parts, last := opening(a, quote.Code), MachineLine(a)
	hidden := a
	hidden.FollowUps = nil
	if len(a.Findings) > 0 {
		var dropped int
		hidden.Findings, dropped = fitting(a.Findings)
		parts = append(parts, quote.Block(Findings(hidden.Findings)))
		if dropped > 0 {
			parts = append(parts, fmt.Sprintf("%s did not fit here; `landbot check` lists them.", Count(dropped, "more finding")))
		}
	}
	parts = append(parts, progress(a, quote.Code)...)
	if a.Note != "" {
		parts = append(parts, a.Note)
	}
	if len(a.FollowUps) > 0 {
		parts = append(parts, "From the handoff:\n\n- "+strings.Join(a.FollowUps, "\n- "))
	}
	return strings.Join(append(parts, Marker{Key: a.Key, Answer: &hidden}.String(), last), "\n\n")
}

// Summary is the text of the landbot check run.
func Summary(a life.Answer) string {
	findings, _ := fitting(a.Findings)
	parts := opening(a, quote.Code)
	if len(findings) > 0 {
		parts = append(parts, quote.Block(Findings(findings)))
	}
	return strings.Join(parts, "\n\n")
}

// opening is an answer's headline, and after a landing what its record says, as paragraphs. code
// sets a user's text apart.
func opening(a life.Answer, code func(string) string) []string {
	parts := []string{Headline(a)}
	if a.State.Open() && a.Pause != nil {
		parts = append(parts, paused(a.Pause, code))
	}
	if a.State == life.Landed && a.Proof != nil {
		parts = append(parts, "Proof: "+strings.Join(ProofClauses(*a.Proof, a.Base), "; ")+".")
	}
	if a.State == life.Landed && len(a.Resolved) > 0 {
		paths := code(quote.Clip(strings.Join(a.Resolved, ", "), 2000))
		parts = append(parts, fmt.Sprintf("landbot settled conflicts in %s, keeping the lines of both sides. The gate passed on the result.", paths))
	}
	return parts
}

// paused says that a pause holds all landings. It is empty for nil.
func paused(pause *life.Pause, code func(string) string) string {
	if pause == nil {
		return ""
	}
	until := "an admin resumes them"
	if !pause.Until.IsZero() {
		until = Moment(pause.Until)
	}
	text := fmt.Sprintf("Landings are paused until %s. This keeps its place, and then goes on by itself.", until)
	if pause.Reason != "" {
		text += " The reason: " + code(pause.Reason)
	}
	return text
}

// Headline says in one sentence where a READY stands.
func Headline(a life.Answer) string {
	epic, base := cmp.Or(string(a.Epic), "This"), cmp.Or(a.Base, "the branch")
	switch a.State {
	case life.Waiting:
		return fmt.Sprintf("%s is waiting on: %s.", epic, checkList(a.Findings, ", "))
	case life.Refused:
		refusals := 0
		for _, finding := range a.Findings {
			if !finding.Waiting {
				refusals++
			}
		}
		return fmt.Sprintf("%s did not land: %s to fix.", epic, Count(refusals, "thing"))
	case life.Withdrawn:
		return fmt.Sprintf("%s is withdrawn, and will not land on this READY.", epic)
	case life.Landed:
		if a.Earlier {
			return fmt.Sprintf("%s is on %s already, by %s.", epic, base, a.Merge.Short())
		}
		return fmt.Sprintf("%s landed on %s as %s.", epic, base, a.Merge.Short())
	case life.Reverted:
		if a.Dropped {
			return fmt.Sprintf("%s landed on %s as %s, and is no longer on the branch.", epic, base, a.Merge.Short())
		}
		return fmt.Sprintf("%s landed on %s as %s, and was reverted by %s.", epic, base, a.Merge.Short(), a.Revert.Short())
	case life.Passed:
		return fmt.Sprintf("%s passes every check for %s.", epic, base)
	}
	return fmt.Sprintf("%s passes its checks, and is queued for %s at position %d.", epic, base, a.Position)
}

// MachineLine is the last line of a reply.
func MachineLine(a life.Answer) string {
	word, detail := strings.ToUpper(string(a.State)), ""
	switch a.State {
	case life.New, life.Passed:
		word = "QUEUED"
	case life.Waiting, life.Refused:
		detail = checkList(a.Findings, " ")
	case life.Landed:
		detail = string(a.Merge)
	case life.Reverted:
		detail = string(a.Revert)
	}
	return strings.TrimSpace(fmt.Sprintf("EPIC %s %s %s %s", cmp.Or(a.Epic, "-"), word, cmp.Or(a.SHA, "-"), detail))
}

func checkList(findings []checks.Finding, separator string) string {
	var names []string
	for _, id := range checks.Deciding(findings) {
		names = append(names, string(id))
	}
	return strings.Join(names, separator)
}
