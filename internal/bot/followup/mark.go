package followup

import (
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
)

// MarkPatience is how long a forge that decides by itself gets to show a landed pull request as
// merged. After that landbot closes it.
const MarkPatience = 10 * time.Minute

// mark makes the forge show a landed request's pull request as merged.
func (f *Followup) mark(ctx context.Context, request *life.Request) error {
	if request.Merge == "" || request.Reply.Marked {
		return nil
	}
	pull, err := f.API.Pull(ctx, request.Number)
	switch {
	case err != nil, !pull.Open, pull.Base != request.Base:
	case pull.Head != request.SHA && pull.Head != request.Head:
		// Gitea would mark it all the same, and hide commits that never landed. A head that is
		// merely late catches up within seconds.
		if f.Now().Sub(request.Decided) < headLag {
			return nil
		}
		request.Note = life.NoteLeftOpen
	default:
		err = f.API.MarkMerged(ctx, request.Number, request.Merge)
	}
	if err == nil && isSpent(*request, pull, f.Now()) {
		err = f.noteSpent(ctx, spentBranch{Request: request.Key, Name: pull.Branch, Head: pull.Head, Noted: f.Now()})
	}
	if errors.Is(err, forge.ErrNotMerged) {
		if f.Now().Sub(request.Decided) < MarkPatience {
			return nil
		}
		if err = f.API.Close(ctx, request.Number); err == nil {
			request.Note = life.NoteClosed
		}
	}
	if errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrClosed) {
		err = nil
	}
	request.Reply.Marked = err == nil
	return err
}

// noteSpent leaves a branch to Branches. After a crash it may have been noted already.
func (f *Followup) noteSpent(ctx context.Context, branch spentBranch) error {
	return editSpent(ctx, f.Store, f.Repo, func(all []spentBranch) []spentBranch {
		return append(slices.DeleteFunc(all, func(other spentBranch) bool { return other.Request == branch.Request }), branch)
	})
}

// headLag is how long a forge's API may show an older head than git does.
const headLag = 10 * time.Second
