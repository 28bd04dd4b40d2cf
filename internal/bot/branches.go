package bot

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"

	"landbot/internal/bot/intake"
	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/hosted"
	"landbot/internal/land/watch"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// parts is what a repository's branches work with. Only its landing loop touches them.
type parts struct {
	*setting
	hosted   *hosted.Repo
	intake   *intake.Intake
	schedule *schedule
}

// branches keeps a branch open for each one that the config governs and the repository has.
type branches struct {
	*parts
	open  map[string]*branch
	shown map[string]life.Queue
}

// follow brings the open branches and their audits up to the last fetch, and lists them.
func (bs *branches) follow(ctx context.Context) ([]string, error) {
	names, err := bs.refresh(ctx)
	if err != nil {
		return nil, err
	}
	return names, bs.audit(ctx, names)
}

// step takes the requests that were open before the fetch one step further.
func (bs *branches) step(ctx context.Context, names []string, fetchedFor []life.Request, heads map[object.ID]int) error {
	// Read after the audit, which settles the requests whose records are on the branch.
	requests, err := bs.bot.Store.OpenRequests(ctx, bs.name)
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	recalls, err := store.Recalls.Load(ctx, bs.bot.Store.Reader, bs.name)
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	fetched := map[string]bool{}
	for _, request := range fetchedFor {
		fetched[request.Key] = true
	}
	bs.schedule.busy = len(requests)+len(recalls) > 0
	requests = slices.DeleteFunc(requests, func(request life.Request) bool {
		if !fetched[request.Key] {
			bs.hurry() // another replica heard it, and this mirror may be too old to judge it by
		}
		return !fetched[request.Key]
	})
	var failure error
	for _, name := range names {
		failure = cmp.Or(failure, logging.Tag(logging.CodeAudit, bs.open[name].restack(ctx, requests)))
	}
	waiting, queues := bs.route(requests, recalls, names[0]), map[string]life.Queue{}
	for _, name := range names {
		failure = cmp.Or(failure, bs.open[name].step(ctx, waiting[name], heads))
		queues[name] = bs.open[name].queue
	}
	return cmp.Or(failure, logging.Tag(logging.CodeStore, bs.show(ctx, queues)))
}

// route gives each piece of work to the branch that it is for; a stack is for the one that it rests
// on. What is for no branch goes to the first, which refuses it.
func (bs *branches) route(requests []life.Request, recalls []life.Recall, first string) map[string]work {
	waiting := map[string]work{}
	add := func(name string, more work) {
		if bs.open[name] == nil {
			name = first
		}
		waiting[name] = work{append(waiting[name].requests, more.requests...), append(waiting[name].recalls, more.recalls...)}
	}
	stacks := sync.OnceValue(func() life.Stacks { return life.NewStacks(bs.hosted.OpenPulls()) })
	for _, request := range requests {
		name := request.Base
		if pull, known := bs.hosted.Known(request.Number); known && !bs.governs(name) {
			name = stacks().Root(pull.Base, bs.governs)
		}
		add(name, work{requests: []life.Request{request}})
	}
	for _, recall := range recalls {
		add(recall.Branch, work{recalls: []life.Recall{recall}})
	}
	return waiting
}

// refresh opens and closes branches as they come and go, and lists them, the config's first one first.
func (bs *branches) refresh(ctx context.Context) ([]string, error) {
	names := bs.hosted.Mirror.Branches(bs.governs)
	if first := slices.Index(names, bs.policies[0].Branches[0]); first > 0 {
		names[0], names[first] = names[first], names[0]
	}
	for name, branch := range bs.open {
		if !slices.Contains(names, name) {
			branch.close()
			delete(bs.open, name)
		}
	}
	if len(names) == 0 {
		return nil, logging.Tag(logging.CodeConfig, checks.NoBranch(bs.policies[0].Branches))
	}
	for _, name := range names {
		if bs.open[name] != nil {
			continue
		}
		opened, err := openBranch(ctx, bs.parts, name)
		if err != nil {
			return nil, logging.Tag(logging.CodeConfig, err)
		}
		changed, err := opened.followRules(ctx)
		if err != nil {
			opened.close()
			return nil, logging.Tag(logging.CodeStore, err)
		}
		if changed {
			bs.hurry()
		}
		bs.open[name] = opened
	}
	return names, nil
}

func (bs *branches) audit(ctx context.Context, names []string) error {
	for _, name := range names {
		changed, err := bs.open[name].auditor.Step(ctx)
		if err != nil {
			return logging.Tag(logging.CodeAudit, err)
		}
		if changed {
			bs.speak()
		}
	}
	for _, policy := range bs.policies {
		if len(policy.ProtectedTags) == 0 {
			continue
		}
		if err := watch.AuditTags(ctx, bs.bot.Store, bs.name, policy, bs.hosted.Mirror, names); err != nil {
			return logging.Tag(logging.CodeAudit, err)
		}
	}
	return nil
}

// landings is what a branch says of an epic, as of the last fetch. For a branch that is not
// governed, or none, it asks the first.
func (bs *branches) landings(ctx context.Context, name string, epic protocol.EpicID) ([]life.Landing, error) {
	if bs.hosted.Mirror.Refs() == nil {
		if err := bs.hosted.Mirror.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	names, err := bs.refresh(ctx)
	if err != nil {
		return nil, err
	}
	history, err := cmp.Or(bs.open[name], bs.open[names[0]]).lander.Ledger(ctx)
	return history.Of(epic), err
}

// show stores the queues for the dashboard, if they changed.
func (bs *branches) show(ctx context.Context, queues map[string]life.Queue) error {
	if reflect.DeepEqual(queues, bs.shown) {
		return nil
	}
	err := store.Queues.Save(ctx, bs.bot.Store, bs.name, queues)
	if err == nil {
		bs.shown = queues
	}
	return err
}

func (bs *branches) close() {
	for _, branch := range bs.open {
		branch.close()
	}
}
