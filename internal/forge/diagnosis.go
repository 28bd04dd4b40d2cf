package forge

import "context"

// Diagnosis is one fact about how a forge is set up for landbot.
type Diagnosis struct {
	Check   string // a short name, such as "webhook"
	OK      bool
	Unknown bool // could not tell, for instance without an admin's rights; OK is then false
	Warning bool // it works, and is probably not meant; OK is then false
	Detail  string
	Fix     string // what to do, unless OK
}

// Diagnoser is a Forge that can examine its own set-up. It changes nothing.
type Diagnoser interface {
	// Diagnose examines one repository.
	Diagnose(ctx context.Context, repo string, plan Plan) []Diagnosis
}

// Plan is what the config has landbot do in one repository.
type Plan struct {
	WebhookURL string // in full
	Branches   []PlannedBranch
}

// PlannedBranch is a branch that the config governs.
type PlannedBranch struct {
	Name    string // or a pattern, as in the config
	Observe bool   // landbot pushes nothing, and others must be able to
	Gated   bool
	// Candidate is a branch's name like those that its gate pushes, or empty if that pushes none.
	Candidate string
	Overrides bool // the config has override keys, whose holders push too
}
