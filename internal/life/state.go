// Package life owns a READY's life: the states of requests and epics, the legal moves between
// them, and who may say what. The server, the command line and the API all ask it. It does no I/O.
package life

import "slices"

// State is where a request stands.
type State string

// The states of a request. They are stored, so their values never change.
const (
	New       State = "new" // heard, and not judged yet
	Queued    State = "queued"
	Waiting   State = "waiting"
	Refused   State = "refused"
	Withdrawn State = "withdrawn"
	Landed    State = "landed"
	Reverted  State = "reverted" // it landed, and the branch no longer has its work
	Passed    State = "passed"   // in observe mode: it would have been queued
)

// unheard is the state of a request that is not stored yet.
const unheard State = ""

// Open reports whether the request may still land.
func (s State) Open() bool { return s == New || s == Queued || s == Waiting }

var verdictStates = []State{Queued, Waiting, Refused, Withdrawn, Passed}

// moves lists where a request may go by what users say and what passes find.
var moves = map[State][]State{
	unheard: {New, Refused, Withdrawn, Passed},
	New:     verdictStates,
	Queued:  verdictStates,
	Waiting: verdictStates,
	Refused: {New}, // what refused it has changed, with no new commit
}

// Allows reports whether a request may move from s to next. The branch has the last word, so
// Landed and Reverted may follow any state, and only each other may follow them.
func (s State) Allows(next State) bool {
	return next == Landed || next == Reverted || slices.Contains(moves[s], next)
}
