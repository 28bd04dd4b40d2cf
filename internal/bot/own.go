package bot

import (
	"context"
	"maps"
	"slices"
	"time"

	"landbot/internal/logging"
	"landbot/internal/store/replica"
)

// sweepEvery is how often the store is asked for webhooks whose announcement may have been lost.
const sweepEvery = 2 * time.Second

// owned is a served repository if its passes are this replica's to run, and otherwise nil.
func (b *Bot) owned(name string) *repo {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.repos[name]
	if r == nil || b.Peers == nil || r.held {
		return r
	}
	until, done, owned := b.Peers.Hold(name)
	if !owned {
		return nil
	}
	r.held = true
	go func() {
		defer done()
		select {
		case <-until.Done():
			r.retire()
			b.renew(r)
		case <-r.retired.Done():
			r.retire()
		}
	}()
	return r
}

// renew replaces a repository that was lost, since another replica will make all its caches stale.
func (b *Bot) renew(lost *repo) {
	b.mu.Lock()
	if b.repos[lost.name] == lost {
		b.repos[lost.name] = newRepo(b, lost.site, lost.naming)
	}
	b.mu.Unlock()
	b.wakeHere(lost.name) // it may be ours again already
}

func (b *Bot) wakeHere(name string) {
	if r := b.repo(name); r != nil {
		r.hurry()
		r.speak()
	}
}

func (b *Bot) tell(name string, cause replica.Cause) {
	if b.Peers != nil {
		b.Peers.Tell(name, cause)
	}
}

// offer tells the other replicas what this one can serve.
func (b *Bot) offer() {
	if b.Peers == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	complete := true
	for _, site := range b.forges {
		complete = complete && site.asked
	}
	b.Peers.Want(slices.Collect(maps.Keys(b.repos)), complete)
}

// listed follows each try at listing a forge. found is nil if the forge did not answer.
func (b *Bot) listed(site *site, found map[string]naming) {
	b.mu.Lock()
	site.asked = true
	b.mu.Unlock()
	b.offer()
	if found != nil && !maps.Equal(found, site.found) {
		site.found = found
		b.tell(site.name, replica.Relisted)
	}
}

// hearPeers acts on what other replicas took in, and on the repositories that come to this one.
func (b *Bot) hearPeers(ctx context.Context) {
	if b.Peers == nil {
		return
	}
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	var backlog map[string]int64
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.Peers.Arrived():
			b.hear(ctx, b.Peers.TakeNews())
		case <-sweep.C:
			backlog = b.sweep(ctx, backlog)
		}
	}
}

func (b *Bot) hear(ctx context.Context, news replica.News) {
	var gained []string
	for name, cause := range news {
		if site := b.forges[name]; site != nil && cause&replica.Relisted != 0 {
			site.lookAgain()
		}
		if cause&replica.Delivered != 0 {
			b.landing.Wake(name)
		}
		if cause&replica.Changed != 0 {
			b.wakeHere(name)
		}
		if cause&(replica.Started|replica.TakenOver) != 0 {
			gained = append(gained, name)
		}
	}
	if len(gained) == 0 {
		return
	}
	// Those with work waiting go first. If they cannot be told, all count as such.
	busy, err := b.Store.BusyRepos(ctx)
	for _, name := range busy {
		if news[name] != 0 {
			b.wakeHere(name)
		}
	}
	for i, name := range gained {
		if r := b.repo(name); r != nil && err == nil && news[name]&replica.TakenOver == 0 {
			// A start is spread out, as it is without replicas.
			b.landing.WakeIn(name, r.site.forge.IdlePoll(i))
			b.speaking.Wake(name)
		} else {
			b.wakeHere(name)
		}
	}
}

// sweep wakes the repositories whose waiting webhooks changed. One whose passes keep failing is
// left to its back-off.
func (b *Bot) sweep(ctx context.Context, before map[string]int64) map[string]int64 {
	now, err := b.Store.Backlog(ctx)
	if err != nil {
		logging.Error(b.Log, "look for waiting webhooks", logging.Tag(logging.CodeStore, err))
		return before
	}
	for name, mark := range now {
		if before[name] != mark {
			b.landing.Wake(name)
		}
	}
	return now
}
