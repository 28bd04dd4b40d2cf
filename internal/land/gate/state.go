package gate

import (
	"context"

	"landbot/internal/land/gate/gatestate"
)

// The gate's facts are those of package gatestate, which does all its deciding.
type (
	Tip       = gatestate.Tip
	Chain     = gatestate.Chain
	Run       = gatestate.Run
	Outcome   = gatestate.Outcome
	Result    = gatestate.Result
	State     = gatestate.State
	Standing  = gatestate.Standing
	Questions = gatestate.Questions
	Shown     = gatestate.Shown
	Flake     = gatestate.Flake
)

// The results of a run.
const (
	Running      = gatestate.Running
	Green        = gatestate.Green
	Red          = gatestate.Red
	Inconclusive = gatestate.Inconclusive
)

// Memory keeps a gate's state.
type Memory interface {
	Load(ctx context.Context) (State, error)
	Save(ctx context.Context, state State) error
}

// Transient is a Memory for one process's life.
type Transient struct{ state State }

// Load returns what was saved last.
func (t *Transient) Load(context.Context) (State, error) { return t.state.Clone(), nil }

// Save keeps the state.
func (t *Transient) Save(_ context.Context, state State) error {
	t.state = state
	return nil
}
