package watch

import (
	"cmp"
	"context"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/store"
)

// landing is a valid record of an epic's merge or revert.
type landing struct {
	record.Record
	commit  object.ID
	time    time.Time
	handoff *protocol.Handoff // read only if the store lacks it
}

// readLandings keeps the records that the store does not reflect yet.
func (a *Auditor) readLandings(ctx context.Context, entries []audit.Entry) ([]landing, error) {
	var landings []landing
	for _, entry := range entries {
		if entry.Record == nil || entry.Record.Branch != mirror.Heads+a.Branch ||
			entry.Record.Kind != record.Epic && entry.Record.Kind != record.Revert {
			continue
		}
		found := landing{Record: *entry.Record, commit: entry.Commit, time: entry.Time}
		request, _, err := a.Store.Request(ctx, a.Repo, found.Request)
		if err != nil {
			return nil, err
		}
		if request.Merge == found.commit || request.Revert == found.commit {
			continue
		}
		if request.Handoff == nil && found.Request != "" {
			file, err := land.ReadHandoff(ctx, a.Mirror.Git(), land.Layout(a.Policy), protocol.EpicID(found.Epic), found.Ready, nil)
			if err != nil {
				return nil, err
			}
			found.handoff = file.Content
		}
		landings = append(landings, found)
	}
	return landings, nil
}

// reconcile makes the store say what a record says, so that a crash after a push loses nothing.
func (a *Auditor) reconcile(ctx context.Context, tx *store.Tx, l landing, firstAudit bool) error {
	epic := protocol.EpicID(l.Epic)
	_, number, onPull := protocol.PullNumber(l.Pull)
	if l.Request == "" || !onPull {
		return a.noteOutsider(ctx, tx, l, firstAudit)
	}
	request, known, err := tx.Request(ctx, a.Repo, l.Request)
	if err != nil {
		return err
	}
	if !known {
		request = life.Request{
			Repo: a.Repo, Answer: life.Answer{Key: l.Request, Epic: epic, SHA: l.Ready},
			Number: number, PullURL: l.Pull, By: l.By, Said: life.Moment{At: l.time}, Heard: l.time,
			Recovered: true, Reply: life.Reply{Maybe: true},
		}
	}
	request.Base, request.Heeded, request.Note, request.Earlier = a.Branch, true, "", false
	request.Handoff = cmp.Or(request.Handoff, l.handoff)
	if l.Kind == record.Epic {
		request.Merge, request.Decided, request.Unfiled = l.commit, l.time, a.Policy.Desk != nil
		return tx.Move(ctx, &request, life.Landed, nil)
	}
	cause := checks.BrokeBase(a.Branch, checks.GateRun{What: "CI failed"})
	if request.Cause != nil {
		cause = *request.Cause
	}
	request.Merge, request.Revert = l.Reverts, l.commit
	if err := tx.Move(ctx, &request, life.Reverted, []checks.Finding{cause}); err != nil {
		return err
	}
	return tx.StopAfter(ctx, a.Policy.MaxReturns(), request)
}

// noteOutsider logs a landing that `landbot land` made, or its revert. It has no reply.
func (a *Auditor) noteOutsider(ctx context.Context, tx *store.Tx, l landing, firstAudit bool) error {
	kind, state := life.EventLanded, life.EpicLanded
	if l.Kind == record.Revert {
		kind, state = life.EventReverted, life.EpicReverted
	}
	epic, valid := protocol.ParseEpicID(l.Epic)
	if !valid || firstAudit && tx.Now.Sub(l.time) > time.Hour {
		return nil
	}
	if err := tx.Log(ctx, life.Event{Repo: a.Repo, Kind: kind, Branch: a.Branch, Epic: epic, By: l.By, SHA: l.Ready, Commit: l.commit, URL: l.Pull}); err != nil {
		return err
	}
	return tx.EditEpic(ctx, a.Repo, epic, func(e *life.Epic) { e.State, e.SHA, e.Checks = state, l.Ready, nil })
}
