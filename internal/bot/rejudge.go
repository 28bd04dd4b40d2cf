package bot

import (
	"context"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/store"
)

// judgedBy is the digest of the rules under which a branch's requests were last judged.
const judgedBy store.Memo[string] = "rules"

// followRules reopens the requests that scope refused, if the branch's rules have changed since.
// It reports whether they have.
func (b *branch) followRules(ctx context.Context) (changed bool, _ error) {
	memo, digest := judgedBy.Of(b.lander.Branch), b.policy.ScopeDigest()
	err := b.bot.Store.Write(ctx, func(tx *store.Tx) error {
		before, err := memo.Load(ctx, tx.Reader, b.name)
		changed = before != "" && before != digest
		if err == nil && changed {
			err = b.rejudgeScopes(ctx, tx)
		}
		if err != nil {
			return err
		}
		return memo.Put(ctx, tx, b.name, digest)
	})
	return changed, err
}

func (b *branch) rejudgeScopes(ctx context.Context, tx *store.Tx) error {
	epics, err := tx.ActiveEpics(ctx, b.name)
	for _, epic := range epics {
		if err == nil && epic.Base == b.lander.Branch && slices.Contains(epic.Checks, checks.Scope) {
			err = tx.Decide(ctx, b.name, life.SubjectOfRejudging(epic.ID), func(book *life.Book) { book.Rejudge(epic.ID, checks.Scope) })
		}
	}
	return err
}
