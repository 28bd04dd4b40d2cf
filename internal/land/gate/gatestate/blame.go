package gatestate

import (
	"slices"

	"landbot/internal/git/object"
)

// Suspect is a merge that failed directly on top of a green main. That main may have stopped
// passing since, so the suspect waits outside the chain for an alibi.
type Suspect struct {
	Key  string    `json:"key"`
	Base object.ID `json:"base"` // main's tree
	Run  Run       `json:"run"`  // its last failing run
}

// Suspected lists the keys of the requests that are to stay out of the chain.
func (s *State) Suspected(rules Rules, main Tip) []string {
	var keys []string
	for _, suspect := range s.Suspects {
		if s.Policy == rules.Policy && s.stands(suspect, main) {
			keys = append(keys, suspect.Key)
		}
	}
	return keys
}

// stands reports whether a suspicion still holds: main is the same, and has not failed since.
func (s *State) stands(suspect Suspect, main Tip) bool {
	return suspect.Base == main.Tree && s.trial(main.Tree).Green
}

// release ends the suspicions that no longer hold, or whose request is gone. It reports whether a
// merge regains its place in the chain.
func (s *State) release(chain Chain) bool {
	s.Suspects = slices.DeleteFunc(s.Suspects, func(suspect Suspect) bool {
		same := func(tip Tip) bool { return tip.Key == suspect.Key && tip.Tree == suspect.Run.Tree }
		return !s.stands(suspect, chain.main()) || !slices.ContainsFunc(chain.Suspects, same)
	})
	return len(s.Suspects) < len(chain.Suspects)
}

// convict takes out the suspects that have an alibi among the tips, and returns them.
func (s *State) convict(tips []Tip) []Suspect {
	var culprits, left []Suspect
	for _, suspect := range s.Suspects {
		if s.hasAlibi(suspect, tips) {
			culprits = append(culprits, suspect)
		} else {
			left = append(left, suspect)
		}
	}
	s.Suspects = left
	for _, culprit := range culprits {
		s.History = s.History.Observe(0, 1)
		// A verdict is used once, so that a new READY for the same sha is tested afresh.
		s.Drop(func(run Run) bool { return run.Tree == culprit.Run.Tree })
	}
	return culprits
}

// hasAlibi reports whether main, or a prefix that lacks the suspect, has passed in a run that began
// with or after the suspect's failing one.
func (s *State) hasAlibi(suspect Suspect, tips []Tip) bool {
	for _, tip := range tips {
		if slices.Contains(tip.Brings, suspect.Key) {
			break
		}
		run, passed := s.last(tip.Tree, Green)
		// Where there are no tests, a waived run is all that a tree can pass.
		if passed && (!run.Waived || tips[0].Waived) && !run.Begun().Before(suspect.Run.Begun()) {
			return true
		}
	}
	return false
}
