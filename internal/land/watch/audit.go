// Package watch follows a branch after the push: it audits each new commit, derives LANDED and
// REVERTED from the records, follows the branch's CI, and reverts what broke it.
package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/report"
	"landbot/internal/store"
)

// audited is the tip up to which a branch has been audited.
const audited store.Memo[object.ID] = "audited"

// recoverable is how many of its newest records a branch's first audit follows up on.
const recoverable = 200

// Auditor audits one branch.
type Auditor struct {
	Repo   string // as the store knows it
	Branch string
	Policy *config.Repo
	Trust  record.Trust
	Mirror *mirror.Mirror
	Store  *store.Store

	tip object.ID // audited, as this process knows it
}

// Step audits the commits that are new on the branch. It reports whether there were any.
func (a *Auditor) Step(ctx context.Context) (bool, error) {
	tip := a.Mirror.Tip(a.Branch)
	if tip == a.tip {
		return false, nil
	}
	since, err := audited.Of(a.Branch).Load(ctx, a.Store.Reader, a.Repo)
	if err != nil {
		return false, err
	}
	entries, rewritten, err := a.entries(ctx, tip, since)
	if err != nil {
		return false, err
	}
	if rewritten {
		// Another replica may have audited further than this mirror has fetched.
		if err := a.Mirror.Refresh(ctx); err != nil {
			return false, err
		}
		if now := a.Mirror.Tip(a.Branch); now != tip && now != "" {
			return a.Step(ctx)
		}
	}
	followed := entries
	if since == "" || rewritten {
		followed = entries[max(0, len(entries)-recoverable):]
	}
	landings, err := a.readLandings(ctx, followed)
	if err != nil {
		return false, err
	}
	err = a.Store.Write(ctx, func(tx *store.Tx) error {
		for _, landing := range landings {
			if err := a.reconcile(ctx, tx, landing, since == ""); err != nil {
				return err
			}
		}
		if commit, message := a.fault(entries, rewritten, since, tip); message != "" {
			if err := alert(ctx, tx, a.Policy, life.Event{Repo: a.Repo, Branch: a.Branch, Commit: commit, Message: message}); err != nil {
				return err
			}
		}
		if len(entries) == 0 && since == "" {
			return nil // the audit starts at the oldest record, and there is none yet
		}
		return audited.Of(a.Branch).Put(ctx, tx, a.Repo, tip)
	})
	if err == nil {
		a.tip = tip
	}
	return len(entries) > 0, err
}

func (a *Auditor) entries(ctx context.Context, tip, since object.ID) (entries []audit.Entry, rewritten bool, err error) {
	repo := a.Mirror.Git()
	if since != "" {
		headers, err := repo.Headers(ctx, since)
		if err != nil {
			return nil, false, err
		}
		if _, present := headers[since]; present {
			if entries, err := audit.History(ctx, repo, tip, since, a.Trust); !errors.Is(err, audit.ErrRewritten) {
				return entries, false, err
			}
		}
	}
	entries, err = audit.History(ctx, repo, tip, "", a.Trust)
	return entries, since != "", err
}

// fault sums up what is wrong with the new commits, if anything.
func (a *Auditor) fault(entries []audit.Entry, rewritten bool, since, tip object.ID) (object.ID, string) {
	if rewritten {
		return tip, report.Rewritten(a.Branch, since, tip)
	}
	bad := slices.DeleteFunc(slices.Clone(entries), func(e audit.Entry) bool { return e.Record != nil })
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
	return tx.Pause(ctx, event.Repo, event.Message, time.Time{})
}
