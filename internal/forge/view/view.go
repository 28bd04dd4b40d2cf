// Package view is a repository's forge as its lander sees it: each fact is read once, and again
// only when something says that it changed, or just before a push. So a poll that finds nothing
// new costs the same however many pull requests are open.
package view

import (
	"maps"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

const (
	// overlap is how far back each read of changed pull requests reaches, since a forge's clock
	// has seconds only and its writes can commit out of order.
	overlap = 5 * time.Second
	// crowd is how many pull requests in the overlap make it too dear to read at every poll.
	crowd = 5
	// justRead is the age below which a fact need not be read again before a push.
	justRead = time.Second
	// protectionLife is how long a branch's protection is believed.
	protectionLife = 15 * time.Second
	// longestLife is how long a fact is believed when nothing says that it changed.
	longestLife = 10 * time.Minute
)

// View is not safe for concurrent use.
type View struct {
	repo forge.Repo
	now  func() time.Time
	skew time.Duration // how far the forge's clock is ahead

	began   time.Time // the current pass
	polling bool

	pulls      map[int]forge.Pull  // open ones, and those closed that were asked for
	closed     map[object.ID][]int // by head: those seen closed since listed
	stirred    bool                // a webhook says that a pull request changed since synced
	listed     time.Time           // when the open ones were last listed whole
	synced     time.Time
	newest     time.Time // of the pulls' Updated
	newestSeen time.Time // when newest was first read
	skipCrowd  bool      // a crowd changed in the overlap, and was read again after it had passed
	checked    time.Time // when checks were last read
	checks     map[object.ID]fact[[]ci.Check]
	reviews    map[int]reviewsFact
	protection map[string]fact[forge.Protection]
}

type fact[T any] struct {
	value T
	read  time.Time
}

// New starts with nothing known.
func New(repo forge.Repo, now func() time.Time) *View {
	return &View{
		repo: repo, now: now, pulls: map[int]forge.Pull{}, checks: map[object.ID]fact[[]ci.Check]{},
		reviews: map[int]reviewsFact{}, protection: map[string]fact[forge.Protection]{},
	}
}

func (v *View) age(read time.Time) time.Duration { return v.now().Sub(read) }

// SetClock notes what time it is on the forge, by which its pull requests are dated.
func (v *View) SetClock(forgeNow time.Time) { v.skew = forgeNow.Sub(v.now()) }

// Begin starts a pass. In a poll, whatever still awaits an answer is asked for again.
func (v *View) Begin(polling bool) {
	v.began, v.polling = v.now(), polling
	maps.DeleteFunc(v.checks, func(_ object.ID, f fact[[]ci.Check]) bool { return v.age(f.read) > longestLife })
	maps.DeleteFunc(v.reviews, func(_ int, f reviewsFact) bool { return v.age(f.read) > longestLife })
}

// Notice forgets what a webhook says has changed.
func (v *View) Notice(event forge.Event) {
	switch event.Kind {
	case forge.EventCheck:
		delete(v.checks, event.Commit)
	case forge.EventPull:
		v.stirred = true
	case forge.EventReview:
		delete(v.reviews, event.Number)
	}
}
