package bot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
)

// stepLanes audits each governed branch, then takes the requests that were open before the fetch
// one step further.
func (r *repo) stepLanes(ctx context.Context, fetchedFor []life.Request, pulls workerPulls) error {
	branches, err := r.audit(ctx)
	if err != nil {
		return err
	}
	// Read after the audit, which settles the requests whose records are on the branch.
	requests, err := r.bot.Store.OpenRequests(ctx, r.name)
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	byBranch := map[string][]life.Request{}
	fetched := map[string]bool{}
	for _, request := range fetchedFor {
		fetched[request.Key] = true
	}
	for _, request := range requests {
		if !fetched[request.Key] {
			r.hurry() // another replica heard it, and this mirror may be too old to judge it by
			continue
		}
		branch := request.Base
		if r.lanes[branch] == nil {
			branch = branches[0] // whose lander refuses it, naming the branch to target
		}
		byBranch[branch] = append(byBranch[branch], request)
	}
	r.schedule.busy = len(requests) > 0
	shown := map[string]store.Queue{}
	var failure error
	for _, branch := range branches {
		shown[branch], err = r.step(ctx, r.lanes[branch], byBranch[branch], pulls)
		failure = cmp.Or(failure, err)
	}
	return cmp.Or(failure, r.show(ctx, shown))
}

// audit opens and closes lanes as branches come and go, and audits each. It lists the branches,
// the config's first one first.
func (r *repo) audit(ctx context.Context) ([]string, error) {
	branches := r.mirror.Branches(func(branch string) bool { return r.intake.PolicyFor(branch) != nil })
	if first := slices.Index(branches, r.policies[0].Branches[0]); first > 0 {
		branches[0], branches[first] = branches[first], branches[0]
	}
	for branch, lane := range r.lanes {
		if !slices.Contains(branches, branch) {
			lane.close()
			delete(r.lanes, branch)
		}
	}
	if len(branches) == 0 {
		return nil, logging.Tag(logging.CodeConfig, fmt.Errorf("%s has none of the branches %v", r.name, r.policies[0].Branches))
	}
	for _, branch := range branches {
		if r.lanes[branch] == nil {
			lane, err := r.newLane(ctx, branch)
			if err != nil {
				return nil, logging.Tag(logging.CodeConfig, err)
			}
			r.lanes[branch] = lane
		}
		moved, err := r.lanes[branch].auditor.Step(ctx)
		if err != nil {
			return nil, logging.Tag(logging.CodeAudit, err)
		}
		if moved {
			r.bot.speaking.Wake(r.name)
		}
	}
	return branches, r.auditTags(ctx, branches)
}

// step takes one branch one step further, and returns its queue for the dashboard.
func (r *repo) step(ctx context.Context, l *lane, requests []life.Request, pulls workerPulls) (store.Queue, error) {
	shown := store.Queue{Tip: r.mirror.Tip(l.lander.Branch)}
	paused, err := r.paused(ctx)
	if err != nil {
		return shown, logging.Tag(logging.CodeStore, err)
	}
	batch := land.Batch{Hold: paused, Heads: r.heads(pulls.open), Confirm: r.confirm}
	if l.watcher != nil {
		standing, err := l.watcher.Step(ctx, paused)
		if err != nil {
			return shown, logging.Tag(logging.CodeWatch, err)
		}
		shown.Held, batch.Hold, r.schedule.busy = standing.Held, paused || standing.Held != "", r.schedule.busy || standing.Pending
		if l.policy.Gate == nil {
			batch.Limit = 1
		}
		if standing.Again {
			r.bot.Wake(r.name)
			return shown, nil
		}
	}
	failed := map[string]life.Outcome{}
	if batch.Requests, err = r.claims(ctx, l, requests, failed); err != nil {
		return shown, logging.Tag(logging.CodeCheck, err)
	}
	result, err := l.lander.Pass(ctx, batch)
	maps.Copy(result.Outcomes, failed)
	shown.Chain, shown.Trials, shown.MainRed = result.Chain, result.Trials, result.MainRed != nil
	if result.Again {
		defer r.hurry()
	}
	// Stored even at shutdown: a push may have just gone through.
	return shown, cmp.Or(logging.Tag(logging.CodeLand, err), r.apply(context.WithoutCancel(ctx), l, requests, result))
}

// paused reports whether a pause holds, and ends one whose time is up.
func (r *repo) paused(ctx context.Context) (bool, error) {
	pause, err := store.Pauses.Load(ctx, r.bot.Store.Reader, r.name)
	switch {
	case err != nil || pause.Since.IsZero():
		return false, err
	case !pause.Holds(r.bot.Now()):
		return false, r.bot.Store.Write(ctx, func(tx *store.Tx) error {
			if current, err := store.Pauses.Load(ctx, tx.Reader, r.name); err != nil || current.Holds(tx.Now) {
				return err
			}
			return tx.Resume(ctx, r.name)
		})
	case !pause.Until.IsZero():
		r.lookIn(pause.Until.Sub(r.bot.Now()))
	}
	return true, nil
}

// show stores the lanes for the dashboard, if they changed.
func (r *repo) show(ctx context.Context, lanes map[string]store.Queue) error {
	if reflect.DeepEqual(lanes, r.shown) {
		return nil
	}
	err := store.Queues.Save(ctx, r.bot.Store, r.name, lanes)
	if err == nil {
		r.shown = lanes
	}
	return logging.Tag(logging.CodeStore, err)
}
