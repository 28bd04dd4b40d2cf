package land

import (
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/queue"
)

// Result is what a pass did.
type Result struct {
	// Outcomes is by key. It leaves out the requests about which the pass has nothing new to say.
	Outcomes map[string]life.Outcome
	Again    bool          // another pass at once would get further
	Busy     bool          // the gate has runs under way
	Chain    []string      // the keys of the merges that wait for the gate, in order
	Trials   []queue.Trial // of main, then of each prefix of Chain
	MainRed  *gate.Run
	Finished []gate.Run
	Flakes   []gate.Flake // that these runs showed
	Underway []life.Run
	Suspects []life.Suspect // wait outside the chain for an alibi
	Stalled  *gate.Run      // a run that CI never began, if none has begun since; it needs an admin
	Untidy   error          // why candidate branches could not be deleted; it holds nothing up
}
