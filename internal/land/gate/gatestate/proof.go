package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
)

// keptProofs is how many proofs are remembered whose request is out of the queue, in case it comes back.
const keptProofs = 64

// Questions is what the tests check asks about one merge. The zero value asks nothing.
type Questions struct {
	Terms string // stands for the sha, the policy and the grants
	// Basis stands for the terms, and what the test paths that it changes held before. Answers count
	// only while it is the same.
	Basis    string
	Base     object.ID // the tree before the merge
	Old      object.ID // the merge with Base's tests, which must pass; empty if it changes no test
	Red      object.ID // Base with the merge's tests, which must fail; empty if that is not asked
	Bent     bool      // its changes to tests are a finding by themselves
	Granted  string    // the source of the test files that it may change freely
	Approved bool      // an owner has seen its findings, and lets it through
}

// Trees are those that a proof asks about. They stay as they are while the chain changes, so that
// no run is lost to a landing.
type Trees struct {
	// Main is what runs are compared with. Nothing counts against an epic unless that is its Base.
	Main object.ID `json:"main"`
	Base object.ID `json:"base"`
	Own  object.ID `json:"own"` // the merge itself
	Old  object.ID `json:"old,omitempty"`
	Red  object.ID `json:"red,omitempty"`
}

// Proof is how far the tests check has come with one request.
type Proof struct {
	Key   string `json:"key"`
	Terms string `json:"terms,omitempty"`
	Basis string `json:"basis"`
	Trees
	Aimed time.Time `json:"aimed"` // when Trees were chosen
	// Leans lists the keys of the merges, not landed yet, whose changes are in Old.
	Leans []string `json:"leans,omitempty"`

	OldPassed bool `json:"old_passed,omitempty"`
	OldRun    *Run `json:"old_run,omitempty"` // the green run behind that, to be read again before the push
	RedFailed bool `json:"red_failed,omitempty"`

	Doubted   bool      `json:"doubted,omitempty"`   // something looks wrong, and is being looked into
	Lossy     bool      `json:"lossy,omitempty"`     // the chain's runs lost a test at its merge
	Acquitted object.ID `json:"acquitted,omitempty"` // the Own in which that proved not to be so
	Slow      bool      `json:"slow,omitempty"`      // its runs would keep others waiting

	// Doubts is set once there are findings, also if runs add nothing to what the changes show.
	Doubts    *checks.Doubts `json:"doubts,omitempty"`
	Repeating bool           `json:"repeating,omitempty"` // the run behind Doubts, since main has moved
}

func (p *Proof) aside() bool { return p.Doubted || p.Slow }

func (p *Proof) holds(tip Tip) bool { return p.Doubts != nil && !tip.Asks.Approved }

// restsOn reports whether a proof still speaks of a tip. A held request is merged onto main alone,
// which can change its basis. If that ended its findings, it would rejoin the chain and earn them again.
func (p *Proof) restsOn(tip, main Tip) bool {
	return p.Basis == tip.Asks.Basis || p.holds(tip) && p.Terms == tip.Asks.Terms && p.Main == main.Tree
}

func (p *Proof) onMain() bool { return p.Base == p.Main }

// letGo makes the proof choose its trees again. Main stays, to tell whether main has moved since its findings.
func (p *Proof) letGo() { p.Trees = Trees{Main: p.Main} }

// repeated is the tree whose run its findings rest on.
func (p *Proof) repeated() object.ID {
	if p.Doubts.Old != nil {
		return p.Old
	}
	return p.Own
}

// open lists the trees whose runs the proof may still need.
func (p *Proof) open() []object.ID {
	trees := p.asked()
	switch {
	case p.Own == "":
		return nil
	case p.Doubted || p.Doubts != nil:
		return append(trees, p.Main, p.Own)
	case len(trees) > 0:
		return append(trees, p.Main)
	}
	return nil
}

// asked lists the trees of the questions that have no lasting answer.
func (p *Proof) asked() []object.ID {
	var trees []object.ID
	if p.Old != "" && !p.OldPassed {
		trees = append(trees, p.Old)
	}
	if p.Red != "" && !p.RedFailed {
		trees = append(trees, p.Red)
	}
	return trees
}

// ProofTrees lists the trees that proofs may want a run of.
func (s *State) ProofTrees() []object.ID {
	var trees []object.ID
	for i := range s.Proofs {
		trees = append(trees, s.Proofs[i].open()...)
	}
	return trees
}

// LoseTrees makes the proofs that need a tree which is gone choose their trees again.
func (s *State) LoseTrees(gone func(object.ID) bool) {
	for i := range s.Proofs {
		if proof := &s.Proofs[i]; slices.ContainsFunc(proof.open(), gone) {
			proof.letGo()
		}
	}
}

// proof is a request's proof, or nil if nothing is asked of it.
func (s *State) proof(key string) *Proof {
	at := slices.IndexFunc(s.Proofs, func(proof Proof) bool { return proof.Key == key })
	if at < 0 {
		return nil
	}
	return &s.Proofs[at]
}

// enrol gives each tip that asks something a proof, a new one if its basis has changed. It reports
// whether a proof was lost that kept its request out of the chain.
func (s *State) enrol(tips []Tip, main Tip) (freed bool) {
	for _, tip := range tips {
		known := s.proof(tip.Key)
		if known != nil && known.restsOn(tip, main) {
			continue
		}
		freed = freed || known != nil && (known.aside() || known.Doubts != nil)
		s.dropProof(tip.Key)
		if tip.Asks.Basis != "" {
			s.Proofs = append(s.Proofs, Proof{Key: tip.Key, Terms: tip.Asks.Terms, Basis: tip.Asks.Basis})
		}
	}
	return freed
}

func (s *State) dropProof(key string) {
	s.Proofs = slices.DeleteFunc(s.Proofs, func(proof Proof) bool { return proof.Key == key })
}

// shelve ends the proofs whose request is not among the tips, but remembers the newest answers.
func (s *State) shelve(tips []Tip) {
	spare := keptProofs
	for i, proof := range slices.Backward(s.Proofs) {
		switch {
		case slices.ContainsFunc(tips, func(tip Tip) bool { return tip.Key == proof.Key }):
		case spare > 0 && (proof.OldPassed || proof.RedFailed || proof.Doubts != nil):
			spare--
			s.Proofs[i].letGo()
			s.Proofs[i].Doubted, s.Proofs[i].Slow = false, false
		default:
			s.Proofs = slices.Delete(s.Proofs, i, i+1)
		}
	}
}

// ground is the tree that a merge is to be compared with. Behind a red main no merge can land
// first, so the merge before stands in for main, unless it would excuse more than main does.
func (s *State) ground(rules Rules, tip, main Tip) object.ID {
	if s.RedMain == nil {
		return main.Tree
	}
	if base, known := s.newest(tip.Asks.Base); known && rules.worse(base, *s.RedMain) {
		return main.Tree
	}
	return tip.Asks.Base
}

// leans lists the merges before a tip.
func leans(chain Chain, tip Tip) (keys []string) {
	at := slices.IndexFunc(chain.Tips, func(before Tip) bool { return before.Tree == tip.Asks.Base })
	for _, before := range chain.Tips[1 : max(at, 0)+1] {
		keys = append(keys, before.Key)
	}
	return keys
}

// relean asks the first question anew if a merge that it was put with will not land. That one's
// tests may have been bent, or its code may have hidden what this one breaks.
func (p *Proof) relean(standing []string) {
	if p.Doubts == nil && slices.ContainsFunc(p.Leans, func(key string) bool { return !slices.Contains(standing, key) }) {
		p.OldPassed, p.OldRun, p.Leans = false, nil, nil
		p.letGo()
	}
}

// follow keeps a proof's trees as they are for as long as their runs can still answer it.
func (s *State) follow(rules Rules, proof *Proof, tip Tip, chain Chain, now time.Time) {
	proof.relean(leans(chain, tip))
	ground := s.ground(rules, tip, chain.main())
	atFront := tip.Asks.Base == ground
	begun := slices.ContainsFunc(proof.asked(), func(tree object.ID) bool { return s.trial(tree) != untried })
	switch {
	case proof.Own == "", proof.Lossy && !proof.Doubted:
	case atFront && proof.Base == ground && begun:
		proof.Main = ground // all that stood before it has landed
		return
	case proof.Main != ground && s.trial(proof.Main).Failures > 0:
		// What a red main excused is asked again of the next one.
	case proof.Doubted && (proof.onMain() || !atFront), !proof.Doubted && begun:
		return
	}
	proof.aim(tip, chain, ground, now)
}

func (p *Proof) aim(tip Tip, chain Chain, ground object.ID, now time.Time) {
	trees := Trees{Main: ground, Base: tip.Asks.Base, Own: tip.Tree, Old: tip.Asks.Old, Red: tip.Asks.Red}
	if p.Trees == trees {
		return
	}
	p.Trees, p.Aimed = trees, now
	if p.Old != "" && !p.OldPassed {
		p.Leans = leans(chain, tip)
	}
}
