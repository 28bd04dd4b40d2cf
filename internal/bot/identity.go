package bot

import (
	"context"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/report"
	"landbot/internal/store"
)

// identity holds a served repository to the id that its name had. It is safe for concurrent use.
type identity struct {
	store *store.Store
	site  *site
	name  string

	id       atomic.Int64 // zero until it is loaded
	replaced atomic.Bool  // the name has passed on, so all that this process holds about it is void
}

// expected is the stored id. A repository that no listing has shown yet takes the first id seen.
func (i *identity) expected(ctx context.Context, seen int64) (int64, error) {
	if id := i.id.Load(); id != 0 {
		return id, nil
	}
	stored, err := store.Identities.Load(ctx, i.store.Reader, i.name)
	if err != nil || stored.Forge != i.site.name {
		return seen, err
	}
	i.id.Store(stored.ID)
	return stored.ID, nil
}

// is returns forge.ErrReplaced unless an id that the forge has just given is the repository's own.
func (i *identity) is(ctx context.Context, seen int64) error {
	expected, err := i.expected(ctx, seen)
	if err != nil || seen == 0 || seen == expected {
		return err
	}
	i.replaced.Store(true)
	i.site.lookAgain()
	return forge.ErrReplaced
}

// isOwn is is for a webhook, which may be older than the repository that has the name now.
func (i *identity) isOwn(ctx context.Context, api forge.Repo, seen int64) (bool, error) {
	expected, err := i.expected(ctx, seen)
	if err != nil || seen == 0 || seen == expected {
		return err == nil, err
	}
	_, err = api.Repository(ctx)
	return false, err
}

// identify notes a repository's id. It takes over what is stored under its former name, if it had
// one, and else forgets what is stored about another repository that had this name.
func (b *Bot) identify(ctx context.Context, site *site, repository forge.Repository, before string, identities map[string]store.Identity) error {
	name := strings.ToLower(repository.Name)
	identity := store.Identity{Forge: site.name, ID: repository.ID}
	if before != "" {
		identity.Former = append(identities[before].Former, before)
		b.drop(before)
		b.Log.Info("repository renamed", zap.String("from", before), zap.String("repo", name))
	}
	if before != "" || identities[name].Forge == site.name {
		b.discard(name)
	}
	return b.Store.Write(ctx, func(tx *store.Tx) error {
		// Another replica may have been first, and a second move would wipe out what it moved.
		noted, err := store.Identities.Load(ctx, tx.Reader, name)
		if err != nil || noted.Forge == site.name && noted.ID == repository.ID {
			return err
		}
		replaced := noted.Forge == site.name
		switch {
		case before != "":
			err = tx.Rename(ctx, before, name)
		case replaced:
			err = tx.Forget(ctx, name)
		}
		if err == nil && replaced {
			err = tx.Pause(ctx, name, report.Replaced(name, noted.ID, repository.ID), time.Time{})
		}
		if err != nil {
			return err
		}
		return store.Identities.Put(ctx, tx, name, identity)
	})
}

// discard stops serving a name whose repository has changed, and deletes the old one's mirror.
func (b *Bot) discard(name string) {
	if r := b.repo(name); r != nil {
		b.drop(name)
		logging.Error(r.log, "delete the mirror", logging.Tag(logging.CodeFetch, os.RemoveAll(r.mirrorDir())))
	}
}

// pinKeeper keeps one forge's pins in the store.
type pinKeeper struct {
	store *store.Store
	forge string
}

func (k pinKeeper) Keep(ctx context.Context, seen life.Pins) (pins life.Pins, err error) {
	memo := store.Pins.Of(k.forge)
	if len(seen) == 0 {
		return memo.Load(ctx, k.store.Reader, "")
	}
	err = k.store.Write(ctx, func(tx *store.Tx) error {
		kept, err := memo.Load(ctx, tx.Reader, "")
		if err != nil {
			return err
		}
		pins = maps.Clone(seen)
		maps.Copy(pins, kept)
		return memo.Put(ctx, tx, "", pins)
	})
	return pins, err
}
