package ledger

import (
	"slices"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// LastRevert is the newest commit that undid a landing, or empty.
func (l *Ledger) LastRevert() object.ID { return l.lastRevert }

// ByMerge is the landing that a merge made, if it is on the branch.
func (l *Ledger) ByMerge(merge object.ID) (life.Landing, bool) { return l.copyOf(l.byMerge[merge]) }

// ByReady is the newest landing of a sha.
func (l *Ledger) ByReady(sha object.ID) (life.Landing, bool) { return l.copyOf(l.byReady[sha]) }

// ByPull is the newest landing whose record names a pull request.
func (l *Ledger) ByPull(number int) (life.Landing, bool) { return l.copyOf(l.byPull[number]) }

// Of lists an epic's landings, oldest first.
func (l *Ledger) Of(epic protocol.EpicID) []life.Landing { return l.copies(l.byEpic[epic.Key()]) }

// Turned lists the landings whose work has ever left the branch, in the order in which it first did.
func (l *Ledger) Turned() []life.Landing { return l.copies(l.turned) }

// Outstanding lists the reverted landings whose epic has not landed since.
func (l *Ledger) Outstanding() []life.Landing {
	return slices.DeleteFunc(l.Turned(), func(landing life.Landing) bool {
		all := l.byEpic[landing.Epic.Key()]
		return !landing.Reverted() || len(all) == 0 || all[len(all)-1].Merge != landing.Merge
	})
}

func (l *Ledger) copies(landings []*life.Landing) []life.Landing {
	var all []life.Landing
	for _, landing := range landings {
		one, _ := l.copyOf(landing)
		all = append(all, one)
	}
	return all
}

func (l *Ledger) copyOf(landing *life.Landing) (life.Landing, bool) {
	if landing == nil {
		return life.Landing{}, false
	}
	one := *landing
	for _, follower := range l.followers[one.Merge] {
		if !follower.Reverted() {
			one.Followers = append(one.Followers, follower.Epic)
		}
	}
	one.Followers = slices.Compact(one.Followers)
	return one, true
}
