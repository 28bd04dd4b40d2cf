package gate

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
)

const (
	// WatchSuffix, after a branch's name, names the folder of the watch's candidates.
	WatchSuffix = "+watch"
	// lateBy is how long after its time-out a candidate may still be in use.
	lateBy = 5 * time.Minute
)

// Sweep deletes the candidate branches that no living gate can want: those of the server's own
// branches that have no gate of checks any more, and those that a killed `land` left. policyFor
// gives nil for a branch that the server does not govern. An error is worth a log line, and
// should hold nothing up.
func Sweep(ctx context.Context, repo *mirror.Mirror, policyFor func(branch string) *config.Repo, dataDir string, now time.Time) error {
	own := map[string]*config.Repo{} // by folder
	for _, branch := range repo.Branches(func(branch string) bool { return policyFor(branch) != nil }) {
		own[folderOf(branch)] = policyFor(branch)
	}
	return sweep(ctx, repo, func(folder string, made time.Time) bool {
		if policy := own[folder]; policy != nil {
			return !TestsByChecks(policy)
		}
		base, probes := strings.CutSuffix(folder, WatchSuffix)
		if policy := own[base]; policy != nil {
			return !TestsByChecks(policy) || policy.Watch == nil
		}
		leasedBase, token, leased := splitLease(folder)
		if leased && !probes {
			return abandoned(dataDir, token, own[leasedBase], now.Sub(made))
		}
		// The folder of a governed branch that has been deleted.
		return policyFor(strings.ReplaceAll(base, "--", "/")) != nil
	})
}

// SweepLands is Sweep for a `land` on one branch, which leaves a server's candidates alone.
func SweepLands(ctx context.Context, repo *mirror.Mirror, branch string, policy *config.Repo, dataDir string, now time.Time) error {
	return sweep(ctx, repo, func(folder string, made time.Time) bool {
		base, token, leased := splitLease(folder)
		known := policy
		if base != folderOf(branch) {
			known = nil
		}
		return leased && abandoned(dataDir, token, known, now.Sub(made))
	})
}

func folderOf(name string) string { return strings.ReplaceAll(name, "/", "--") }

// TestsByChecks reports whether a policy has landbot push candidates.
func TestsByChecks(policy *config.Repo) bool {
	return !policy.Observe && policy.Gate != nil && len(policy.Gate.Checks) > 0
}

// abandoned reports whether the `land` behind a candidate is gone. Its lease tells, if that is in
// this data_dir; otherwise only the candidate's age does, if the branch's policy is known.
func abandoned(dataDir, token string, policy *config.Repo, age time.Duration) bool {
	held, found := leaseHeld(dataDir, token)
	switch {
	case found:
		return !held
	case policy == nil:
		return false
	case policy.Gate == nil:
		return age > policy.Sandbox.Timeout+lateBy // the default time-out
	}
	return age > policy.Gate.Timeout+lateBy
}

// sweep deletes the unwanted among the branches that landbot made: those that are named after
// their commit, and whose commit says that it is a candidate.
func sweep(ctx context.Context, repo *mirror.Mirror, unwanted func(folder string, made time.Time) bool) error {
	folders := map[object.ID][]string{}
	for ref, commit := range repo.Refs() {
		path, below := strings.CutPrefix(ref, candidateRefs)
		folder, name, _ := strings.Cut(path, "/")
		// What is wanted at any age need not be read, and that is nearly always all.
		if below && namedAfter(name, commit) && unwanted(folder, time.Time{}) {
			folders[commit] = append(folders[commit], folder)
		}
	}
	if len(folders) == 0 {
		return nil
	}
	stale := map[string]object.ID{}
	err := repo.Git().ReadObjects(ctx, slices.Collect(maps.Keys(folders)), func(id object.ID, raw []byte) error {
		commit, unparsed := object.ParseCommit(raw)
		for _, folder := range folders[id] {
			if unparsed == nil && strings.HasPrefix(commit.Message, candidateSubject) && unwanted(folder, commit.Time) {
				stale[candidateRefs+folder+"/"+string(id[:candidateDigits])] = ""
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return repo.Publish(ctx, stale)
}
