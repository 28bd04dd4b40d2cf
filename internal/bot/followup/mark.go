package followup

import (
	"context"
	"errors"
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

// headLag is how long a forge's API may show an older head than git does.
const headLag = 10 * time.Second
