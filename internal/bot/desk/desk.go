// Package desk does the coordinator's paperwork: it closes and files issues after a landing, puts
// what needs an owner on cards, relays the answers, and asks silent workers how things stand.
//
// Each issue and comment hides a key that follows from its cause, and the desk looks for that key
// before it writes. So the store only saves it forge calls: with the database gone, nothing is
// written twice.
package desk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/roles"
	"landbot/internal/life"
	"landbot/internal/store"
)

const (
	// stale is the age from which a landing or an alert that the desk only now learns of is history.
	stale = 7 * 24 * time.Hour
	// patience bounds a pass, since replies wait for it.
	patience = 30 * time.Second
	soon     = time.Millisecond
	// maxStirred bounds the webhooks that are remembered between passes. The poll finds the rest.
	maxStirred = 1000
)

// Desk serves one repository. Only Heard may be called while another method runs.
type Desk struct {
	Repo     string          // as the store knows it
	Name     string          // as approvals are signed for it
	Policies config.Policies // the config's entries for it, in order; at least one
	Store    *store.Store
	Forge    forge.Forge
	API      forge.Repo
	Roles    *roles.Roles
	Poll     func() time.Duration // the time between looks at open cards
	Now      func() time.Time

	filing, tending retry
	polled          time.Time
	uptime          uptime
	bases           map[int]string // of the pull requests that have no READY yet

	mu      sync.Mutex
	stirred map[int]bool // issues and pull requests that a webhook named
}

// state is what the desk keeps about a repository, beside its index of issues.
type state struct {
	Event   int64             `json:"event,omitempty"` // the last one dealt with
	Since   time.Time         `json:"since,omitzero"`  // by the forge's clock: the index has all older changes
	Cards   []*card           `json:"cards,omitempty"` // the unfinished ones
	Watches map[string]*watch `json:"watches,omitempty"`
	// Complete is false while the forge may have a card that Cards lacks: in a new database, and
	// after a write that got no answer.
	Complete bool `json:"complete,omitempty"`
	// Lingers is until when a write that got no answer may still take effect. No pass looks before.
	Lingers time.Time `json:"lingers,omitzero"`
}

const states store.Memo[state] = "desk"

// pass is one run of File or Tend.
type pass struct {
	*Desk
	state
	saved      []byte
	indexed    bool // the index was brought up to date
	writes     int  // to the forge
	unfinished bool // it left work for the next pass, such as a notice to post
	lists      map[forge.IssueFilter][]forge.Issue
}

// retry spaces out the passes that fail, which would otherwise run before every reply.
type retry struct {
	failures int
	at       time.Time
}

func (d *Desk) run(ctx context.Context, r *retry, work func(*pass, context.Context) (time.Duration, error)) (time.Duration, error) {
	if wait := r.at.Sub(d.Now()); wait > 0 {
		return wait, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p, again := &pass{Desk: d, lists: map[forge.IssueFilter][]forge.Issue{}}, loop.Never
	var err error
	if p.state, err = states.Load(ctx, d.Store.Reader, d.Repo); err == nil {
		if wait := p.Lingers.Sub(d.Now()); wait > 0 {
			return wait, nil
		}
		p.saved = p.encoded()
		again, err = work(p, ctx)
		err = errors.Join(err, p.save(ctx))
	}
	if err != nil {
		wait := loop.Backoff(r.failures+1, d.Poll())
		if limited, is := errors.AsType[*forge.RateLimitError](err); is {
			wait = max(wait, limited.Until.Sub(d.Now()))
		}
		*r = retry{r.failures + 1, d.Now().Add(wait)}
		again = wait
	} else {
		*r = retry{}
	}
	if p.unfinished {
		again = soon
	}
	return again, err
}

func (p *pass) encoded() []byte {
	data, _ := json.Marshal(p.state) // plain data cannot fail to encode
	return data
}

// save stores the state, if it changed, together with the notices that it counts on.
func (p *pass) save(ctx context.Context, notices ...store.Notice) error {
	if len(notices) == 0 && bytes.Equal(p.encoded(), p.saved) {
		return nil
	}
	return p.saveWith(ctx, func(tx *store.Tx) error {
		for _, notice := range notices {
			p.unfinished = true
			if err := tx.Notify(ctx, p.Repo, notice); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *pass) saveWith(ctx context.Context, also func(*store.Tx) error) error {
	err := p.Store.Write(ctx, func(tx *store.Tx) error {
		if err := also(tx); err != nil {
			return err
		}
		return states.Put(ctx, tx, p.Repo, p.state)
	})
	if err == nil {
		p.saved = p.encoded()
	}
	return err
}

// Heard takes note of webhooks, and reports whether Tend should run.
func (d *Desk) Heard(events []forge.Event) (wake bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, event := range events {
		if (event.Kind == forge.EventIssue || event.Kind == forge.EventComment) && d.staffed() && len(d.stirred) < maxStirred {
			if d.stirred == nil {
				d.stirred = map[int]bool{}
			}
			d.stirred[event.Number], wake = true, true
		}
	}
	return wake
}

func (d *Desk) takeStirred() map[int]bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	stirred := d.stirred
	d.stirred = nil
	return stirred
}

func hasDesk(policy *config.Repo) bool { return policy != nil && policy.Desk != nil && !policy.Observe }

func files(policy *config.Repo) bool { return hasDesk(policy) && policy.Desk.FileIssues }

func (d *Desk) staffed() bool { return slices.ContainsFunc(d.Policies, hasDesk) }

// policyFor is the policy for a branch, or nil. No branch means the repository's first.
func (d *Desk) policyFor(branch string) *config.Repo {
	if branch == "" {
		return d.Policies[0]
	}
	return d.Policies.For(branch)
}

// policyOf is the policy for the branch that an epic is bound for, or nil.
func (d *Desk) policyOf(ctx context.Context, epic life.Epic) (*config.Repo, error) {
	if len(d.Policies) == 1 || epic.Number == 0 {
		return d.Policies[0], nil
	}
	request, _, err := d.Store.Request(ctx, d.Repo, epic.Request)
	if err != nil || request.Number == epic.Number {
		return d.policyFor(request.Base), err
	}
	if _, known := d.bases[epic.Number]; !known {
		pull, err := d.API.Pull(ctx, epic.Number)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return nil, err
		}
		if d.bases == nil {
			d.bases = map[int]string{}
		}
		d.bases[epic.Number] = pull.Base
	}
	return d.policyFor(d.bases[epic.Number]), nil
}

// each does every job. One that fails keeps no other waiting, unless all would fail alike.
func each[T any](ctx context.Context, jobs []T, do func(T) error) (failure error) {
	for _, job := range jobs {
		err := do(job)
		if forge.IsRateLimit(err) || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}
