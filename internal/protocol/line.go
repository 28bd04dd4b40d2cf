// Package protocol reads what workers, coordinators and owners write: protocol lines, briefs,
// handoffs and run files. It only parses, and does no I/O.
package protocol

import (
	"regexp"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// EpicID is an epic's id as it was written. Ids compare ignoring case.
type EpicID string

const maxEpicID = 100

var epicID = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*-[A-Za-z0-9]+(\.[0-9]+)*$`)

// ParseEpicID accepts ids such as wc-3, wc-3.1, CR-8 and tdb-49g.
func ParseEpicID(text string) (EpicID, bool) {
	if len(text) > maxEpicID || !epicID.MatchString(text) {
		return "", false
	}
	return EpicID(text), true
}

// Key is the id in lower case, for maps and the database.
func (id EpicID) Key() string { return strings.ToLower(string(id)) }

// Is reports whether both ids name one epic.
func (id EpicID) Is(other EpicID) bool { return id.Key() == other.Key() }

// JoinIDs lists ids as an AFTER line does.
func JoinIDs(ids []EpicID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	return strings.Join(names, ", ")
}

// Verb is what a line says.
type Verb string

// The verbs. A brief has no word of its own in the text.
const (
	Ready   Verb = "READY"
	Blocked Verb = "BLOCKED"
	Paused  Verb = "PAUSED"
	Cancel  Verb = "CANCEL"
	Grant   Verb = "GRANT"
	Approve Verb = "APPROVE"
	After   Verb = "AFTER"
	Revert  Verb = "REVERT"
	Answer  Verb = "ANSWER"
	Brief   Verb = "BRIEF"
)

// Line is one protocol line, or a near miss of one.
type Line struct {
	Verb      Verb        `json:"verb"`
	Epic      EpicID      `json:"epic,omitempty"` // empty only in a near miss
	SHA       object.ID   `json:"sha,omitempty"`
	URL       string      `json:"url,omitempty"`       // READY: up to the number; empty for pending
	Reason    string      `json:"reason,omitempty"`    // REVERT; and BLOCKED and ANSWER, where it may be empty
	Signature string      `json:"signature,omitempty"` // APPROVE: base64
	After     []EpicID    `json:"after,omitempty"`     // AFTER; empty for none
	Brief     *BriefScope `json:"brief,omitempty"`     // Brief and Grant
	Fault     *Fault      `json:"fault,omitempty"`     // a near miss: answer it, never act on it
}

// Fault says why a line does not count. Cause is plain text, and may quote the writer.
type Fault struct {
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
	Given string `json:"given,omitempty"` // the sha as typed, if it is hexadecimal
}

// NamesPull reports whether the line is about the pull request at pullURL. A line that names
// none is about whichever it was written on.
func (l Line) NamesPull(pullURL string) bool {
	if l.URL == "" {
		return true
	}
	named, namedNumber, ok := PullNumber(l.URL)
	actual, actualNumber, actualOK := PullNumber(pullURL)
	_, named, _ = strings.Cut(named, "://")
	_, actual, _ = strings.Cut(actual, "://")
	return ok && actualOK && namedNumber == actualNumber && strings.EqualFold(named, actual)
}

// The groups are scheme, host and repository, /pull/ or /pulls/, and number. Credentials are dropped.
var pullAddress = regexp.MustCompile(
	`(?i)^(https?://)(?:[^/\s@]*@)?([\w.:\[\]-]+(?:/[\w.~%+-]+)+?)(/pulls?/)([0-9]{1,9})(?:[/?#]\S*)?$`)

// PullNumber splits a pull request's URL into its repository's URL and its number.
func PullNumber(url string) (repoURL string, number int, ok bool) {
	parts := pullAddress.FindStringSubmatch(url)
	if parts == nil {
		return "", 0, false
	}
	number, _ = strconv.Atoi(parts[4]) // at most nine digits
	return parts[1] + parts[2], number, true
}

func normalPullURL(url string) (string, bool) {
	parts := pullAddress.FindStringSubmatch(url)
	if parts == nil {
		return "", false
	}
	return strings.Join(parts[1:], ""), true
}
