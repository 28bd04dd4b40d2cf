package sim

import "slices"

// The baselines know only good and bad epics, and a truthful CI that takes one length.

// OneAtATime tests each epic alone on top of main, so it has no use for a second slot.
func OneAtATime(epics []Epic, _ int) Result { return batchAndHalve(epics, 1) }

// Bors tests all that waits as one batch. It splits a red batch in halves, which go before any
// new batch. Each batch builds on the last, so it has no use for a second slot.
func Bors(epics []Epic, _ int) Result { return batchAndHalve(epics, len(epics)) }

func batchAndHalve(epics []Epic, largest int) Result {
	s := newStage(epics)
	var test func(batch []int)
	test = func(batch []int) {
		s.result.Runs++
		s.moveTo(s.now + 1)
		switch {
		case !slices.ContainsFunc(batch, func(epic int) bool { return epics[epic].Bad }):
			for _, epic := range batch {
				s.end(epic, Landed)
			}
		case len(batch) == 1:
			s.end(batch[0], Returned)
		default:
			test(batch[:len(batch)/2])
			test(batch[len(batch)/2:])
		}
	}
	for len(s.waiting) > 0 || s.advance(never) {
		batch := s.waiting[:min(largest, len(s.waiting))]
		s.waiting = s.waiting[len(batch):]
		test(batch)
	}
	return s.result
}

// Zuul tests each epic in its window on top of those ahead, as far as slots allow. A failure
// restarts the runs behind it. The window starts at 20, grows by 1 with each merge, and is halved
// by each failure, down to 3.
func Zuul(epics []Epic, slots int) Result {
	s, window := newStage(epics), 20
	var ends []float64 // of the runs of the first epics in the queue; they end in that order
	for next := never; s.advance(next); {
		for len(ends) > 0 && ends[0] <= s.now {
			if head := s.waiting[0]; epics[head].Bad {
				s.end(head, Returned)
				ends, window = nil, max(3, window/2)
			} else {
				s.end(head, Landed)
				ends, window = ends[1:], window+1
			}
			s.waiting = s.waiting[1:]
		}
		for len(ends) < min(window, slots, len(s.waiting)) {
			ends = append(ends, s.now+1)
			s.result.Runs++
		}
		next = never
		if len(ends) > 0 {
			next = ends[0]
		}
	}
	return s.result
}
