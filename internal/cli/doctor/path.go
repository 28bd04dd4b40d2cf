package doctor

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/cli/installhook"
	"landbot/internal/cli/job"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
)

// lane is a governed branch that exists.
type lane struct {
	repo, branch string
	policy       *config.Repo
	tip          object.ID
	remote       git.Remote // zero: the forge's
}

func (l lane) String() string { return strings.ToLower(l.repo) + " " + l.branch }

// tryPath goes the way of a landing as far as reading can: through git with landbot's credentials,
// to the branches, and to the checks that it would wait for.
func tryPath(ctx context.Context, api forge.Repo, repo string, cfg *config.Config) (results []Result, lanes []lane) {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	remote, err := api.Remote(ctx)
	if err != nil {
		return nil, nil // the diagnosis has said why
	}
	results, lanes = findLanes(ctx, remote, repo, cfg)
	if len(lanes) > 0 {
		results = append(results, compareNames(ctx, api, lanes)...)
	}
	for i := range results {
		results[i].Subject = repo
	}
	return results, lanes
}

func findLanes(ctx context.Context, remote git.Remote, repo string, cfg *config.Config) (results []Result, lanes []lane) {
	const check = "git access"
	// Outside any repository, whose own config could send git elsewhere.
	tips, _, err := git.Open("/").RemoteBranches(ctx, remote)
	if err != nil {
		return []Result{failed(check, err.Error(), "Let landbot fetch "+remote.URL+": see to its access, and to any proxy in between.")}, nil
	}
	for _, ref := range slices.Sorted(maps.Keys(tips)) {
		branch := strings.TrimPrefix(ref, mirror.Heads)
		policy := cfg.Find(repo, branch)
		if policy == nil {
			continue
		}
		lanes = append(lanes, lane{repo: repo, branch: branch, policy: policy, tip: tips[ref]})
		inTheWay, found := gate.InTheWay(tips, mirror.Heads+gate.SampleCandidate(branch))
		if found && gate.TestsByChecks(policy) {
			results = append(results, obstructed("candidates", checks.BranchInTheWay(inTheWay)))
		}
	}
	if len(lanes) == 0 {
		return []Result{obstructed(check, checks.NoBranch(cfg.Find(repo, "").Branches))}, nil
	}
	return append([]Result{passed(check, "landbot can fetch "+remote.URL)}, slices.Compact(results)...), lanes
}

func obstructed(check string, obstacle *checks.Obstacle) Result {
	return Result{Check: check, Status: Fail, Detail: obstacle.Message, Output: obstacle.Output, Fix: obstacle.Admin}
}

// plainLanes finds, for a rehearsal, the branches of repositories without a forge: in the git
// directories that doctor was given, or else at this checkout's origin, as land would.
func plainLanes(ctx context.Context, cfg *config.Config, targets []installhook.Target, options Options) []lane {
	if !options.Rehearse {
		return nil
	}
	remotes := map[string]git.Remote{}
	for _, target := range targets {
		absolute, _ := filepath.Abs(target.GitDir) // it has been opened
		remotes[target.Repo] = git.Remote{URL: absolute}
	}
	origin, err := job.Flags{}.Origin(ctx)
	if len(targets) == 0 && err == nil && origin.URL != "" {
		remotes[cmp.Or(options.Repo, reponame.Sole(cfg), reponame.At(origin.URL))] = origin
	}
	var lanes []lane
	for _, repo := range slices.Sorted(maps.Keys(remotes)) {
		entry := cfg.Find(repo, "")
		if entry == nil || entry.Forge != "" {
			continue
		}
		_, found := findLanes(ctx, remotes[repo], repo, cfg) // a gate without a lane is reported as not rehearsed
		for _, l := range found {
			l.remote = remotes[repo]
			lanes = append(lanes, l)
		}
	}
	return lanes
}
