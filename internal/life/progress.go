package life

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// toldRuns is how many runs one request is told of.
	toldRuns = 3
	// firstUpdate is the least time between two edits of a reply for its progress alone. After that
	// the time doubles, so a long wait costs few writes.
	firstUpdate = 2 * time.Minute
)

// Progress is how far an open request had come at one time. Its reply, `why` and its page all tell this.
type Progress struct {
	At       time.Time `json:"at"`
	Heard    time.Time `json:"heard"`
	Position int       `json:"position,omitempty"` // in the chain, from 1
	// Runs are those that can let it land, the nearest first; or else one that is ahead of it.
	Runs    []Run    `json:"runs,omitempty"`
	Suspect *Suspect `json:"suspect,omitempty"`
	Held    string   `json:"held,omitempty"`
}

// Progress is that of one of the queue's requests.
func (q Queue) Progress(request Request, now time.Time) Progress {
	p := Progress{At: now.UTC(), Heard: request.Heard.UTC(), Position: slices.Index(q.Chain, request.Key) + 1, Suspect: q.suspect(request.Key)}
	if request.Queued.IsZero() {
		return p
	}
	var own, ahead []Run
	for _, run := range q.Runs {
		if run.Key == request.Key || run.Question == "" && p.Position > 0 && run.Merges > p.Position {
			own = append(own, run)
		} else if run.Question == "" {
			ahead = append(ahead, run)
		}
	}
	if own == nil {
		own = ahead[:min(len(ahead), 1)]
	}
	slices.SortStableFunc(own, func(a, b Run) int { return cmp.Or(cmp.Compare(a.Question, b.Question), a.Merges-b.Merges) })
	p.Runs, p.Held = own[:min(len(own), toldRuns)], q.Held
	return p
}

// Outdates reports whether the progress is worth an edit of a reply that changes in nothing else.
func (p Progress) Outdates(request Request) bool {
	if !request.State.Open() || request.State == New {
		return false
	}
	told := cmp.Or(request.Progress, &Progress{At: request.Heard})
	return p.At.Sub(told.At) >= max(firstUpdate, told.At.Sub(request.Heard)) && p.gist() != told.gist()
}

// gist leaves the times out, which are spelled otherwise once they have been stored.
func (p Progress) gist() string {
	gist := fmt.Sprint(p.Position, p.Suspect != nil, p.Held)
	for _, run := range p.Runs {
		gist += fmt.Sprint(run.Candidate, run.Awaited, run.Seen, run.Deadline.Unix())
	}
	return gist
}

// NoteProgress makes an open request's reply tell how far it has come, if that reply is to be
// written anyway or has grown old.
func (b *Book) NoteProgress(key string, q Queue) {
	request := b.request(key)
	if request == nil || !request.State.Open() || request.State == New {
		return
	}
	progress := q.Progress(*request, b.now)
	if slices.Contains(b.reworded, request) || progress.Outdates(*request) {
		request.Progress = &progress
		request.Touch()
		b.save(request)
	}
}
