package gate

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/land/gate/gatestate"
)

// Parts is what a gate is built from, beside the policy.
type Parts struct {
	Mirror   *mirror.Mirror
	Folder   string      // names its candidates' branches
	Reader   CheckReader // nil without a forge
	Pushes   int         // how many pushes of candidates the forge is worth giving at once
	Shell    Shell       // set if NeedsSandbox
	Memory   Memory
	Archive  Archive // without one no log is kept, and reports end with the gate
	Finished func()  // called when a command ends; without it, a step also waits for branches to be deleted
	Now      func() time.Time
}

// New builds the gate that a policy asks for. It is nil if there is nothing to test or rebuild.
func New(policy *config.Repo, parts Parts) (*Gate, error) {
	if policy.Gate == nil && len(policy.Regenerate) == 0 {
		return nil, nil
	}
	if parts.Archive == nil {
		parts.Archive = noArchive{}
	}
	if NeedsSandbox(policy) {
		parts.Shell = parts.Shell.For(policy, parts.Mirror)
	}
	g := &Gate{
		Mirror: parts.Mirror, Memory: parts.Memory, Rules: gatestate.Rules{Policy: fingerprint(policy), Slots: 1}, Now: parts.Now,
		reports: heldReports{archive: parts.Archive}, patience: patienceOf(policy),
	}
	if len(policy.Regenerate) > 0 {
		g.rebuilds = newRebuilds(policy.Regenerate, parts)
	}
	if policy.Gate == nil {
		return g, nil
	}
	g.Rules.Slots, g.Rules.Retries = policy.Gate.Slots, policy.Gate.Retries
	g.Rules.Reports, g.Rules.Quarantine = !policy.Gate.Reports.Empty(), policy.Gate.Quarantine
	g.Rules.Ignores, g.sieve.Drops = policy.IgnoresAny(), policy.Ignores
	switch {
	case policy.Gate.Command != "":
		g.Runner = newCommand(policy.Gate, parts)
	case parts.Reader == nil:
		return nil, errors.New("a gate of checks needs a forge to read them from")
	default:
		g.Runner = &Candidates{
			Mirror: parts.Mirror, Folder: folderOf(parts.Folder), Reader: parts.Reader,
			Required: Required(policy.Gate.Checks), Timeout: policy.Gate.Timeout, Now: parts.Now, Pushes: parts.Pushes,
			tidier: tidier{mirror: parts.Mirror, inStep: parts.Finished == nil},
		}
	}
	return g, nil
}

// Close ends the commands and deletions that are still running. A nil gate has none.
func (g *Gate) Close() {
	if g == nil {
		return
	}
	if g.rebuilds != nil {
		g.rebuilds.jobs.Close()
	}
	if tests, here := g.Runner.(*command); here {
		tests.jobs.Close()
	}
	if candidates, pushes := g.Runner.(*Candidates); pushes {
		candidates.tidier.jobs.Close()
	}
}

// Untidy is why candidate branches that are no longer needed could not be deleted, or nil.
func (g *Gate) Untidy() error {
	if candidates, pushes := g.Runner.(*Candidates); pushes {
		return candidates.tidier.err
	}
	return nil
}

// Required puts the config's checks in the terms of package ci.
func Required(checks []config.Check) []ci.Required {
	var required []ci.Required
	for _, check := range checks {
		required = append(required, ci.Required{Name: check.Name, From: check.From})
	}
	return required
}

// fingerprint covers what decides a run's result, so that a new worker in the config costs no runs.
func fingerprint(policy *config.Repo) string {
	hash := fnv.New64a()
	if policy.Gate != nil {
		fmt.Fprintf(hash, "%q %q", policy.Gate.Checks, policy.Gate.Command)
		// Left out while unset, so that stored runs outlive an upgrade.
		if !policy.Gate.Reports.Empty() {
			fmt.Fprintf(hash, "%q %q", slices.Sorted(slices.Values(policy.Gate.Reports.Patterns())), slices.Sorted(slices.Values(policy.Gate.Quarantine)))
		}
		if policy.Gate.Setup != "" {
			fmt.Fprintf(hash, "setup %q %q", policy.Gate.Setup, slices.Sorted(slices.Values(policy.Gate.SetupHosts)))
		}
	}
	if policy.IgnoresAny() {
		fmt.Fprint(hash, "ignore", policy.IgnoreTerms())
	}
	fmt.Fprint(hash, policy.Sandbox.Env, policy.Sandbox.Mounts, policy.Sandbox.Network)
	if policy.Sandbox.Memory+policy.Sandbox.Processes > 0 {
		fmt.Fprint(hash, "limits", policy.Sandbox.Memory, policy.Sandbox.Processes)
	}
	for _, step := range policy.Regenerate {
		fmt.Fprintf(hash, "%q %q", step.Paths.Patterns(), step.Command)
	}
	return fmt.Sprintf("%x", hash.Sum64())
}
