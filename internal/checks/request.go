package checks

import (
	"fmt"
	"slices"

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

// NotAWorker answers a READY from a pull request's author whom the config does not list.
func NotAWorker(login string) Finding {
	return Finding{
		Check:   Author,
		Message: fmt.Sprintf("%s is not among this repository's workers.", shown(login)),
		Fix:     "Ask a coordinator or owner to write the READY line, or an admin to list you under workers.",
	}
}

// NotTheAuthor answers a READY on someone else's pull request.
func NotTheAuthor(login, pullAuthor string) Finding {
	return Finding{
		Check:   Author,
		Message: fmt.Sprintf("This line was written or edited by %s, who is not the pull request's author, a coordinator or an owner.", shown(login)),
		Fix:     fmt.Sprintf("Have %s, a coordinator or an owner write it in a new comment.", shown(pullAuthor)),
	}
}

// NameTaken answers an account that carries a login from the config, and is not the one that the config means.
func NameTaken(login string) Finding {
	return Finding{
		Check:   Author,
		Message: fmt.Sprintf("The name %s has passed to another account, and its roles have not.", shown(login)),
		Fix:     "If this account should have them, ask an admin: `landbot status` says how. Then write the line in a new comment.",
	}
}

// UnknownEditor answers a line in a text that someone may have edited unseen.
func UnknownEditor() Finding {
	return Finding{
		Check:   Author,
		Message: "This text may have been edited, and landbot cannot tell by whom.",
		Fix:     "Write the line again, in a fresh comment.",
	}
}

// Clearable reports whether the findings refuse, and only by checks that an owner's approval clears.
func Clearable(findings []Finding) bool { return refusedOnlyBy(findings, Secrets, Undo, Files) }

// Hinges reports whether a check is among those that refuse, and none of them needs a new commit.
func Hinges(findings []Finding, check ID) bool {
	return slices.Contains(Deciding(findings), check) && refusedOnlyBy(findings, Secrets, Undo, Files, Scope, After)
}

func refusedOnlyBy(findings []Finding, some ...ID) bool {
	other := func(check ID) bool { return !slices.Contains(some, check) }
	return VerdictOf(findings) == Refused && !slices.ContainsFunc(Deciding(findings), other)
}

// NotOnPull answers a READY on an issue.
func NotOnPull() Finding {
	return Finding{Check: Line, Message: "READY counts only on a pull request.", Fix: "Write the line there."}
}

// NotOnLanding answers a REVERT on an issue.
func NotOnLanding() Finding {
	return Finding{Check: Line, Message: "REVERT counts only on the pull request that landed.", Fix: "Write the line there."}
}

// NotBlocked answers an ANSWER that nobody waits for.
func NotBlocked(epic protocol.EpicID) Finding {
	return Finding{Check: Line, Message: fmt.Sprintf("%s is not blocked.", epic), Fix: "If you meant another epic, write the line again with its id."}
}

// NotTheirs answers a line by someone who may not say it.
func NotTheirs(login, whoMay string) Finding {
	return Finding{
		Check:   Author,
		Message: fmt.Sprintf("It was written or edited by %s, and counts only from %s.", shown(login), whoMay),
		Fix:     "Have one of those write it in a new comment.",
	}
}

// OwnApproval answers an owner who approves their own pull request.
func OwnApproval() Finding {
	return Finding{
		Check: Author, Message: "Nobody approves their own pull request with an unsigned line.",
		Fix: "Ask another owner, or have an admin set owner_keys and sign the line with `landbot approve`.",
	}
}

// OwnBrief answers a brief or grant from the account that the work comes from.
func OwnBrief() Finding {
	return Finding{
		Check: Author, Message: "With owner_keys set, a brief or grant from the pull request's own author counts for nothing.",
		Fix: "Have a coordinator or owner write it from another account.",
	}
}

// Unsigned answers an approval that none of the owners' keys signed.
func Unsigned(repo string, line protocol.Line) Finding {
	return Finding{
		Check:   Author,
		Message: "Here an approval counts only with a signature by one of owner_keys, for this repository, epic and sha.",
		Fix:     fmt.Sprintf("Post the line that `landbot approve --key FILE --repo %s %s %s` prints.", repo, line.Epic, line.SHA),
	}
}

// NotReady answers a command-line argument that is no READY line.
func NotReady() Finding {
	return Finding{
		Check: Line, Message: "This is not a READY line.",
		Fix: "Give each line as one quoted argument: 'EPIC <id> READY <full sha> <pull request url, or pending>'.",
	}
}
