package collisions

import (
	"slices"
	"time"
)

// GitHub takes 80 new comments a minute and 500 an hour. Most of those are left for replies.
const (
	commentsPerMinute = 40
	commentsPerHour   = 100
)

// pace is when the latest comments were queued, oldest first.
type pace []time.Time

func (p *pace) add(now time.Time, comments int) {
	all := append(*p, slices.Repeat([]time.Time{now}, comments)...)
	*p = all[max(0, len(all)-commentsPerHour):]
}

// hasRoom reports whether both pull requests of a pair can be told.
func (p pace) hasRoom(now time.Time) bool {
	return p.since(now.Add(-time.Minute))+2 <= commentsPerMinute && p.since(now.Add(-time.Hour))+2 <= commentsPerHour
}

func (p pace) since(start time.Time) (comments int) {
	for _, queued := range p {
		if queued.After(start) {
			comments++
		}
	}
	return comments
}
