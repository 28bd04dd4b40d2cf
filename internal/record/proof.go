package record

import "strconv"

// Shown is how one question of a proof was answered. It is empty if the question was not asked.
type Shown string

// The answers. They are stored, so their values never change.
const (
	Passed   Shown = "passed"
	Failed   Shown = "failed"
	Unproven Shown = "unproven" // the branch itself was red, so the failure said nothing
)

// Proof is what the tests check showed about a landing.
type Proof struct {
	Old Shown `json:"old,omitzero"` // the branch's tests on the new code; Failed only with an owner's approval
	Red Shown `json:"red,omitzero"` // the epic's tests without its change; Failed is what red_first wants
	// These three count tests, and so need reports. Zero also stands for not known.
	Tests   int `json:"tests,omitzero"` // that passed on the tree that landed
	Added   int `json:"added,omitzero"`
	Removed int `json:"removed,omitzero"` // or skipped; only with an owner's approval
	// Edited counts the test files in which a line was changed or removed, deleted files among them.
	Edited int `json:"edited"`
}

// ChangesTests reports whether the landing edited or removed a test that was there before it.
func (p *Proof) ChangesTests() bool { return p != nil && (p.Edited > 0 || p.Removed > 0) }

// Trailer is the value of Landing-Proof. It always says edited, so that a proof which had nothing
// to ask is still told from none.
func (p *Proof) Trailer() string {
	if p == nil {
		return ""
	}
	count := func(key string, n int) string {
		if n == 0 {
			return ""
		}
		return pair(key, strconv.Itoa(n))
	}
	return pairs(
		pair("old", word(p.Old)), pair("red", word(p.Red)),
		count("tests", p.Tests), count("added", p.Added), count("removed", p.Removed), pair("edited", strconv.Itoa(p.Edited)),
	)
}

func readProof(f fields) *Proof {
	return &Proof{
		Old: Shown(f.word("old")), Red: Shown(f.word("red")),
		Tests: f.count("tests"), Added: f.count("added"), Removed: f.count("removed"), Edited: f.count("edited"),
	}
}
