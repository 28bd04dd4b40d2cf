// Package record writes, signs and verifies landing records: the trailers of a commit message,
// under an SSH signature that covers the whole commit. It does no I/O.
package record

import (
	"cmp"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

const (
	trailerPrefix = "Landing-"
	version       = "1"
)

// Kind is why a commit is on a protected branch.
type Kind string

// The kinds of record. Epics and overrides are merges; the others have one parent.
const (
	Epic       Kind = "epic"
	Revert     Kind = "revert"
	Regenerate Kind = "regenerate"
	Override   Kind = "override"
)

// Record is what a landing says about itself. A revert carries the Epic, Ready, Pull and Request
// of the landing that it undoes.
type Record struct {
	Kind     Kind      `json:"kind"`
	Repo     string    `json:"repo"`
	Branch   string    `json:"branch"` // refs/heads/…
	Epic     string    `json:"epic,omitzero"`
	Ready    object.ID `json:"ready,omitzero"`
	Pull     string    `json:"pull,omitzero"`
	By       string    `json:"by,omitzero"`
	Policy   string    `json:"policy,omitzero"`
	Run      Run       `json:"run,omitzero"`
	Tested   Tested    `json:"tested,omitzero"`
	Proof    *Proof    `json:"proof,omitzero"`
	Approval *Approval `json:"approval,omitzero"`
	Cleared  []string  `json:"cleared,omitzero"`  // the checks, of fence and secrets, whose findings Approval let through
	After    []string  `json:"after,omitzero"`    // the epics that it was to land after
	Resolved []string  `json:"resolved,omitzero"` // the paths whose conflicts auto_resolve settled
	Request  string    `json:"request,omitzero"`  // the key of the READY
	Brief    string    `json:"brief,omitzero"`    // the key of the newest brief or grant used
	Reverts  object.ID `json:"reverts,omitzero"`  // the landing that this revert undoes
	Restores object.ID `json:"restores,omitzero"` // a revert that this landing undoes
	Reason   string    `json:"reason,omitzero"`   // of an override or a revert
}

// Run is the worker's recorded check.
type Run struct {
	ID   string    `json:"id,omitzero"`
	Head object.ID `json:"head,omitzero"`
}

// Tested says what vouches for the tree that landed.
type Tested struct {
	By        string    `json:"by"` // gate, run, ignored or none
	Candidate object.ID `json:"candidate,omitzero"`
	Behind    int       `json:"behind,omitzero"` // landings between the run's base and this one
}

// Approval is an owner's consent to what waits for one, such as a fenced change.
type Approval struct {
	By        string `json:"by,omitzero"`
	URL       string `json:"url,omitzero"`
	Signature string `json:"signature,omitzero"`
}

// Message is the commit message: the subject on one line, then a trailer for each field that is
// set. Whatever the subject and the fields hold, a forge reads them as plain text.
func (r Record) Message(subject string) string {
	var message strings.Builder
	message.WriteString(cmp.Or(plainSubject(subject), "Land") + "\n\n")
	trailer := func(name, value string) {
		if value != "" {
			message.WriteString(trailerPrefix + name + ": " + value + "\n")
		}
	}
	trailer("Version", version)
	trailer("Kind", word(r.Kind))
	trailer("Repo", word(r.Repo))
	trailer("Branch", word(r.Branch))
	trailer("Epic", word(r.Epic))
	trailer("Ready", word(r.Ready))
	trailer("Pull", link(r.Pull))
	trailer("By", word(r.By))
	trailer("Policy", word(r.Policy))
	trailer("Run", pairs(pair("id", word(r.Run.ID)), pair("head", word(r.Run.Head))))
	trailer("Tested", r.Tested.trailer())
	trailer("Proof", r.Proof.Trailer())
	trailer("Approval", r.Approval.trailer())
	trailer("Cleared", words(r.Cleared))
	trailer("After", words(r.After))
	trailer("Resolved", words(r.Resolved))
	trailer("Request", word(r.Request))
	trailer("Brief", word(r.Brief))
	trailer("Reverts", word(r.Reverts))
	trailer("Restores", word(r.Restores))
	trailer("Reason", plain(r.Reason, maxReason))
	return message.String()
}

func (t Tested) trailer() string {
	var behind string
	if t.By == "run" || t.Behind != 0 {
		behind = strconv.Itoa(t.Behind)
	}
	return pairs(pair("by", word(t.By)), pair("candidate", word(t.Candidate)), pair("behind", behind))
}

func (a *Approval) trailer() string {
	if a == nil {
		return ""
	}
	signature := escape(a.Signature, maxSignature, "%")
	return pairs(pair("by", word(a.By)), pair("url", link(a.URL)), pair("sig", signature))
}

func pair(key, value string) string {
	if value == "" {
		return ""
	}
	return key + "=" + value + " "
}

func pairs(each ...string) string { return strings.TrimSpace(strings.Join(each, "")) }
