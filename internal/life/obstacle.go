package life

import (
	"slices"
	"time"

	"landbot/internal/checks"
)

// PatienceUnanswered is how long a READY goes without any reply while passes fail.
const PatienceUnanswered = time.Minute

// Obstacle is why the passes over a branch fail as a whole.
type Obstacle struct {
	Finding checks.Finding
	Since   time.Time
	Certain bool // only an admin can mend it; otherwise it may be an outage
}

// Holds reports whether a request's reply should name the obstacle by now.
func (o Obstacle) Holds(request Request, now time.Time) bool {
	patience := patienceAlone
	switch {
	case o.Certain:
		patience = 0
	case request.State == New:
		patience = PatienceUnanswered
	}
	return request.State.Open() && now.Sub(o.Since) >= patience
}

// Findings is what a request waits on behind the obstacle: that, and all that is its own.
func (o Obstacle) Findings(request Request) []checks.Finding {
	own := slices.DeleteFunc(slices.Clone(request.Findings), func(f checks.Finding) bool { return f.Admin != "" || !f.Waiting })
	return append(own, o.Finding)
}

// Obstruct has a request wait on an obstacle, in its place. The next pass that judges it ends that.
func (b *Book) Obstruct(key string, obstacle Obstacle) {
	request := b.request(key)
	if request != nil && obstacle.Holds(*request, b.now) {
		b.Move(request, Waiting, obstacle.Findings(*request))
	}
}
