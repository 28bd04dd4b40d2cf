package forge

import "context"

// Diagnosis is one fact about how a forge is set up for landbot.
type Diagnosis struct {
	Check   string // a short name, such as "webhook"
	OK      bool
	Unknown bool // could not tell, for instance without an admin's rights; OK is then false
	Detail  string
	Fix     string // what to do, unless OK
}

// Diagnoser is a Forge that can examine its own set-up. It changes nothing.
type Diagnoser interface {
	// Diagnose examines one repository. branches are names or patterns, as in the config;
	// webhookURL is the full URL at which the forge should deliver.
	Diagnose(ctx context.Context, repo string, branches []string, webhookURL string) []Diagnosis
}
