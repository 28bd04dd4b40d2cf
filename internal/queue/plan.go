// Package queue plans a merge queue: which prefixes of the chain of waiting merges to test, what
// lands, and who is under suspicion. It is pure.
package queue

// maxInconclusive is how many runs of one tree may end without a verdict before it is given up.
const maxInconclusive = 3

// Trial is what is known about one tree.
type Trial struct {
	Running      bool
	Green        bool
	Failures     int  // runs that failed or timed out
	TimedOut     bool // one of those timed out
	Inconclusive int  // runs that gave no verdict, as in an outage
}

// GivenUp reports whether so many runs gave no verdict that another is not worth starting.
func (t Trial) GivenUp() bool { return t.Inconclusive >= maxInconclusive }

// Snapshot is all that a plan depends on.
type Snapshot struct {
	Main    Trial   // the branch's own tree; Green once a gated landing put it there
	Chain   []Trial // Chain[k-1] is the tree after k merges
	Slots   int
	Retries int
	History History
	// Suspects counts the merges that failed on a green main and have left the chain. Each waits
	// for an alibi: a new green run of main, or of any prefix.
	Suspects int
}

// Plan is what to do next. At most one of Land, Suspect and Stuck is set; such a plan starts and
// stops nothing, since the caller is to rebuild the chain and ask again.
type Plan struct {
	Land    int // the longest green prefix
	Suspect int // the merge that turns a green main red, from 1
	// Stuck is the merge to set aside, unblamed, from 1: the runs that would judge it, its own or
	// main's, keep ending without a verdict.
	Stuck   int
	MainRed bool
	// Start and Stop hold prefix lengths; 0 is main itself. Stop comes first: it frees slots.
	Start, Stop []int
}

// Window is how many waiting merges are worth chaining.
func Window(slots int) int { return max(64, slots) }

// Next decides what to do.
func Next(s Snapshot) Plan {
	for k := len(s.Chain); k > 0; k-- {
		if s.tree(k).Green {
			return Plan{Land: k}
		}
	}
	switch {
	case s.red(0):
		return s.seekFix()
	case len(s.Chain) == 0:
		return s.seekAlibi()
	case s.Main.Green && s.red(1):
		return Plan{Suspect: 1}
	case s.spent(1) && (s.Main.Green || s.spent(0)):
		return Plan{Stuck: 1}
	}
	return s.seekFirstBad()
}

// tree is the trial of the prefix of length k.
func (s Snapshot) tree(k int) Trial {
	if k == 0 {
		return s.Main
	}
	return s.Chain[k-1]
}

func (s Snapshot) red(k int) bool {
	return !s.tree(k).Green && s.tree(k).Failures > s.Retries
}

// spent reports whether a tree has had all its runs, and none was green.
func (s Snapshot) spent(k int) bool {
	t := s.tree(k)
	return s.red(k) || !t.Green && !t.Running && t.GivenUp()
}

func (s Snapshot) startable(k int) bool {
	return !s.tree(k).Green && !s.tree(k).Running && !s.spent(k)
}

// running lists the prefixes under test, from length `from` on.
func (s Snapshot) running(from int) []int {
	var prefixes []int
	for k := from; k <= len(s.Chain); k++ {
		if s.tree(k).Running {
			prefixes = append(prefixes, k)
		}
	}
	return prefixes
}

// seekFix plans for a red main, where a red prefix says nothing about its merges or about longer
// prefixes. The longest go first: a fix is likely to be a late arrival.
func (s Snapshot) seekFix() Plan {
	plan := Plan{MainRed: true}
	busy := len(s.running(0))
	for k := len(s.Chain); k > 0 && busy < s.Slots; k-- {
		if s.startable(k) {
			plan.Start = append(plan.Start, k)
			busy++
		}
	}
	// A first merge that hangs would hide every fix behind it.
	if busy == 0 && len(s.Chain) > 0 && s.spent(1) && !s.red(1) {
		plan.Stuck = 1
	}
	return plan
}
