package watch

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/record/audit"
)

// sightings lists what the new commits mean for the store: the landings that arrived, oldest first,
// and then the older ones whose work they took away or brought back.
func (a *Auditor) sightings(ctx context.Context, arrived, entries []audit.Entry) ([]life.Sighting, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	history, err := a.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	var sightings []life.Sighting
	for _, entry := range arrived {
		landing, found := history.ByMerge(entry.Commit)
		if !found || entry.Record == nil || entry.Record.Branch != mirror.Heads+a.Branch {
			continue
		}
		sighting, news, err := a.arrival(ctx, landing, *entry.Record)
		if err != nil {
			return nil, err
		}
		if news {
			sightings = append(sightings, sighting)
		}
	}
	isNew := map[object.ID]bool{}
	for _, entry := range entries {
		isNew[entry.Commit] = true
	}
	for _, landing := range history.Turned() {
		if !isNew[landing.Turned] {
			continue
		}
		sighting, believed, err := a.sighting(ctx, landing)
		if err != nil {
			return nil, err
		}
		sighting.Turns = true
		if believed {
			sightings = append(sightings, sighting)
		}
	}
	return sightings, nil
}

// sighting reports false for a landing that a forged record claims to have reverted.
func (a *Auditor) sighting(ctx context.Context, landing life.Landing) (life.Sighting, bool, error) {
	sighting := life.Sighting{Landing: landing, Branch: a.Branch, Policy: terms.Life(a.Trust.Repo, a.Policy)}
	if landing.Epic == "" {
		named, err := a.Store.RequestsNaming(ctx, a.Repo, landing.Ready)
		if err == nil && landing.Turned != "" {
			named, err = a.Store.RequestsNaming(ctx, a.Repo, landing.Merge)
		}
		if err != nil {
			return sighting, false, err
		}
		for _, request := range named {
			sighting.Brings = append(sighting.Brings, request.Key)
		}
	}
	believed := true
	if !landing.Revert.Recorded {
		return sighting, believed, nil
	}
	err := a.Mirror.Git().ReadObjects(ctx, []object.ID{landing.Turned}, func(_ object.ID, raw []byte) error {
		_, invalid := a.Trust.Verify(raw)
		believed = invalid == nil
		return nil
	})
	return sighting, believed, err
}

// arrival is the sighting of a new merge, without what became of it later. It reports false if the
// store knows of it already, as it does after landbot's own push.
func (a *Auditor) arrival(ctx context.Context, landing life.Landing, entry record.Record) (life.Sighting, bool, error) {
	request, _, err := a.Store.Request(ctx, a.Repo, entry.Request)
	if err != nil || request.Merge == landing.Merge && !request.Dropped {
		return life.Sighting{}, false, err
	}
	landing.Revert, landing.Turned, landing.TurnedTime = life.Revert{}, "", time.Time{}
	sighting, _, err := a.sighting(ctx, landing)
	sighting.Arrived, sighting.Request, sighting.Pull, sighting.By = true, entry.Request, entry.Pull, entry.By
	switch {
	case err != nil:
	case entry.Kind == record.Override:
		err = a.addBrought(ctx, &sighting)
	case request.Handoff == nil && entry.Request != "":
		var file checks.HandoffFile
		file, err = land.ReadHandoff(ctx, a.Mirror.Git(), terms.Layout(a.Policy), landing.Epic, landing.Ready, nil)
		sighting.Handoff = file.Content
	}
	return sighting, true, err
}

// addBrought finds the unfinished epics whose shas an override brought in below its own.
func (a *Auditor) addBrought(ctx context.Context, sighting *life.Sighting) error {
	brought, err := a.Mirror.Git().Brought(ctx, sighting.Merge+"^", sighting.Ready)
	if err != nil {
		return err
	}
	epics, err := a.Store.ActiveEpics(ctx, a.Repo)
	for _, epic := range epics {
		if _, arrived := brought[epic.SHA]; arrived {
			sighting.Brings = append(sighting.Brings, epic.Request)
		}
	}
	return err
}

// told is a merge that the store calls a landing on this branch, and the rows that say so.
type told struct {
	merge   object.ID
	subject life.Subject
	stands  bool // they say that its work is on the branch
}

// review compares every landing that the store tells of with the branch. It returns the sightings
// that put one right, and those that the branch has lost altogether.
func (a *Auditor) review(ctx context.Context, tip object.ID) (sightings []life.Sighting, dropped []told, err error) {
	all, err := a.told(ctx)
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	history, err := a.Ledger(ctx)
	if err != nil {
		return nil, nil, err
	}
	var unrecorded []object.ID
	for _, t := range all {
		landing, found := history.ByMerge(t.merge)
		if !found {
			unrecorded = append(unrecorded, t.merge)
		}
		if !found || t.stands && !landing.Reverted() {
			continue
		}
		sighting, believed, err := a.sighting(ctx, landing)
		if err != nil {
			return nil, nil, err
		}
		sighting.Brings = append(sighting.Brings, t.subject.Keys...)
		if believed {
			sightings = append(sightings, sighting)
		}
	}
	lacking, err := a.Mirror.Git().Lacks(ctx, tip, unrecorded)
	return sightings, slices.DeleteFunc(all, func(t told) bool { return !lacking[t.merge] }), err
}

func (a *Auditor) told(ctx context.Context) ([]told, error) {
	requests, err := a.Store.LandedRequests(ctx, a.Repo)
	if err != nil {
		return nil, err
	}
	var all []told
	for _, request := range requests {
		if request.Base == a.Branch {
			all = append(all, told{request.Merge, life.Subject{Keys: []string{request.Key}}, request.State == life.Landed})
		}
	}
	epics, err := a.Store.LandedEpics(ctx, a.Repo)
	for _, epic := range epics {
		if epic.Base == a.Branch && epic.Request == "" {
			all = append(all, told{epic.Merge, life.Subject{Epics: []protocol.EpicID{epic.ID}}, epic.State == life.EpicLanded})
		}
	}
	return all, err
}
