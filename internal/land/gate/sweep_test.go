package gate_test

import (
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

// leave pushes a candidate to each folder, and forgets it.
func (r *rig) leave(folders ...string) {
	for _, folder := range folders {
		r.memory = &gate.Transient{}
		r.step(r.gate(byChecks(1), folder), 1)
	}
}

func TestSweepFollowsTheConfig(t *testing.T) {
	watched, observed := byChecks(1), byChecks(1)
	watched.Watch, observed.Observe = &config.Watch{}, true
	for name, c := range map[string]struct {
		policy *config.Repo
		want   string
	}{
		"checks and a watch": {watched, "main+watch main other"},
		"checks alone":       {byChecks(1), "main other"},
		"observe":            {observed, "other"},
		"a command":          {&config.Repo{Gate: &config.Gate{Command: "true"}}, "other"},
		"no gate":            {&config.Repo{}, "other"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.leave("main", "main+watch", "other", "release/deleted")
			policyFor := func(branch string) *config.Repo {
				if branch == "main" || strings.HasPrefix(branch, "release/") {
					return c.policy
				}
				return nil
			}
			testkit.Must(t, gate.Sweep(t.Context(), r.mirror, policyFor, t.TempDir(), r.now))
			if got := r.folders(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSweepLeavesBranchesThatLandbotDidNotMake(t *testing.T) {
	r := newRig(t)
	r.leave("main")
	candidate, work := string(r.candidate(1)), string(r.tips[1].Commit)
	for name, commit := range map[string]string{work[:12]: work, "0123456789ab": candidate, "notes": candidate} {
		r.remote.Run("update-ref", "refs/heads/landbot/main/"+name, commit)
	}
	testkit.Must(t, r.mirror.Refresh(t.Context()))
	testkit.Must(t, gate.Sweep(t.Context(), r.mirror, func(string) *config.Repo { return &config.Repo{} }, t.TempDir(), r.now))
	if got := r.folders(); got != "main main main" {
		t.Errorf("got %q", got)
	}
}

func TestCandidatesOfAKilledLandGo(t *testing.T) {
	sweeps := map[string]func(r *rig, dataDir string) error{
		"serve": func(r *rig, dataDir string) error {
			policies := map[string]*config.Repo{"main": byChecks(1)}
			return gate.Sweep(r.Context(), r.mirror, func(branch string) *config.Repo { return policies[branch] }, dataDir, r.now)
		},
		"land": func(r *rig, dataDir string) error {
			return gate.SweepLands(r.Context(), r.mirror, "main", byChecks(1), dataDir, r.now)
		},
	}
	for name, sweep := range sweeps {
		t.Run(name, func(t *testing.T) {
			r, dataDir := newRig(t), t.TempDir()
			lease := func(dataDir, branch string) *gate.Lease {
				lease, err := gate.NewLease(dataDir, branch, r.now)
				testkit.Must(t, err)
				t.Cleanup(func() { lease.End(true) })
				r.leave(lease.Folder)
				return lease
			}
			living, killed, elsewhere, foreign := lease(dataDir, "main"), lease(dataDir, "main"), lease(t.TempDir(), "main"), lease(t.TempDir(), "other")
			killed.End(false)
			r.leave("main")
			for _, want := range [][]string{{living.Folder, foreign.Folder, elsewhere.Folder}, {living.Folder, foreign.Folder}} {
				r.now = r.now.Add(59 * time.Minute)
				testkit.Must(t, sweep(r, dataDir))
				got := r.folders()
				for _, folder := range want {
					if !strings.Contains(got, folder) || len(strings.Fields(got)) != len(want)+1 {
						t.Fatalf("got %q, want main and %q", got, want)
					}
				}
			}
		})
	}
}
