package store

import (
	"context"
	"time"

	"landbot/internal/life"
)

// Identity ties a repository's name to the id that survives a rename.
type Identity struct {
	Forge  string   `json:"forge"`
	ID     int64    `json:"id"`
	Former []string `json:"former,omitempty"` // names that older records carry
}

// Identities holds each repository's identity.
const Identities Memo[Identity] = "identity"

// Rename moves all that is stored about a repository to its new name. Of what a deleted
// repository may have left under that name, only waiting webhooks are kept.
func (tx *Tx) Rename(ctx context.Context, from, to string) error {
	if from == to {
		return nil
	}
	if err := tx.Forget(ctx, to); err != nil {
		return err
	}
	for _, table := range repoTables {
		if err := exec(ctx, tx.db, "UPDATE "+table+" SET repo = $2 WHERE repo = $1", from, to); err != nil {
			return err
		}
	}
	return nil
}

// Forget drops all that is stored about a repository but its log and its waiting webhooks.
func (tx *Tx) Forget(ctx context.Context, repo string) error {
	for _, table := range repoTables {
		if table == "deliveries" || table == "events" {
			continue
		}
		if err := exec(ctx, tx.db, "DELETE FROM "+table+" WHERE repo = $1", repo); err != nil {
			return err
		}
	}
	return nil
}

// Pins holds, for the whole server and by forge, the account that each login in the config meant
// when landbot first saw it.
const Pins Memo[life.Pins] = "pins"

// TakenName is a login in the config that has passed to another account.
type TakenName struct {
	Forge string    `json:"forge"`
	Was   int64     `json:"was"`
	Is    int64     `json:"is"`
	Since time.Time `json:"since"`
}

// TakenNames holds, by login, those whose new holder has spoken in a repository, until an admin settles it.
const TakenNames Memo[map[string]TakenName] = "taken-names"

// repoTables is every table with a repo column.
var repoTables = []string{"deliveries", "texts", "lines", "requests", "notices", "epics", "events", "memos", "archive"}
