package bot

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"landbot/internal/bot/loop"
	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/report"
	"landbot/internal/store"
)

// admittedRecall is a REVERT line, and what package life decided about it.
type admittedRecall struct {
	life.Recall
	life.RecallAdmission
}

func (r admittedRecall) forLander() land.Request {
	return land.Request{
		Key: r.Key, Epic: r.Epic, By: r.Line.By, Approval: r.Approval, Unknown: r.Unknown, Overdue: r.Overdue,
		Recall: &land.Recall{Merge: r.Landing.Merge, Reason: r.Line.Reason},
	}
}

func (b *branch) admitRecall(ctx context.Context, recall life.Recall) (admittedRecall, error) {
	history, err := b.lander.Ledger(ctx)
	if err != nil {
		return admittedRecall{}, err
	}
	snapshot := life.RecallSnapshot{Recall: recall, Landings: history.Of(recall.Epic), Unheard: b.intake.Unheard(recall.Number, recall.Epic)}
	if snapshot.Lines, err = b.bot.Store.Lines(ctx, b.name, recall.Epic); err != nil {
		return admittedRecall{}, err
	}
	snapshot.Pull = life.Read(b.hosted.Pull(ctx, recall.Number))
	snapshot.Speakers = life.Read(b.snapshots.speakers(ctx, snapshot.Voices()))
	return admittedRecall{recall, life.AdmitRecall(snapshot, b.lifePolicy(), b.bot.Now())}, nil
}

// confirmRecall is confirm for a revert.
func (b *branch) confirmRecall(ctx context.Context, recall admittedRecall) (bool, error) {
	if err := b.intake.Reread(ctx, recall.Consents()); err != nil {
		return false, err
	}
	again, err := b.admitRecall(ctx, recall.Recall)
	if err != nil || !recall.Stands(again.RecallAdmission) {
		return false, err
	}
	pause, err := b.pause(ctx)
	return pause == nil, err
}

// settleRecall stores what a pass made of a recall, and queues what is to be said about it.
func (b *branch) settleRecall(ctx context.Context, recall admittedRecall, outcome life.Outcome, pause *life.Pause) error {
	if outcome.Err != nil && !errors.Is(outcome.Err, life.ErrUnheard) {
		logging.Error(b.log.With(zap.String("epic", string(recall.Epic))), "could not revert", logging.Tag(logging.CodeCheck, outcome.Err))
		b.schedule.lookIn(loop.Backoff(1, b.bot.config.Poll))
	}
	news := life.SettleRecall(recall.Recall, recall.RecallAdmission, outcome, b.bot.Now())
	if !news.Ended && news.Recall == recall.Recall {
		return nil
	}
	defer b.speak()
	return b.bot.Store.Write(ctx, func(tx *store.Tx) error {
		notice := store.Notice{Key: recall.Key, Number: recall.Number, Body: report.Recall(news, recall.Landing, pause), Accepted: news.Accepted}
		if !news.Accepted && recall.Merge != "" {
			notice.Key = life.Key(recall.Key, "outcome") // the line has had its first answer
		}
		if notice.Body != "" {
			if err := tx.Notify(ctx, b.name, notice); err != nil {
				return err
			}
		}
		if news.Ended {
			return tx.EndRecall(ctx, b.name, recall.Key)
		}
		return tx.SaveRecall(ctx, b.name, news.Recall)
	})
}
