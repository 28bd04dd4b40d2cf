package queue

import "math"

const (
	// A queue with no history is taken to have seen priorEpics, of which priorRate were bad.
	priorRate  = 0.08
	priorEpics = 12
	// decay is what is left of an observation's weight after each later epic.
	decay = 0.995
)

// History counts how gated epics ended, the recent ones weighing most. The zero value is a new queue.
type History struct {
	Landed   float64 `json:"landed"`
	Returned float64 `json:"returned"`
}

// Observe adds epics that landed and epics that were returned as culprits.
func (h History) Observe(landed, returned int) History {
	kept := math.Pow(decay, float64(landed+returned))
	return History{Landed: h.Landed*kept + float64(landed), Returned: h.Returned*kept + float64(returned)}
}

// FailureRate estimates the chance that a waiting epic is bad. It is never 0 or 1.
func (h History) FailureRate() float64 {
	return (h.Returned + priorRate*priorEpics) / (h.Landed + h.Returned + priorEpics)
}
