package followup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/store"
)

const (
	// settingsPause is the least time between two reads of the settings. Landings wait for the next
	// read and share it, so none is judged by a setting older than itself.
	settingsPause = 5 * time.Second
	// openPullsLife is how long one list of the open pull requests serves the branches of a batch.
	openPullsLife = 2 * time.Second
	// deletionLimit bounds one try, since replies wait meanwhile.
	deletionLimit = 30 * time.Second
)

// Branches deletes the branches of merged pull requests, where the forge's setting asks for that.
// It is not safe for concurrent use.
type Branches struct {
	Repo     string // as the store knows it
	Policies config.Policies
	Store    *store.Store
	API      forge.Repo
	// Delete deletes a branch if it is still at head, and else returns git.ErrMoved.
	Delete func(ctx context.Context, branch string, head object.ID) error
	Now    func() time.Time

	settings reading[forge.Settings]
	open     reading[[]forge.Pull]
}

type reading[T any] struct {
	value T
	asked time.Time
}

// Pass deals with one branch at most, so that replies come between, and says how soon more is due.
func (b *Branches) Pass(ctx context.Context) (time.Duration, error) {
	spent, err := spentBranches.Load(ctx, b.Store.Reader, b.Repo)
	if err != nil || len(spent) == 0 {
		return loop.Never, err
	}
	next := slices.MinFunc(spent, func(x, y spentBranch) int { return b.due(x).Compare(b.due(y)) })
	wait := b.due(next).Sub(b.Now())
	if wait > 0 {
		return wait, nil
	}
	done, err := b.try(ctx, next)
	if limited, ok := errors.AsType[*forge.RateLimitError](err); ok {
		return max(limited.Until.Sub(b.Now()), time.Second), nil
	}
	if err != nil {
		err = fmt.Errorf("branch %s: %w", next.Name, err)
	}
	return time.Millisecond, errors.Join(err, editSpent(ctx, b.Store, b.Repo, func(all []spentBranch) []spentBranch {
		if !b.settings.value.DeleteMerged {
			all = slices.DeleteFunc(all, b.settingsCover)
		}
		return afterTry(all, next.Request, done, b.Now())
	}))
}

func (b *Branches) settingsCover(branch spentBranch) bool {
	return b.settings.asked.After(branch.Noted)
}

func (b *Branches) due(branch spentBranch) time.Time {
	if b.settingsCover(branch) {
		return branch.RetryAt
	}
	return later(branch.RetryAt, b.settings.asked.Add(settingsPause))
}

// try reports whether nothing is left to do: the branch is gone, or it stays for good.
func (b *Branches) try(ctx context.Context, branch spentBranch) (done bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, deletionLimit)
	defer cancel()
	if err := b.settings.refresh(ctx, b.Now, settingsPause, branch.Noted, b.API.Settings); err != nil {
		return false, err
	}
	if !mayDelete(branch.Name, b.settings.value, b.Policies) {
		return true, nil
	}
	request, _, err := b.Store.Request(ctx, b.Repo, branch.Request)
	if err != nil || request.State != life.Landed || b.Policies.OrFirst(request.Base).Observe {
		return err == nil, err // reverted work is fixed on the same branch
	}
	protected, err := b.API.IsProtected(ctx, branch.Name)
	if protected || errors.Is(err, forge.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	if err := b.open.refresh(ctx, b.Now, openPullsLife, branch.Noted, b.API.OpenPulls); err != nil {
		return false, err
	}
	if inUse(branch.Name, b.open.value) {
		return false, nil
	}
	err = b.Delete(ctx, branch.Name, branch.Head)
	if errors.Is(err, git.ErrMoved) {
		return true, nil
	}
	_, declined := errors.AsType[*git.RejectedError](err)
	return err == nil || declined, err
}

// refresh reads again, unless the value is younger than maxAge and was asked for after since.
func (r *reading[T]) refresh(ctx context.Context, now func() time.Time, maxAge time.Duration, since time.Time, read func(context.Context) (T, error)) error {
	asked := now()
	if r.asked.After(since) && asked.Sub(r.asked) < maxAge {
		return nil
	}
	value, err := read(ctx)
	if err == nil {
		r.value, r.asked = value, asked
	}
	return err
}
