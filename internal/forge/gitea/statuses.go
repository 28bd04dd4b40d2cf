package gitea

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

// This file says what a commit's statuses amount to. It does no I/O.

var (
	// jobStatusName is how Actions names a job's status: "workflow / job (event)".
	jobStatusName = regexp.MustCompile(`^(.*/ .+) \((push|release|pull_request[a-z_]*)\)$`)
	runLink       = regexp.MustCompile(`/actions/runs/\d+`)
)

// Gitea stores any word as a state; the others are pending.
var checkStates = map[sdk.StatusState]forge.CheckState{
	"success": forge.Success, "failure": forge.Failure, "error": forge.Errored, "skipped": forge.Skipped,
}

// describedStates are those of a job that only its status's description tells from another.
var describedStates = map[[2]string]forge.CheckState{
	{"failure", "Has been cancelled"}:             forge.Errored,
	{"success", "Has been skipped"}:               forge.Skipped, // on older releases
	{"pending", "Waiting to run"}:                 forge.Queued,
	{"pending", "Blocked by required conditions"}: forge.Queued,
}

// status is a check, and when it was posted.
type status struct {
	forge.Check
	posted time.Time
}

// runOf is the part of a link that names a run, which a repository keeps when it is renamed.
func runOf(link string) string {
	found := runLink.FindAllString(link, -1)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1]
}

// toCheck gives a status a Suite if it claims to be a job's. That is no proof: a deleted user's
// status has no creator either, nor has one that any workflow posts with its token.
func (f *Forge) toCheck(posted *sdk.Status) forge.Check {
	check := forge.Check{Name: posted.Context, State: cmp.Or(checkStates[posted.State], forge.Pending), URL: f.absolute(posted.TargetURL)}
	if posted.State == sdk.StatusWarning {
		check.State = f.dialect.warning
	}
	if creator := accountOf(posted.Creator); creator.ID > 0 {
		check.From = creator.Login
	}
	if parts := jobStatusName.FindStringSubmatch(check.Name); parts != nil {
		check.Job, check.State = parts[1], cmp.Or(describedStates[[2]string{string(posted.State), posted.Description}], check.State)
		if check.From == "" {
			check.Suite = runOf(posted.TargetURL)
		}
	}
	return check
}

// absolute completes the links of Actions, which start at the server's root.
func (f *Forge) absolute(link string) string {
	if !strings.HasPrefix(link, "/") {
		return link
	}
	return f.origin + link
}

// latest keeps the last of a history for each producer and name.
func latest(history []status) []status {
	var kept []status
	places := map[[2]string]int{}
	for _, s := range history {
		key := [2]string{s.From, s.Name}
		if at, seen := places[key]; seen {
			kept[at] = s
		} else {
			places[key], kept = len(kept), append(kept, s)
		}
	}
	return kept
}
