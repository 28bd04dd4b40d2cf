package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/cli/job"
	"landbot/internal/cli/oneshot"
	"landbot/internal/config"
	"landbot/internal/land/gate"
)

const gateCheck = "gate"

func hasGate(policy *config.Repo) bool { return policy.Gate != nil || len(policy.Regenerate) > 0 }

// rehearse runs the gate on each lane that has one, if it is asked to. It also names the lanes that passed.
func rehearse(ctx context.Context, cfg *config.Config, lanes []lane, options Options) (results []Result, proven []string) {
	for _, l := range lanes {
		if !options.Rehearse || !hasGate(l.policy) {
			continue
		}
		fmt.Fprintf(options.Progress, "rehearsing the gate of %s on %s\n", l.repo, l.branch)
		rehearsal, err := oneshot.Rehearse(ctx, oneshot.Job{
			Config: cfg, Policy: l.policy, Repo: l.repo, Base: l.branch, Remote: l.remote, Progress: options.Progress, Terminal: job.Terminal(),
		}, options.Patience)
		found := judgeRehearsal(l, rehearsal, err)
		if Healthy(found) {
			proven = append(proven, l.String())
		}
		for _, result := range found {
			results = append(results, about(l.repo, result))
		}
	}
	return append(results, unrehearsed(cfg, lanes, options)...), proven
}

// unrehearsed names the gates that were not run, since no setting shows that one works.
func unrehearsed(cfg *config.Config, lanes []lane, options Options) []Result {
	var results []Result
	for _, entry := range cfg.Repos {
		reached := slices.ContainsFunc(lanes, func(l lane) bool { return entry.Governs(l.repo) })
		switch {
		case !hasGate(&entry) || options.Repo != "" && !entry.Governs(options.Repo):
		case !options.Rehearse:
			results = append(results, about(entry.Name, unknown(gateCheck, "not run", "Run `landbot doctor --rehearse`, which runs it on the branch.")))
		case !reached && entry.Forge == "":
			results = append(results, about(entry.Name, failed(gateCheck, "not run, since no remote with its branch was found",
				"Run doctor in a checkout of it, or name its git directory. With several repositories, give --repo.")))
		}
	}
	return slices.Compact(results)
}

func judgeRehearsal(l lane, rehearsal oneshot.Rehearsal, err error) []Result {
	if obstacle, known := errors.AsType[*checks.Obstacle](err); known {
		return []Result{obstructed(gateCheck, obstacle)}
	}
	if err != nil {
		return []Result{failed(gateCheck, "could not be run on "+l.branch+": "+err.Error(), "Mend that, and rehearse again.")}
	}
	results := []Result{judgeRun(l, rehearsal)}
	if watch := l.policy.Watch; watch != nil && len(rehearsal.Checks) > 0 {
		fix := "Make CI run it on the branches under landbot/, or the watch cannot find the landing that broke " + l.branch + "."
		results = append(results, sought{"watch", "the candidate", fix, Warning, gate.Required(watch.Checks)}.among(rehearsal.Checks)...)
	}
	if rehearsal.Untidy != nil {
		results = append(results, warned("candidates", "their branches cannot be deleted, and will pile up: "+rehearsal.Untidy.Error(),
			"Take the branches under landbot/ out of every rule that protects them, and delete those that are left."))
	}
	return results
}

func judgeRun(l lane, rehearsal oneshot.Rehearsal) Result {
	result := Result{Check: gateCheck, Status: Fail, Detail: rehearsal.What + " on " + l.branch + " itself", Output: rehearsal.Output}
	switch {
	case rehearsal.Result == gate.Green:
		return passed(gateCheck, fmt.Sprintf("passes on %s, in %s", l.branch, rehearsal.Took.Round(time.Second)))
	case rehearsal.Result == gate.Running:
		result.Detail, result.Fix = unbegun(l, rehearsal), checks.StartCI+" If CI is only slow to report, give a longer --wait."
	case rehearsal.Unstarted:
		result.Detail, result.Fix = rehearsal.What, checks.StartCI
	case rehearsal.Result == gate.Red:
		result.Fix = "Mend the gate's set-up or, if the code is at fault, land a fix. Nothing else can land before."
	default:
		result.Fix = "See why it gives no verdict. Nothing can land without one."
	}
	if rehearsal.URL != "" {
		result.Detail += "; see " + rehearsal.URL
	}
	return result
}

// unbegun names the checks that a rehearsal gave up on.
func unbegun(l lane, rehearsal oneshot.Rehearsal) string {
	var said []string
	for _, result := range ci.Evaluate(gate.Required(l.policy.Gate.Checks), rehearsal.Checks) {
		switch result.State {
		case ci.Missing:
			said = append(said, fmt.Sprintf("the check %s has not appeared on a candidate for %s%s", result.Name, l.branch, checks.SeenInstead(result)))
		case ci.Queued:
			said = append(said, fmt.Sprintf("the check %s is queued, and no runner has taken it", result.Name))
		}
	}
	return cmp.Or(strings.Join(said, "; "), "its checks have not ended")
}
