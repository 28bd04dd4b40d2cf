package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

const serverCheck = "server"

// needStatus says how bad each kind of need is. Those that are left out wait on an owner or a
// reviewer, which is no fault of the set-up.
var needStatus = map[status.NeedKind]Status{
	status.NeedFailing: Fail, status.NeedGate: Fail, status.NeedAdmin: Fail, status.NeedMainRed: Fail,
	status.NeedPaused: Warning, status.NeedUnrecorded: Warning, status.NeedNameTaken: Warning,
}

// serverNeeds adds what a running server has met, much of which no setting shows. proven names the
// lanes whose gate has just passed, which is newer than what the server knows of it.
func serverNeeds(ctx context.Context, cfg *config.Config, repo string, proven []string) []Result {
	if len(cfg.Forges) == 0 {
		return nil
	}
	token, _ := admin.Token(cfg) // a read on loopback needs none
	found, err := admin.Client{URL: admin.URLOf(cfg.AdminListen), Token: token}.Status(ctx, status.Query{PerPage: 1})
	switch {
	case errors.Is(err, admin.ErrNoServer):
		return []Result{unknown(serverCheck, "none answers at "+cfg.AdminListen, "Start `landbot serve`; doctor then adds what that has met.")}
	case err != nil:
		return []Result{unknown(serverCheck, err.Error(), "Run doctor as landbot's user, who can read the admin token.")}
	}
	var results []Result
	for _, need := range found.Needs {
		policy := cfg.Find(need.Repo, need.Branch)
		if needStatus[need.Kind] != "" && policy != nil && (repo == "" || strings.EqualFold(repo, need.Repo)) {
			result := resultOf(need, policy, slices.Contains(proven, lane{repo: need.Repo, branch: need.Branch}.String()))
			halted := func(repo status.RepoStatus) bool { return repo.Name == need.Repo && repo.Pause.Automatic }
			if need.Kind == status.NeedPaused && slices.ContainsFunc(found.Repos, halted) {
				result.Status = Fail // nobody chose it
			}
			results = append(results, result)
		}
	}
	if len(results) == 0 {
		return []Result{passed(serverCheck, "runs, and has met nothing that needs an admin")}
	}
	return results
}

func resultOf(need status.Need, policy *config.Repo, proven bool) Result {
	result := Result{
		Check: serverCheck, Subject: need.Repo, Status: needStatus[need.Kind], Detail: string(need.Kind) + ": " + need.Message,
		Fix: strings.TrimSpace(need.Fix + " " + need.Command),
	}
	switch {
	case need.Kind == status.NeedFailing && need.Command != "":
		result.Fix = "Mend what that names; the server's log has more. landbot keeps retrying."
	case proven && (need.Kind == status.NeedGate || need.Kind == status.NeedMainRed):
		result.Status, result.Fix = Warning, "The gate passes now. The server sees that at its next run."
	case need.Kind == status.NeedMainRed && policy.Gate == nil:
		result.Status = Warning // the watch only reports it, and landings go on
	}
	return result
}
