package gate

import (
	"context"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
)

// Archive keeps what a run of a command leaves behind, which is too large for the gate's state.
// It is safe for concurrent use.
type Archive interface {
	// KeepLog stores the whole output of a run that did not pass, and says where a worker can read it.
	KeepLog(ctx context.Context, log []byte) (where string, err error)
	// KeepReport stores the report of a candidate's run.
	KeepReport(ctx context.Context, candidate object.ID, report *testreport.Report) error
	// Report reads that back. It is nil if it is no longer kept.
	Report(ctx context.Context, candidate object.ID) (*testreport.Report, error)
}
