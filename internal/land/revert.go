package land

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/git/object"
	"landbot/internal/record"
)

// ErrRevertConflicts means that later commits changed what a revert would have to undo.
var ErrRevertConflicts = errors.New("the revert conflicts with later commits")

// Revert undoes a landing with a signed commit. It skips the gate.
func (l *Lander) Revert(ctx context.Context, merge object.ID, landed record.Record, reason string) error {
	main, err := l.main(ctx, false)
	if err != nil {
		return err
	}
	undone, err := l.Mirror.Git().Undo(ctx, main.Tree, merge)
	if err != nil {
		return err
	}
	if len(undone.Conflicts) > 0 {
		return ErrRevertConflicts
	}
	entry := record.Record{
		Kind: record.Revert, Epic: landed.Epic, Ready: landed.Ready, Pull: landed.Pull, Request: landed.Request,
		Reverts: merge, Reason: reason,
	}
	revert, err := l.commit(ctx, entry, fmt.Sprintf("Revert %s (%s)", landed.Epic, merge.Short()), undone.Tree, main.Commit)
	if err != nil {
		return err
	}
	return l.push(ctx, main.Commit, revert)
}
