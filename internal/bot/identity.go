package bot

import (
	"cmp"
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
	now   func() time.Time

	seen     atomic.Pointer[time.Time] // when the forge last gave the name this id
	id       atomic.Int64              // zero until it is loaded
	replaced atomic.Bool               // the name has passed on, so all that this process holds about it is void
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
	if err != nil || seen == 0 {
		return err
	}
	if seen == expected {
		i.seen.Store(new(i.now()))
		return nil
	}
	i.replaced.Store(true)
	i.site.lookAgain()
	return forge.ErrReplaced
}

// seenWithin reports whether the forge has lately shown that the name is still this repository's.
func (i *identity) seenWithin(age time.Duration) bool {
	seen := i.seen.Load()
	return seen != nil && i.now().Sub(*seen) < age && !i.replaced.Load()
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

// census is what the store knows of one forge's repositories before a listing is followed.
type census struct {
	identities map[string]store.Identity
	names      map[int64]string // each id's name
	holders    map[string]int64 // the id that each name has, or had last
}

func (b *Bot) census(ctx context.Context, site *site) (census, error) {
	identities, err := store.Identities.All(ctx, b.Store.Reader)
	c := census{identities: identities, names: map[int64]string{}, holders: map[string]int64{}}
	for name, identity := range identities {
		if identity.Forge != site.name {
			continue
		}
		c.names[identity.ID], c.holders[name] = name, identity.ID
		for _, former := range identity.Former {
			c.holders[former] = cmp.Or(c.holders[former], identity.ID)
		}
	}
	return c, err
}

// identify notes a repository's id, and takes over what is stored under its former name, if it had
// one. If its name was another's, nothing of that one's carries over, and the name is paused.
func (b *Bot) identify(ctx context.Context, site *site, repository forge.Repository, known census) error {
	name, before := strings.ToLower(repository.Name), known.names[repository.ID]
	identity, holder := store.Identity{Forge: site.name, ID: repository.ID}, known.holders[name]
	replaced := holder != 0 && holder != repository.ID
	if before != "" {
		identity.Former = append(known.identities[before].Former, before)
		b.drop(before)
		b.Log.Info("repository renamed", zap.String("from", before), zap.String("repo", name))
	}
	if before != "" || replaced {
		b.discard(name)
	}
	return b.Store.Write(ctx, func(tx *store.Tx) error {
		// Another replica may have been first, and a second move would wipe out what it moved.
		noted, err := store.Identities.Load(ctx, tx.Reader, name)
		if err != nil || noted.Forge == site.name && noted.ID == repository.ID {
			return err
		}
		switch {
		case before != "":
			err = tx.Rename(ctx, before, name)
		case replaced:
			err = tx.Forget(ctx, name)
		}
		if err == nil && replaced {
			err = tx.Halt(ctx, name, report.Replaced(name, holder, repository.ID))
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
