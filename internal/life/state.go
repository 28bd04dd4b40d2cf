// Package life owns a READY's life: the states of requests and epics, the legal moves between
// them, and who may say what. It does no I/O.
package life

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
