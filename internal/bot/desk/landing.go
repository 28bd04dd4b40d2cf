package desk

import (
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

const (
	// maxTasks is how many issues one handoff files, cards aside.
	maxTasks = 20
	// maxEntries is how many of a handoff's questions, and of its other items, are looked at.
	maxEntries = 200
	// writesAtOnce is after how many writes the replies get their turn. They share a rate limit.
	writesAtOnce = 20
)

// File goes through the handoffs that have landed, and gives each reply its summary. It says how
// soon to come back.
func (d *Desk) File(ctx context.Context) (time.Duration, error) {
	requests, err := d.Store.UnfiledRequests(ctx, d.Repo)
	if err != nil {
		return d.Poll(), err
	}
	if len(requests) == 0 {
		return loop.Never, nil
	}
	return d.run(ctx, &d.filing, func(p *pass, ctx context.Context) (time.Duration, error) {
		again := loop.Never
		err := each(ctx, requests, func(request life.Request) error {
			if p.writes >= writesAtOnce {
				again = soon
				return nil
			}
			return p.file(ctx, request)
		})
		return again, err
	})
}

// filing is the work on one landed handoff.
type filing struct {
	*pass
	request  life.Request
	policy   *config.Repo
	landing  report.Landing
	listOnly string // why nothing is filed or closed
	left     int    // entries over a cap
}

func (p *pass) file(ctx context.Context, request life.Request) error {
	var lines []string
	if policy := p.policyFor(request.Base); hasDesk(policy) && request.Handoff != nil {
		f := filing{pass: p, request: request, policy: policy, landing: report.Landing{
			Epic: request.Epic, Number: request.Number, Base: request.Base, Merge: request.Merge, Runs: request.Handoff.Runs,
		}}
		switch {
		case !files(policy):
			f.listOnly = report.FilingOff
		case request.Recovered && p.Now().Sub(request.Decided) > stale:
			f.listOnly = report.TooOld
		}
		var err error
		if lines, err = f.summary(ctx); errors.Is(err, forge.ErrNotFound) {
			f.listOnly = report.IssuesOff
			lines, err = f.summary(ctx)
		}
		if err != nil {
			return err
		}
	}
	return p.Store.EditRequest(ctx, p.Repo, request.Key, func(stored *life.Request) {
		stored.Unfiled = false
		if !slices.Equal(stored.FollowUps, lines) {
			stored.FollowUps = lines
			stored.Touch()
		}
	})
}

func (f *filing) summary(ctx context.Context) ([]string, error) {
	var lines []string
	f.left = 0
	for _, part := range []func(context.Context) ([]string, error){f.children, f.questions, f.tasks} {
		more, err := part(ctx)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	switch {
	case f.listOnly != "" && len(lines) > 0:
		lines = slices.Insert(lines, 0, f.listOnly)
	case f.left > 0:
		lines = slices.Insert(lines, 0, report.CapHit(f.left, maxTasks, maxCards, maxChildren))
	}
	return report.FitFollowUps(lines), nil
}

func (f *filing) overCap() report.Fate {
	f.left++
	return report.FateOverCap
}

func (f *filing) questions(ctx context.Context) (lines []string, err error) {
	subject := report.Subject{Epic: f.request.Epic, Thread: f.request.Number}
	for i, question := range f.request.Handoff.Questions {
		fate := report.FateListed
		if f.listOnly == "" {
			var filed entry
			if i < maxEntries {
				if filed, err = f.raise(ctx, questionCause(subject, question), f.policy); err != nil {
					return nil, err
				}
			}
			switch {
			case filed.Number == 0:
				fate = f.overCap()
			case filed.open():
				fate = report.FateCard.Of(filed.Number)
			default:
				fate = report.FateSettled.Of(filed.Number)
			}
		}
		lines = append(lines, report.ItemFollowUp(report.TopicQuestion, question.Text, fate))
	}
	return lines, nil
}

// task is a discovered item or a shared change request.
type task struct {
	protocol.Item
	topic report.Topic
	label string
}

// distinctTasks joins the items that say the same.
func distinctTasks(items []protocol.Item, topic report.Topic, label string) []task {
	var tasks []task
	places := map[string]int{}
	for _, item := range items {
		at, seen := places[gist(item.Text)]
		if !seen {
			at, places[gist(item.Text)] = len(tasks), len(tasks)
			tasks = append(tasks, task{protocol.Item{Text: item.Text}, topic, label})
		}
		tasks[at].Paths = append(tasks[at].Paths, item.Paths...)
	}
	for i := range tasks {
		tasks[i].Paths = slices.Compact(slices.Sorted(slices.Values(tasks[i].Paths)))
	}
	return tasks
}

func (f *filing) tasks(ctx context.Context) (lines []string, err error) {
	handoff, room := f.request.Handoff, maxTasks
	for i, task := range slices.Concat(
		distinctTasks(handoff.SharedChangeRequests, report.TopicSharedChange, labelSharedChange),
		distinctTasks(handoff.Discovered, report.TopicDiscovered, labelDiscovered),
	) {
		fate := report.FateListed
		if f.listOnly == "" {
			var filed entry
			if i < maxEntries {
				if filed, err = f.fileTask(ctx, task, room > 0); err != nil {
					return nil, err
				}
			}
			switch {
			case filed.Number == 0:
				fate = f.overCap()
			case filed.Origin == f.request.Key:
				fate, room = report.FateFiled.Of(filed.Number), room-1
			default:
				fate = report.FateFiledOnce.Of(filed.Number)
			}
		}
		lines = append(lines, report.ItemFollowUp(task.topic, task.Text, fate))
	}
	return lines, nil
}

// fileTask finds a task's issue, or files it if there is room.
func (f *filing) fileTask(ctx context.Context, t task, room bool) (entry, error) {
	if err := f.refresh(ctx); err != nil {
		return entry{}, err
	}
	n := newName(kindTask, f.request.Epic, t.label, gist(t.Text))
	n.Origin = f.request.Key
	if filed, err := f.lookUp(ctx, n); err != nil || filed.Number != 0 || !room {
		return filed, err
	}
	return f.create(ctx, n, f.landing.Task(t.topic, t.Item), t.label)
}
