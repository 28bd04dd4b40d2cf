package setup

import (
	"cmp"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/land/gate"
)

// Plan sums up what the config's entries have landbot do in one repository.
func Plan(entries []config.Repo, repo, webhookURL string) forge.Plan {
	plan, governing := forge.Plan{WebhookURL: webhookURL}, config.Config{Repos: entries}
	for _, entry := range entries {
		for _, name := range entry.Branches {
			if !entry.Governs(repo) || slices.ContainsFunc(plan.Branches, func(b forge.PlannedBranch) bool { return b.Name == name }) {
				continue
			}
			first := cmp.Or(governing.Find(repo, name), &entry)
			branch := forge.PlannedBranch{Name: name, Observe: first.Observe, Gated: first.Gate != nil, Overrides: len(first.OverrideKeys) > 0}
			if gate.TestsByChecks(first) {
				branch.Candidate = gate.SampleCandidate(strings.ReplaceAll(name, "*", "x"))
			}
			plan.Branches = append(plan.Branches, branch)
		}
	}
	return plan
}
