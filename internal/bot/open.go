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

// openBranch puts together what lands on one branch and follows it.
func openBranch(ctx context.Context, p *parts, name string) (*branch, error) {
	b, policy, clone := p.bot, p.policies.For(name), p.hosted.Mirror
	identity, err := store.Identities.Load(ctx, b.Store.Reader, p.name)
	if err != nil {
		return nil, err
	}
	trust := record.Trust{
		Repo: p.naming.recorded, FormerRepos: identity.Former, Branch: mirror.Heads + name,
		Keys: b.config.HistoryKeys(b.signer.PublicKey()), OverrideKeys: policy.OverrideKeys,
	}
	lander := &land.Lander{Repo: p.naming.recorded, Branch: name, Policy: policy, Mirror: clone, Forge: p.hosted, Now: b.Now, Wake: p.hurry}
	lander.Shell = func() (gate.Shell, error) { return b.shells[policy], nil }
	opened := &branch{
		parts: p, policy: policy, lander: lander, obstruction: obstruction{setting: p.setting},
		snapshots: &snapshots{parts: p, policy: policy, labelers: map[int]labeler{}},
		auditor: &watch.Auditor{
			Repo: p.name, Branch: name, Policy: policy, Trust: trust, Mirror: clone, Store: b.Store, Ledger: lander.Ledger,
			SameRepo: func(ctx context.Context) error {
				_, err := p.api.Repository(ctx)
				return err
			},
		},
	}
	if policy.Observe {
		return opened, nil
	}
	gateParts := gate.Parts{
		Mirror: clone, Folder: name, Reader: p.hosted, Shell: b.shells[policy], Archive: archive{b.Store, p.name, b.Redactor, p.log},
		Memory: gateMemory{b.Store, p.name, gateRuns.Of(name)}, Finished: p.hurry, Now: b.Now,
		Pushes: b.config.Forges[policy.Forge].Kind.Product().CandidatePushes,
	}
	lander.Signer = b.signer
	if lander.Gate, err = gate.New(policy, gateParts); err != nil || policy.Watch == nil {
		return opened, err
	}
	opened.watcher = &watch.Watcher{Repo: p.name, Lander: lander, Trust: trust, Store: b.Store, Reader: p.hosted, Now: b.Now}
	if policy.Gate != nil {
		gateParts.Folder, gateParts.Memory = name+gate.WatchSuffix, gateMemory{b.Store, p.name, probeRuns.Of(name)}
		opened.watcher.Prober, err = gate.New(probing(policy), gateParts)
	}
	return opened, err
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
