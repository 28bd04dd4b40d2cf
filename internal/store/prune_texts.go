package store

import (
	"context"
	"slices"
	"time"

	"landbot/internal/life"
)

// Cursor is the time, by the forge's clock, from which a repository's texts may still be unheard.
const Cursor Memo[time.Time] = "cursor"

// forgotten is a time, by the forge's clock, that every pruned text was last heard before. It is never
// past the Cursor.
const forgotten Memo[time.Time] = "forgotten"

// Heard is what is known of a text, also if its row was pruned. The requests and lines then say
// which of the version's lines were heard, and a webhook from before the pruning is a repeat.
func (r Reader) Heard(ctx context.Context, repo string, version life.Version) (life.Heard, error) {
	heard, err := r.Text(ctx, repo, version.Source())
	if err != nil || !heard.Updated.IsZero() {
		return heard, err
	}
	keys := life.Compare(heard, version).Next.Lines
	if len(keys) == 0 {
		return heard, nil
	}
	horizon, err := forgotten.Load(ctx, r, repo)
	if err != nil || !version.Created.Before(horizon) {
		return heard, err
	}
	if !version.Polled {
		heard.Updated = horizon
	}
	for _, key := range keys {
		kept, err := r.keeps(ctx, repo, key)
		if err != nil {
			return heard, err
		}
		if kept {
			heard.Lines = append(heard.Lines, key)
		}
	}
	return heard, nil
}

// keeps reports whether a request or a line has the key.
func (r Reader) keeps(ctx context.Context, repo, key string) (bool, error) {
	_, found, err := one[bool](ctx, r.db, `SELECT repo, 0, 'true' FROM requests WHERE repo = $1 AND key = $2
		UNION SELECT repo, 0, 'true' FROM lines WHERE repo = $1 AND key = $2`, repo, key)
	return found, err
}

type textRow struct {
	source string
	life.Heard
}

func (t *textRow) place(source string, _ int64) { t.source = source }

// pruneTexts drops the texts that were last heard before a time, and of which Heard can tell all
// that matters without their row. It leaves those that no poll has passed yet.
func (s *Store) pruneTexts(ctx context.Context, before time.Time) error {
	cursors, err := Cursor.All(ctx, s.Reader)
	if err != nil {
		return err
	}
	for repo, cursor := range cursors {
		if before.Before(cursor) {
			cursor = before
		}
		if err := s.pruneTextsOf(ctx, repo, cursor); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) pruneTextsOf(ctx context.Context, repo string, before time.Time) error {
	unfinished, err := s.unfinishedTexts(ctx, repo, before)
	if err != nil {
		return err
	}
	for after := ""; ; {
		texts, err := list[textRow](ctx, s.db, "SELECT source, 0, data FROM texts WHERE repo = $1 AND source > $2 ORDER BY source LIMIT $3", repo, after, pruneBatch)
		if err != nil || len(texts) == 0 {
			return err
		}
		after = texts[len(texts)-1].source
		texts = slices.DeleteFunc(texts, func(text textRow) bool { return unfinished[text.source] || !text.Updated.Before(before) })
		if len(texts) == 0 {
			continue
		}
		if err := s.Write(ctx, func(tx *Tx) error { return tx.forgetTexts(ctx, repo, texts, before) }); err != nil {
			return err
		}
	}
}

// unfinishedTexts is the sources of the texts that hold, or once held, a line whose erasing or
// return could change something: a READY that no landing on its pull request has ended, which may
// be reopened; a line about an epic that is active, or was lately; an AFTER line that cannot be read.
func (r Reader) unfinishedTexts(ctx context.Context, repo string, before time.Time) (map[string]bool, error) {
	requests, err := list[life.Request](ctx, r.db, `SELECT repo, id, data FROM requests AS r WHERE repo = $1 AND (open = 1 OR NOT EXISTS (
		SELECT 1 FROM requests WHERE repo = r.repo AND number = r.number AND id >= r.id AND state IN ('landed', 'reverted')))`, repo)
	if err != nil {
		return nil, err
	}
	lines, err := list[life.Line](ctx, r.db, `SELECT repo, 0, data FROM lines AS l WHERE repo = $1 AND (data LIKE '%"fault":%' OR NOT EXISTS (
		SELECT 1 FROM epics WHERE repo = l.repo AND epic = l.epic AND active = 0 AND changed_at < $2))`, repo, millis(before))
	sources := map[string]bool{}
	add := func(number int, said life.Moment) {
		for _, source := range (life.Consent{Number: number, Said: said}).Sources() {
			sources[source] = true
		}
	}
	for _, request := range requests {
		add(request.Number, request.Said)
	}
	for _, line := range lines {
		add(line.Number, line.Said)
	}
	return sources, err
}

func (tx *Tx) forgetTexts(ctx context.Context, repo string, texts []textRow, before time.Time) error {
	horizon, err := forgotten.Load(ctx, tx.Reader, repo)
	if err != nil {
		return err
	}
	for _, text := range texts {
		spare, err := tx.isSpare(ctx, repo, text)
		if err != nil {
			return err
		}
		if !spare {
			continue
		}
		if err := exec(ctx, tx.db, "DELETE FROM texts WHERE repo = $1 AND source = $2", repo, text.source); err != nil {
			return err
		}
		if horizon.Before(before) {
			horizon = before
			if err := forgotten.Put(ctx, tx, repo, horizon); err != nil {
				return err
			}
		}
	}
	return nil
}

// isSpare reports whether a text is still as it was listed, and each of its lines is kept elsewhere.
// Of a line that had no effect, only the row keeps an edit by somebody else from giving it one.
func (tx *Tx) isSpare(ctx context.Context, repo string, listed textRow) (bool, error) {
	text, err := tx.Text(ctx, repo, listed.source)
	if err != nil || !text.Updated.Equal(listed.Updated) {
		return false, err
	}
	for _, key := range text.Lines {
		kept, err := tx.keeps(ctx, repo, key)
		if err != nil || !kept {
			return false, err
		}
	}
	return true, nil
}
