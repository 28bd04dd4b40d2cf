package bot

import "time"

// schedule is when a repository is next polled, and next looked at.
type schedule struct {
	now      func() time.Time
	poll     time.Duration
	idlePoll func() time.Duration

	polled time.Time
	pollBy time.Time // for a text that the last poll had to leave
	lookBy time.Time // for a deadline of a request
	busy   bool      // something awaits an answer, so polls do not back off
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (s *schedule) nextPoll() time.Time {
	interval := s.poll
	if !s.busy {
		interval = s.idlePoll()
	}
	return earlier(s.polled.Add(interval), s.pollBy)
}

func (s *schedule) pollIsDue() bool { return !s.now().Before(s.nextPoll()) }

func (s *schedule) lookIsDue() bool { return !s.lookBy.IsZero() && !s.now().Before(s.lookBy) }

// lookIn asks for a look at the requests after a delay.
func (s *schedule) lookIn(delay time.Duration) { s.lookBy = earlier(s.lookBy, s.now().Add(delay)) }

// next is how soon the next pass is due.
func (s *schedule) next() time.Duration { return earlier(s.nextPoll(), s.lookBy).Sub(s.now()) }
