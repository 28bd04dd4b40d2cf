package life_test

import (
	"slices"
	"testing"

	. "landbot/internal/life"
)

func TestLegalMoves(t *testing.T) {
	all := []State{New, Queued, Waiting, Refused, Withdrawn, Passed, Landed, Reverted}
	for from, want := range map[State][]State{
		"":        {New, Refused, Withdrawn, Passed, Landed, Reverted},
		New:       all[1:],
		Queued:    all[1:],
		Waiting:   all[1:],
		Refused:   {New, Landed, Reverted},
		Withdrawn: {Landed, Reverted},
		Passed:    {Landed, Reverted},
		Landed:    {Landed, Reverted},
		Reverted:  {Landed, Reverted},
	} {
		allowed := slices.DeleteFunc(slices.Clone(all), func(next State) bool { return !from.Allows(next) })
		equal(t, "moves from "+string(from), allowed, want)
		equal(t, string(from)+" is open", from.Open(), slices.Contains(all[:3], from))
	}
}

func TestAnEpicIsActiveUntilItLandsPassesOrIsCancelled(t *testing.T) {
	for state, want := range map[EpicState]bool{
		EpicWorking: true, EpicBlocked: true, EpicPaused: true, EpicWaiting: true, EpicQueued: true, EpicReturned: true,
		EpicReverted: true, EpicDropped: true, EpicLanded: false, EpicPassed: false, EpicCancelled: false,
	} {
		equal(t, string(state), state.Active(), want)
	}
}

func TestAnIllegalMoveChangesNothing(t *testing.T) {
	s := newScene()
	s.judged(lands)
	request := s.last()
	s.decide(Subject{}, func(book *Book) { book.Move(&request, Queued, nil) })
	equal(t, "the outcome", s.summary(), "landed | landed | ready landed")
}
