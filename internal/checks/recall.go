package checks

import (
	"fmt"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/protocol/scope"
)

// RecallFacts is all that is known about the revert that a REVERT line asks for.
type RecallFacts struct {
	Epic      protocol.EpicID
	Merge     object.ID // the landing to undo
	Base      string
	Conflicts []string
	Changes   []object.Change
	Fence     scope.Set
	Approved  bool // an owner stands behind it
	Signed    bool // only a signature shows that
}

// Fenced lists the fenced paths that the revert changes.
func (f RecallFacts) Fenced() []string {
	return Fenced(Facts{Policy: Policy{Fence: f.Fence}, Merge: MergeFacts{Changes: f.Changes}})
}

const revertByHand = "Revert the later landing first, or have a worker undo this one as an epic of its own."

// JudgeRecall: the revert is clean and changes something, and a fenced path has an owner behind it.
func JudgeRecall(f RecallFacts) []Finding {
	var findings []Finding
	for _, path := range f.Conflicts {
		findings = append(findings, Finding{
			Check: Merge, Path: path, Fix: revertByHand,
			Message: fmt.Sprintf("The revert conflicts in %s, which a later commit on %s has changed.", shown(path), f.Base),
		})
	}
	if len(findings) == 0 && len(f.Changes) == 0 {
		return []Finding{NothingToRevert(f.Epic, f.Base)}
	}
	if f.Approved {
		return capped(findings)
	}
	fix := "Have an owner write the REVERT line."
	if f.Signed {
		fix = signRecall(f.Epic, f.Merge)
	}
	for _, path := range f.Fenced() {
		findings = append(findings, Finding{
			Check: Fence, Path: path, Fix: fix, Message: fmt.Sprintf("%s is fenced: only an owner can revert a change to it.", shown(path)),
		})
	}
	return capped(findings)
}

func signRecall(epic protocol.EpicID, merge object.ID) string {
	return fmt.Sprintf("Have an owner post the line that `landbot approve --key FILE --repo NAME %s %s` prints, and write REVERT again.", epic, merge)
}

// OwnRecall answers an unsigned REVERT from the account that the work came from.
func OwnRecall(epic protocol.EpicID, merge object.ID) Finding {
	return Finding{
		Check: Author, Fix: signRecall(epic, merge),
		Message: "With owner_keys set, a REVERT from the pull request's own author needs a signature, since agents may share that account.",
	}
}

// NotLanded answers a REVERT on a pull request that has no landing of that epic.
func NotLanded(epic protocol.EpicID, base string) Finding {
	return Finding{
		Check:   Line,
		Message: fmt.Sprintf("%s has no landing of %s from this pull request.", base, epic),
		Fix:     "Write REVERT on the pull request that landed, with its epic's id. To stop one that has not landed, write CANCEL.",
	}
}

// NothingToRevert answers a REVERT of work that is gone already.
func NothingToRevert(epic protocol.EpicID, base string) Finding {
	return Finding{Check: Merge, Message: fmt.Sprintf("The work of %s is off %s already.", epic, base), Fix: "Nothing."}
}

// RecallBygone answers a REVERT that was written before landbot first looked.
func RecallBygone() Finding {
	return Finding{
		Check: Line, Message: "This line is older than landbot's database, so it may have been dealt with before.",
		Fix: "If the work should still go, write the line in a new comment.",
	}
}

// RecallObserved answers a REVERT where landbot pushes nothing.
func RecallObserved() Finding {
	return Finding{Check: Line, Message: "landbot only observes this repository, so it reverts nothing.", Fix: "Revert it as you do today."}
}

// RecallFailed refuses a revert that turns a green branch red.
func RecallFailed(base string, run GateRun) Finding {
	return Finding{
		Check: Gate, URL: run.URL, Output: run.Output, Fix: revertByHand,
		Message: fmt.Sprintf("%s on the revert, while %s passes. Later work may rest on this landing.", run.What, base),
	}
}

// RecallStuck ends a REVERT on which landbot gets no further. why is what it was waiting on.
func RecallStuck(why Finding) Finding {
	why.Waiting, why.Fix = false, "Ask an admin to look at landbot's log, and write REVERT again."
	return why
}

// Recalled returns a landed epic that was reverted at someone's word.
func Recalled(base, by, reason string, followers []protocol.EpicID) Finding {
	message := fmt.Sprintf("%s had this work taken off %s: %s.", shown(by), base, strings.TrimSuffix(quote.OneLine(reason), "."))
	return Finding{Check: Merge, Message: strings.TrimSpace(message + " " + Followers(followers)), Fix: mendReverted}
}

// Followers names, in a sentence, the landed epics that came after a landing. It is empty if there are none.
func Followers(epics []protocol.EpicID) string {
	if len(epics) == 0 {
		return ""
	}
	return fmt.Sprintf("Landed AFTER it, and not reverted with it: %s.", quote.Clip(protocol.JoinIDs(epics), 2000))
}
