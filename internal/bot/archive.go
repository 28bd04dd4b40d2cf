package bot

import (
	"context"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/logging"
	"landbot/internal/store"
	"landbot/internal/store/runlog"
)

// archive keeps one repository's logs and reports in the store, where every replica finds them.
type archive struct {
	store    *store.Store
	repo     string
	redactor *logging.Redactor
}

func (a archive) KeepLog(ctx context.Context, log []byte) (string, error) {
	return a.store.KeepLog(ctx, a.repo, a.redactor.Redact(runlog.Text(log)))
}

func (a archive) KeepReport(ctx context.Context, candidate object.ID, report *testreport.Report) error {
	return a.store.KeepReport(ctx, a.repo, candidate, report)
}

func (a archive) Report(ctx context.Context, candidate object.ID) (*testreport.Report, error) {
	return a.store.Report(ctx, a.repo, candidate)
}
