package queue

import (
	"math"
	"slices"
)

const (
	// breakRate is the assumed chance that a main which was green has stopped passing by itself.
	breakRate = 0.001
	// maxSuspects is how many may wait for an alibi before main is tested, however common bad epics are.
	maxSuspects = 8
)

// seekAlibi plans for an empty chain, where only main can give the suspects their alibi.
func (s Snapshot) seekAlibi() Plan {
	switch {
	case s.Suspects > 0 && !s.Main.Running:
		return Plan{Start: []int{0}}
	case s.Suspects == 0 && s.retestingMain():
		return Plan{Stop: []int{0}}
	}
	return Plan{}
}

// seekFirstBad spends the free slots on finding out how far the chain is good.
func (s Snapshot) seekFirstBad() Plan {
	var plan Plan
	limit := s.searchLimit()
	// What builds on a red tree is doomed, unless main is at fault and a later merge mends it.
	if s.Main.Green && s.red(limit) {
		plan.Stop = s.running(limit + 1)
	}
	free := s.Slots - len(s.running(0)) + len(plan.Stop)
	switch {
	case s.doubtsMain() && !s.Main.Running && free > 0:
		plan.Start = append([]int{0}, s.prefixesToTest(limit, free-1)...)
	case s.retestingMain() && !s.doubtsMain():
		// A green prefix is as good an alibi and also lands, so main gives way to one.
		plan.Start = s.prefixesToTest(limit, free+1)
		if s.Suspects == 0 || len(plan.Start) > free {
			plan.Stop = slices.Insert(plan.Stop, 0, 0)
		}
	default:
		plan.Start = s.prefixesToTest(limit, free)
		if len(plan.Start) < free && s.wantsMain() {
			plan.Start = slices.Insert(plan.Start, 0, 0)
		}
	}
	return plan
}

// searchLimit is the longest prefix that is worth testing: the first that is spent or timed out.
func (s Snapshot) searchLimit() int {
	limit := min(len(s.Chain), Window(s.Slots))
	for k := 1; k < limit; k++ {
		if s.spent(k) || s.tree(k).TimedOut {
			return k
		}
	}
	return limit
}

// prefixesToTest picks at most `free` prefixes up to limit.
func (s Snapshot) prefixesToTest(limit, free int) []int {
	if free <= 0 {
		return nil
	}
	var open []int
	for k := 1; k <= limit; k++ {
		if s.startable(k) {
			open = append(open, k)
		}
	}
	switch {
	case len(open) <= free:
		return open
	case s.tree(limit).TimedOut:
		// Bisecting would sit through a time-out at every other step. From the front, only the
		// merge that hangs costs one.
		return open[:free]
	}
	return s.choosePrefixes(limit, free)
}

// retestingMain reports whether a main that was green is being tested again, for an alibi.
func (s Snapshot) retestingMain() bool { return s.Main.Green && s.Main.Running }

// wantsMain reports whether main is worth a slot that no prefix needs. Until something fails,
// nobody need be blamed, and so nothing need be known about main.
func (s Snapshot) wantsMain() bool {
	troubled := slices.ContainsFunc(s.Chain, func(t Trial) bool { return t.Failures+t.Inconclusive > 0 })
	return troubled && (s.startable(0) || s.Suspects > 0 && !s.Main.Running)
}

// doubtsMain reports whether main goes before every prefix: a broken main explains the suspects
// better than chance does, or finding out through the chain would cost more time-outs.
func (s Snapshot) doubtsMain() bool {
	if s.Suspects == 0 {
		return false
	}
	byChance := math.Pow(s.History.FailureRate(), float64(s.Suspects))
	return byChance < breakRate || s.Suspects >= maxSuspects || slices.ContainsFunc(s.Chain, func(t Trial) bool { return t.TimedOut })
}
