package gate

import "landbot/internal/land/sandbox"

// outputTail is how much of a command's output a run keeps in the gate's state.
const outputTail = 8 << 10

// Shell is where commands run on a worker's code: in throwaway checkouts, in the sandbox.
type Shell struct {
	Sandbox *sandbox.Sandbox
	Scratch string // the folder for checkouts
}

// exitOutcome is what a command's exit says about a tree.
func exitOutcome(name string, result sandbox.Result) Outcome {
	switch {
	case result.Passed:
		return Outcome{Result: Green}
	case result.TimedOut:
		return Outcome{Result: Red, TimedOut: true, What: name + " timed out", Output: result.Log.Tail(outputTail)}
	}
	return Outcome{Result: Red, What: name + " failed", Output: result.Log.Tail(outputTail)}
}
