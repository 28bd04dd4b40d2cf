package report

import (
	"cmp"
	"fmt"
	"strings"

	"landbot/internal/checks"
)

// Reply is the one comment that a READY gets. Its last line is for machines.
func Reply(a Answer) string {
	parts, last := []string{Headline(a)}, MachineLine(a)
	hidden := a
	hidden.FollowUps = nil
	if len(a.Findings) > 0 {
		var dropped int
		hidden.Findings, dropped = fitting(a.Findings)
		parts = append(parts, Block(Findings(hidden.Findings)))
		if dropped > 0 {
			parts = append(parts, fmt.Sprintf("%s did not fit here; `landbot check` lists them.", Count(dropped, "more finding")))
		}
	}
	if a.Note != "" {
		parts = append(parts, a.Note)
	}
	if len(a.FollowUps) > 0 {
		parts = append(parts, "From the handoff:\n\n- "+strings.Join(a.FollowUps, "\n- "))
	}
	return strings.Join(append(parts, Marker{Key: a.Key, Answer: &hidden}.String(), last), "\n\n")
}

// Summary is the text of the landbot check run.
func Summary(a Answer) string {
	findings, _ := fitting(a.Findings)
	if len(findings) == 0 {
		return Headline(a)
	}
	return Headline(a) + "\n\n" + Block(Findings(findings))
}

// Headline says in one sentence where a READY stands.
func Headline(a Answer) string {
	epic, base := cmp.Or(string(a.Epic), "This"), cmp.Or(a.Base, "the branch")
	switch a.State {
	case Waiting:
		return fmt.Sprintf("%s is waiting on: %s.", epic, checkList(a.Findings, ", "))
	case Refused:
		refusals := 0
		for _, finding := range a.Findings {
			if !finding.Waiting {
				refusals++
			}
		}
		return fmt.Sprintf("%s did not land: %s to fix.", epic, Count(refusals, "thing"))
	case Withdrawn:
		return fmt.Sprintf("%s is withdrawn, and will not land on this READY.", epic)
	case Landed:
		if a.Earlier {
			return fmt.Sprintf("%s is on %s already, by %s.", epic, base, a.Merge.Short())
		}
		return fmt.Sprintf("%s landed on %s as %s.", epic, base, a.Merge.Short())
	case Reverted:
		return fmt.Sprintf("%s landed on %s as %s, and was reverted by %s.", epic, base, a.Merge.Short(), a.Revert.Short())
	case Passed:
		return fmt.Sprintf("%s passes every check for %s.", epic, base)
	}
	return fmt.Sprintf("%s passes its checks, and is queued for %s at position %d.", epic, base, a.Position)
}

// MachineLine is the last line of a reply.
func MachineLine(a Answer) string {
	word, detail := strings.ToUpper(string(a.State)), ""
	switch a.State {
	case New, Passed:
		word = "QUEUED"
	case Waiting, Refused:
		detail = checkList(a.Findings, " ")
	case Landed:
		detail = string(a.Merge)
	case Reverted:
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

// The notes that a reply can carry.
const (
	NoteObserved   = "landbot only observes this repository, so it lands nothing. Merge this as you do today."
	NoteSuperseded = "A newer READY on this pull request takes its place."
	NoteErased     = "The READY line was edited away or deleted."
	NoteByAdmin    = "An admin cancelled it."
	NoteLeftOpen   = "The pull request stays open: it has commits after the sha that landed."
	NoteClosed     = "The forge did not show this pull request as merged, so landbot closed it. The work is on the branch."
)

// NoteWithdrawnBy says which line withdrew a READY.
func NoteWithdrawnBy(login, verb string) string {
	return fmt.Sprintf("%s wrote %s.", Code(login), verb)
}
