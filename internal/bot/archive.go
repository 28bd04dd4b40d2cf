package bot

import (
	"context"

	"go.uber.org/zap"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

// archive keeps one repository's logs and reports in the store, where every replica finds them.
type archive struct {
	store    *store.Store
	repo     string
	redactor *logging.Redactor
	log      *zap.Logger
}

func (a archive) KeepLog(ctx context.Context, log []byte) (string, error) {
	link, err := a.store.KeepLog(ctx, a.repo, a.redactor.Redact(quote.Output(string(log))))
	logging.Error(a.log, "keep a run's log", logging.Tag(logging.CodeStore, err)) // the gate goes on without a word
	return link, err
}

func (a archive) KeepReport(ctx context.Context, candidate object.ID, report *testreport.Report) error {
	return a.store.KeepReport(ctx, a.repo, candidate, report)
}

func (a archive) Report(ctx context.Context, candidate object.ID) (*testreport.Report, error) {
	return a.store.Report(ctx, a.repo, candidate)
}
