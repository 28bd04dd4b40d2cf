package checks

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/protocol"
)

// Misspoken: the line is well formed and names the pull request that it stands on. An empty
// pullURL, as on the command line, is named by any line.
func Misspoken(line protocol.Line, pullURL string) []Finding {
	switch {
	case line.Fault != nil:
		return []Finding{{Check: Line, Message: line.Fault.Cause, Fix: line.Fault.Fix}}
	case pullURL != "" && line.Verb == protocol.Ready && !line.NamesPull(pullURL):
		return []Finding{{
			Check:   Line,
			Message: fmt.Sprintf("The line names %s, which is not this pull request.", shown(line.URL)),
			Fix:     fmt.Sprintf("Write it there, or write a new line here that ends in %s.", pullURL),
		}}
	}
	return nil
}

// Speaker is who answers for a line, and the roles that the config gives them.
type Speaker struct {
	Login                      string
	Worker, Coordinator, Owner bool
}

// Leads reports whether the speaker may direct other people's epics.
func (s Speaker) Leads() bool { return s.Coordinator || s.Owner }

// Known reports whether the speaker has any role.
func (s Speaker) Known() bool { return s.Worker || s.Leads() }

// Unauthorised: a READY comes from the pull request's author, as a listed worker, or from a
// coordinator or owner.
func Unauthorised(speaker Speaker, pullAuthor string) []Finding {
	own := strings.EqualFold(speaker.Login, pullAuthor)
	switch {
	case speaker.Leads(), speaker.Worker && own:
		return nil
	case own:
		return []Finding{{
			Check:   Author,
			Message: fmt.Sprintf("%s is not among this repository's workers.", shown(speaker.Login)),
			Fix:     "Ask a coordinator or owner to write the READY line, or an admin to list you under workers.",
		}}
	}
	return []Finding{{
		Check:   Author,
		Message: fmt.Sprintf("This line was written or edited by %s, who is not the pull request's author, a coordinator or an owner.", shown(speaker.Login)),
		Fix:     fmt.Sprintf("Have %s, a coordinator or an owner write it in a new comment.", shown(pullAuthor)),
	}}
}

// UnknownEditor answers a line in a text that someone may have edited unseen.
func UnknownEditor() Finding {
	return Finding{
		Check:   Author,
		Message: "This text may have been edited, and landbot cannot tell by whom.",
		Fix:     "Write the line again, in a fresh comment.",
	}
}

// Only reports whether the findings refuse, and for no other reason than this check.
func Only(check ID, findings []Finding) bool {
	return VerdictOf(findings) == Refused && slices.Equal(Deciding(findings), []ID{check})
}
