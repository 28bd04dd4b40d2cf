package life

import (
	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// Outcome is what a pass made of a claim.
type Outcome struct {
	Verdict  checks.Verdict
	Findings []checks.Finding
	Merge    object.ID // for Landed and AlreadyLanded; the sha itself if that is a commit of the branch
	Head     object.ID // the live head that was judged
	Position int       // in the queue, from 1; zero if it is not in it
	Handoff  *protocol.Handoff
	SetAside bool  // it should sit some passes out, so that the rest can land
	Lagging  bool  // there is no verdict yet: the push may still be on the way
	Err      error // there is no verdict: it could not be checked or pushed
}
