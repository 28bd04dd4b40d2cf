// Package report writes what users read: replies, statuses and the command line's verdicts. It
// does no I/O. Users' own text only ever appears as code, where it can mention, close or claim nothing.
package report

import (
	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// State is where a READY stands.
type State string

// The states of a READY. They are stored, so their values never change.
const (
	New       State = "new" // heard, and not judged yet
	Queued    State = "queued"
	Waiting   State = "waiting"
	Refused   State = "refused"
	Withdrawn State = "withdrawn"
	Landed    State = "landed"
	Reverted  State = "reverted"
	Passed    State = "passed" // in observe mode: it would have been queued
)

// Open reports whether the READY may still land.
func (s State) Open() bool { return s == New || s == Queued || s == Waiting }

// Answer is all that the reply to a READY says.
type Answer struct {
	Key      string           `json:"key"`
	Epic     protocol.EpicID  `json:"epic"`
	SHA      object.ID        `json:"sha"` // in a near miss, as it was typed
	Base     string           `json:"base,omitempty"`
	State    State            `json:"state"`
	Findings []checks.Finding `json:"findings,omitempty"`
	Merge    object.ID        `json:"merge,omitempty"`
	Revert   object.ID        `json:"revert,omitempty"`
	Position int              `json:"position,omitempty"` // in the queue, when it joined
	Earlier  bool             `json:"earlier,omitempty"`  // it was on the branch before this READY
	Note     string           `json:"note,omitempty"`     // Markdown of landbot's own
	// FollowUps says what became of each part of a landed handoff: one line of safe Markdown each.
	FollowUps []string `json:"follow_ups,omitempty"`
}
