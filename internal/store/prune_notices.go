package store

import (
	"context"
	"slices"
	"time"

	"landbot/internal/life"
)

// sentNotice is a notice that is on the forge. Its row only spares a look there, since a notice is
// posted only if its thread has no comment with its key.
type sentNotice struct {
	repo string
	id   int64
	Notice
	Found time.Time `json:"found,omitzero"` // when pruning first found it sent
}

func (n *sentNotice) place(repo string, id int64) { n.repo, n.id = repo, id }

type thread struct {
	repo   string
	number int
}

// pruneNotices drops the notices that an earlier Prune, before a time, already found sent. Those on
// the threads of active epics stay, since their causes may still stand.
func (s *Store) pruneNotices(ctx context.Context, before time.Time) error {
	epics, err := list[life.Epic](ctx, s.db, "SELECT repo, 0, data FROM epics WHERE active = 1")
	if err != nil {
		return err
	}
	active := map[thread]bool{}
	for _, epic := range epics {
		active[thread{epic.Repo, epic.Thread}], active[thread{epic.Repo, epic.Number}] = true, true
	}
	for after := int64(0); ; {
		notices, err := list[sentNotice](ctx, s.db, "SELECT repo, id, data FROM notices WHERE id > $1 AND unsent = 0 ORDER BY id LIMIT $2", after, pruneBatch)
		if err != nil || len(notices) == 0 {
			return err
		}
		after = notices[len(notices)-1].id
		notices = slices.DeleteFunc(notices, func(n sentNotice) bool { return active[thread{n.repo, n.Number}] || !n.Found.Before(before) })
		if len(notices) == 0 {
			continue
		}
		if err := s.Write(ctx, func(tx *Tx) error { return tx.stampOrDrop(ctx, notices) }); err != nil {
			return err
		}
	}
}

func (tx *Tx) stampOrDrop(ctx context.Context, notices []sentNotice) (err error) {
	for _, notice := range notices {
		if notice.Found.IsZero() {
			notice.Found = tx.Now.UTC()
			err = put(ctx, tx.db, notice, "UPDATE notices SET data = $2 WHERE id = $1 AND unsent = 0", notice.id)
		} else {
			err = exec(ctx, tx.db, "DELETE FROM notices WHERE id = $1 AND unsent = 0", notice.id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
