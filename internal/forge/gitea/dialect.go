package gitea

import (
	"landbot/internal/config"
	"landbot/internal/forge"
)

// dialect is what sets Forgejo apart from Gitea, where a reply does not show it by itself.
// Forgejo's is read from its source, and has not met a running one.
type dialect struct {
	title string
	// actions speaks for the server's own CI. Its name is reserved, and the API does not look it up.
	actions forge.Account
	// listedAs gives the name under which a webhook shows an event that was asked for by another.
	listedAs map[string]string
	// statusEvents bring CI's results, and a sound webhook has them.
	statusEvents []string
	// runEvents stand in for those. Each release knows only some, and silently drops the rest.
	runEvents []string
	// warning is what a status in that state amounts to under the server's own rules.
	warning forge.CheckState
}

var giteaDialect = dialect{
	title:        "Gitea",
	actions:      forge.Account{Login: "gitea-actions", ID: -2},
	statusEvents: []string{"status"},
	warning:      forge.Skipped,
}

var forgejoDialect = dialect{
	title:    "Forgejo",
	actions:  forge.Account{Login: "forgejo-actions", ID: -2},
	listedAs: map[string]string{"pull_request_review": "pull_request_review_approved"},
	runEvents: []string{
		"action_run_success", "action_run_failure",
		"workflow_run_success", "workflow_run_failure", "workflow_run_cancelled", "workflow_run_skipped",
	},
	warning: forge.Errored,
}

func dialectOf(kind config.ForgeKind) dialect {
	if kind == config.Forgejo {
		return forgejoDialect
	}
	return giteaDialect
}
