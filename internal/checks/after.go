package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// MaxAwaited is how many unlanded epics one may wait for, directly or through others.
const MaxAwaited = 100

// Tie is how a request came to need something.
type Tie int

// The ties.
const (
	ByAfter Tie = iota
	ByDependsOn
	ByStack // its pull request targets the other's branch
)

// Stage is how far a need has come.
type Stage int

// The stages of a need.
const (
	Unheard   Stage = iota // nothing is known under that id or number
	Underway               // it may still land
	TakenBack              // it landed, and the branch no longer has it
	Elsewhere              // it landed on another branch
	Abandoned              // it was cancelled, or closed without landing
	Ahead                  // it stands earlier in the chain
	Arrived                // the branch has it
)

// Need is an epic or pull request that a request is to land after. One of Epic and Pull may be unknown.
type Need struct {
	Epic  protocol.EpicID
	Pull  int
	Tie   Tie
	Led   bool // a coordinator or owner named it, so the worker cannot lift it
	Stage Stage
	Head  object.ID // of its open pull request
}

// Is reports whether the need means the work of this epic on this pull request, which may be zero.
// An AFTER line means the epic on any pull request.
func (n Need) Is(epic protocol.EpicID, pull int) bool {
	if n.Tie == ByAfter {
		return n.Epic.Is(epic)
	}
	return n.Pull == pull
}

func (n Need) String() string {
	switch {
	case n.Epic == "":
		return fmt.Sprintf("pull request #%d", n.Pull)
	case n.Tie == ByAfter, n.Pull == 0:
		return string(n.Epic)
	}
	return fmt.Sprintf("pull request #%d (%s)", n.Pull, n.Epic)
}

// Needs is all that a request is to land after.
type Needs struct {
	Direct    []Need
	Fault     protocol.Fault // why a line that names some cannot be read; zero if each can
	Cycle     []Need         // the way from the request back to itself
	Excessive bool           // it waits for more than MaxAwaited
}

// Awaited lists the needs that hold the request. A stack holds it until it has been retargeted.
func (n Needs) Awaited() []Need {
	return slices.DeleteFunc(slices.Clone(n.Direct), func(need Need) bool { return need.Stage >= Ahead && need.Tie != ByStack })
}

// Stacks reports whether the pull request targets another one's branch.
func (n Needs) Stacks() bool {
	return slices.ContainsFunc(n.Direct, func(need Need) bool { return need.Tie == ByStack })
}

// Equal reports whether both say the same.
func (n Needs) Equal(other Needs) bool {
	return slices.Equal(n.Direct, other.Direct) && slices.Equal(n.Cycle, other.Cycle) && n.Fault == other.Fault && n.Excessive == other.Excessive
}

// after: all that the request is to follow has landed, or stands earlier in the chain.
func after(f Facts) []Finding {
	needs := f.After
	switch {
	case needs.Fault.Cause != "":
		return []Finding{{Check: After, Message: needs.Fault.Cause, Fix: needs.Fault.Fix}}
	case len(needs.Cycle) > 0:
		var way []string
		for _, need := range needs.Cycle {
			way = append(way, need.String())
		}
		return []Finding{{
			Check:   After,
			Message: fmt.Sprintf("This is a cycle, so nothing in it can land first: %s comes after %s.", f.Epic, strings.Join(way, ", which comes after ")),
			Fix:     "If this one can go first, " + untying(f, needs.Cycle[0]) + " Otherwise have another of them do so, and " + sayAgain,
		}}
	case needs.Excessive:
		return []Finding{{
			Check:   After,
			Message: fmt.Sprintf("This work waits for more than %d others, directly or through them.", MaxAwaited),
			Fix:     "Wait until some of those have landed, and " + sayAgain,
		}}
	}
	var findings []Finding
	for _, need := range needs.Awaited() {
		findings = append(findings, awaiting(f, need))
	}
	return findings
}

func awaiting(f Facts, need Need) Finding {
	finding := Finding{Check: After, Waiting: true, Epic: need.Epic, Fix: "Nothing, if that one is to land first. Otherwise " + untying(f, need)}
	state := "has not landed yet"
	switch {
	case need.Stage == Abandoned:
		state, finding.Waiting = "was cancelled, or closed without landing", false
		finding.Fix = "If this work can do without it, " + untying(f, need) + " Otherwise have it reopened, and " + sayAgain
	case need.Stage == Unheard && need.Tie == ByDependsOn:
		state, finding.Waiting, finding.Fix = "this repository does not have", false, "Correct the number, or "+untying(f, need)
	case need.Stage == Unheard:
		state, finding.Fix = "landbot has not heard of", "Nothing, if that epic is still to come. If the id is wrong, "+untying(f, need)
	case need.Stage == TakenBack:
		state = fmt.Sprintf("landed and is no longer on %s", f.Base)
	case need.Stage == Elsewhere:
		state = fmt.Sprintf("has landed, but not on %s", f.Base)
	case need.Tie == ByStack:
		finding.Message = fmt.Sprintf("This pull request targets the branch of %s, and so comes after it.", need)
		finding.Fix = fmt.Sprintf("Nothing: once that one has landed, landbot retargets this to %s and goes on.", f.Base)
		return finding
	}
	finding.Message = fmt.Sprintf("This work comes after %s, which %s.", need, state)
	return finding
}

// untying ends a sentence that says how to do without a need.
func untying(f Facts, need Need) string {
	switch need.Tie {
	case ByDependsOn:
		return fmt.Sprintf("take #%d out of Depends-On in the pull request's body, and %s", need.Pull, sayAgain)
	case ByStack:
		return fmt.Sprintf("rebase onto %s without its commits, retarget this pull request, and %s", f.Base, sayAgain)
	}
	var others []protocol.EpicID
	for _, other := range f.After.Direct {
		if other.Tie == ByAfter && other.Led == need.Led && !other.Epic.Is(need.Epic) {
			others = append(others, other.Epic)
		}
	}
	who := "comment"
	if need.Led {
		who = "have a coordinator or owner comment"
	}
	return fmt.Sprintf("%s `EPIC %s AFTER %s`, or a line with the right ids.", who, f.Epic, cmp.Or(protocol.JoinIDs(others), "none"))
}
