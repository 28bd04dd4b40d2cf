package sim

import (
	"strconv"

	"landbot/internal/git/object"
)

// World is the setting in which the real gate plays.
type World struct {
	Seed           uint64
	Slots, Retries int
	Break          Break   // the gate is never told of it
	Overhead       float64 // added to each run: building, pushing, noticing the result
	Jitter         float64 // each run takes up to this much longer
	Timeout        float64 // how long a run that hangs takes; 6 if not set
	Flakes         float64 // the chance that a good tree fails, at most Retries times in a row
	Outages        float64 // the chance that a run gives no verdict
}

// Break is a time in which the environment fails every run that begins, but for those of trees
// that hold an epic which Fixes it.
type Break struct {
	From, Until float64
	Hangs       bool // the runs time out instead
}

// Passing reports whether the break ends by itself.
func (b Break) Passing() bool { return b.From < b.Until && b.Until < never }

func (b Break) spoils(t *tree, at float64) bool { return b.From <= at && at < b.Until && !t.fixed }

// tree is main with some merges on top, and the truth about it.
type tree struct {
	id     object.ID
	parent *tree
	merged int // the epic of its last merge
	clash  int
	next   map[int]*tree // the trees one merge further, by epic
	bad    bool
	hangs  bool
	fixed  bool
	flakes int     // since it last passed
	passed float64 // when its last green run began
	failed float64 // when its last failing run began
}

func (t *tree) good() bool { return !t.bad && !t.hangs }

// forest is every tree that was ever built.
type forest map[object.ID]*tree

func (f forest) plant(t tree) *tree {
	t.id, t.next, t.passed, t.failed = object.ID(strconv.Itoa(len(f))), map[int]*tree{}, -never, -never
	f[t.id] = &t
	return &t
}

func (f forest) merge(onto *tree, id int, epic Epic) *tree {
	if onto.next[id] == nil {
		merged := tree{
			parent: onto, merged: id, clash: epic.Clash,
			bad: onto.bad || epic.Bad, hangs: onto.hangs || epic.Hangs, fixed: onto.fixed || epic.Fixes,
		}
		for under := onto; epic.Clash != 0 && under != nil; under = under.parent {
			merged.bad = merged.bad || under.clash == epic.Clash
		}
		onto.next[id] = f.plant(merged)
	}
	return onto.next[id]
}

// passedWithout reports whether this tree, or one that is built on it without the epic, has passed
// in a run that began at or after a time.
func (t *tree) passedWithout(epic int, since float64) bool {
	if t.passed >= since {
		return true
	}
	for id, next := range t.next {
		if id != epic && next.passedWithout(epic, since) {
			return true
		}
	}
	return false
}
