// Package watch follows a branch after the push: it audits each new commit, makes the store say
// what the branch says, follows the branch's CI, and reverts what broke it.
package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/ledger"
	"landbot/internal/life"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/report"
	"landbot/internal/store"
)

const (
	// audited is the tip up to which a branch has been audited.
	audited store.Memo[object.ID] = "audited"
	// reviewed is set once all that the store says of a branch's landings has been compared with the
	// branch. A database that an earlier release wrote may call reverted or rewound work landed.
	reviewed store.Memo[bool] = "reviewed"
)

// recoverable is how many of its newest commits a branch's first audit follows up on.
const recoverable = 200

// Auditor audits one branch.
type Auditor struct {
	Repo   string // as the store knows it
	Branch string
	Policy *config.Repo
	Trust  record.Trust
	Mirror *mirror.Mirror
	Store  *store.Store
	Ledger func(context.Context) (*ledger.Ledger, error)
	// SameRepo returns an error if the name has passed to another repository, which looks like a rewrite.
	SameRepo func(context.Context) error

	tip object.ID // audited, as this process knows it
}

// stretch is the commits that an audit has not seen.
type stretch struct {
	since, tip object.ID
	entries    []audit.Entry
	rewritten  bool // tip does not continue from since
}

// Step audits the commits that are new on the branch. It reports whether the store may have changed.
func (a *Auditor) Step(ctx context.Context) (bool, error) {
	if a.Mirror.Tip(a.Branch) == a.tip {
		return false, nil
	}
	s, err := a.read(ctx)
	if err != nil {
		return false, err
	}
	arrived := s.entries
	if s.since == "" || s.rewritten {
		arrived = arrived[max(0, len(arrived)-recoverable):]
	}
	sightings, err := a.sightings(ctx, arrived, s.entries)
	if err != nil {
		return false, err
	}
	done, err := reviewed.Of(a.Branch).Load(ctx, a.Store.Reader, a.Repo)
	var (
		corrections []life.Sighting
		dropped     []told
	)
	if err == nil && (s.rewritten || !done) {
		corrections, dropped, err = a.review(ctx, s.tip)
	}
	if err != nil {
		return false, err
	}
	err = a.Store.Write(ctx, func(tx *store.Tx) error { return a.write(ctx, tx, s, append(sightings, corrections...), dropped) })
	if err == nil {
		a.tip = s.tip
	}
	return len(sightings)+len(corrections)+len(dropped)+len(s.entries) > 0, err
}

func (a *Auditor) write(ctx context.Context, tx *store.Tx, s stretch, sightings []life.Sighting, dropped []told) error {
	for _, t := range dropped {
		if err := tx.Decide(ctx, a.Repo, t.subject, func(book *life.Book) { book.Drop(a.Branch, t.merge, s.tip) }); err != nil {
			return err
		}
	}
	for _, sighting := range sightings {
		if err := tx.Decide(ctx, a.Repo, sighting.Subject(), func(book *life.Book) { book.Follow(sighting) }); err != nil {
			return err
		}
	}
	if commit, message := a.fault(s); message != "" {
		if err := alert(ctx, tx, a.Policy, life.Event{Repo: a.Repo, Branch: a.Branch, Commit: commit, Message: message}); err != nil {
			return err
		}
	}
	if err := reviewed.Of(a.Branch).Put(ctx, tx, a.Repo, true); err != nil || len(s.entries) == 0 && s.since == "" {
		return err // the audit starts at the oldest record, and there is none yet
	}
	return audited.Of(a.Branch).Put(ctx, tx, a.Repo, s.tip)
}

func (a *Auditor) read(ctx context.Context) (s stretch, err error) {
	s.tip = a.Mirror.Tip(a.Branch)
	if s.since, err = audited.Of(a.Branch).Load(ctx, a.Store.Reader, a.Repo); err != nil {
		return s, err
	}
	repo := a.Mirror.Git()
	s.entries, err = audit.History(ctx, repo, s.tip, s.since, a.Trust)
	s.rewritten = errors.Is(err, audit.ErrRewritten)
	if !s.rewritten {
		return s, err
	}
	// Another replica may have audited further than this mirror has fetched.
	if err := cmp.Or(a.SameRepo(ctx), a.Mirror.Refresh(ctx)); err != nil {
		return s, err
	}
	if now := a.Mirror.Tip(a.Branch); now != s.tip && now != "" {
		return a.read(ctx)
	}
	s.entries, err = a.unseen(ctx, s)
	return s, err
}

// unseen is a rewritten branch's history, less what it shares with the old one if the mirror still has that.
func (a *Auditor) unseen(ctx context.Context, s stretch) ([]audit.Entry, error) {
	repo := a.Mirror.Git()
	entries, err := audit.History(ctx, repo, s.tip, "", a.Trust)
	if err != nil {
		return nil, err
	}
	var commits []object.ID
	for _, entry := range entries {
		commits = append(commits, entry.Commit)
	}
	headers, err := repo.Headers(ctx, s.since)
	if _, present := headers[s.since]; !present {
		return entries, err
	}
	unseen, err := repo.Lacks(ctx, s.since, commits)
	return slices.DeleteFunc(entries, func(entry audit.Entry) bool { return !unseen[entry.Commit] }), err
}

// fault sums up what is wrong with the new commits, if anything.
func (a *Auditor) fault(s stretch) (object.ID, string) {
	if s.rewritten {
		return s.tip, report.Rewritten(a.Branch, s.since, s.tip)
	}
	bad := slices.DeleteFunc(slices.Clone(s.entries), func(e audit.Entry) bool { return e.Record != nil })
	if len(bad) == 0 || a.Policy.Observe { // people merge by hand while landbot only observes
		return "", ""
	}
	return bad[0].Commit, report.Unrecorded(a.Branch, bad[0].Commit, bad[0].Problem, len(bad))
}

func alert(ctx context.Context, tx *store.Tx, policy *config.Repo, event life.Event) error {
	event.Kind = life.EventUnrecorded
	if err := tx.Log(ctx, event); err != nil || !policy.PauseOnUnrecorded {
		return err
	}
	return tx.Halt(ctx, event.Repo, event.Message)
}
