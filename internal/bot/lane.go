package bot

import (
	"context"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/land/watch"
	"landbot/internal/record"
	"landbot/internal/store"
)

// lane is one governed branch.
type lane struct {
	policy  *config.Repo
	lander  *land.Lander
	auditor *watch.Auditor
	watcher *watch.Watcher // nil without a watch
}

const (
	gateRuns  store.Memo[gate.State] = "gate"
	probeRuns store.Memo[gate.State] = "probes"
)

// gateMemory keeps a gate's runs in the store, where they survive a restart.
type gateMemory struct {
	store *store.Store
	repo  string
	memo  store.Memo[gate.State]
}

func (m gateMemory) Load(ctx context.Context) (gate.State, error) {
	return m.memo.Load(ctx, m.store.Reader, m.repo)
}

func (m gateMemory) Save(ctx context.Context, state gate.State) error {
	return m.memo.Save(ctx, m.store, m.repo, state)
}

func (r *repo) newLane(ctx context.Context, branch string) (*lane, error) {
	b, policy := r.bot, r.intake.PolicyFor(branch)
	identity, err := store.Identities.Load(ctx, b.Store.Reader, r.name)
	if err != nil {
		return nil, err
	}
	trust := record.Trust{
		Repo: r.naming.recorded, FormerRepos: identity.Former, Branch: mirror.Heads + branch,
		Keys: b.config.HistoryKeys(b.signer.PublicKey()), OverrideKeys: policy.OverrideKeys,
	}
	l := &lane{
		policy:  policy,
		lander:  &land.Lander{Repo: r.naming.recorded, Branch: branch, Policy: policy, Mirror: r.mirror, Forge: r.view, Now: b.Now},
		auditor: &watch.Auditor{Repo: r.name, Branch: branch, Policy: policy, Trust: trust, Mirror: r.mirror, Store: b.Store},
	}
	if policy.Observe {
		return l, nil
	}
	parts := gate.Parts{
		Mirror: r.mirror, Folder: branch, Reader: r.view, Shell: b.shells[policy],
		Memory: gateMemory{b.Store, r.name, gateRuns.Of(branch)}, Finished: r.hurry, Now: b.Now,
	}
	l.lander.Signer = b.signer
	if l.lander.Gate, err = gate.New(policy, parts); err != nil || policy.Watch == nil {
		return l, err
	}
	l.watcher = &watch.Watcher{Repo: r.name, Lander: l.lander, Trust: trust, Store: b.Store, Reader: r.view, Now: b.Now}
	if policy.Gate != nil {
		parts.Folder, parts.Memory = branch+"+watch", gateMemory{b.Store, r.name, probeRuns.Of(branch)}
		l.watcher.Prober, err = gate.New(probing(policy), parts)
	}
	return l, err
}

// probing is a policy whose gate looks for the failure that the watch saw.
func probing(policy *config.Repo) *config.Repo {
	probe, probeGate := *policy, *policy.Gate
	probe.Gate = &probeGate
	if len(probeGate.Checks) > 0 {
		probeGate.Checks = slices.Concat(probeGate.Checks, policy.Watch.Checks)
	}
	return &probe
}

func (l *lane) close() {
	l.lander.Gate.Close()
	if l.watcher != nil {
		l.watcher.Prober.Close()
	}
}
