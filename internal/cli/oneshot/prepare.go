package oneshot

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land"
	"landbot/internal/land/gate"
)

// tidyTime bounds the deleting of candidate branches.
const tidyTime = 30 * time.Second

// prepare builds the lander, with a gate if it is to test. It returns what ends its commands and
// deletes its candidates.
func (r *run) prepare(ctx context.Context, tests bool) (release func(), err error) {
	remote := func(context.Context) (git.Remote, error) { return r.Remote, nil }
	if r.Remote.URL == "" {
		remote = r.forge.API.Remote
	}
	slot, err := claimSlot(r.Config.DataDir, cmp.Or(r.Remote.URL, r.Policy.Forge+"/"+r.Repo))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(slot.mirrorDir()); err != nil {
		fmt.Fprintf(r.Progress, "cloning %s, once\n", r.Repo)
	}
	r.lander = &land.Lander{
		Repo: r.Repo, Branch: r.Base, Policy: r.Policy, Signer: r.Signer, Now: time.Now,
		Mirror: &mirror.Mirror{Dir: slot.mirrorDir(), Remote: remote},
		Shell:  gate.LazyShell(r.Config, r.Policy, slot.scratchDir()),
	}
	if r.Terminal != nil {
		r.lander.Mirror.Progress = r.show
	}
	if r.forge != nil {
		r.lander.Forge, r.forge.Mirror = r.forge, r.lander.Mirror
	}
	if !tests {
		r.annexDir = slot.annexDir()
		return func() {
			_ = os.RemoveAll(r.annexDir) // or the next claim does
			slot.release()
		}, nil
	}
	kept := newArchive(r.Config)
	closeGate, err := r.openGate(ctx, kept)
	if err != nil {
		slot.release()
		return nil, err
	}
	return func() {
		closeGate()
		kept.tellLost(r.Progress)
		slot.release()
	}, nil
}

// openGate gives the lander the gate that the policy asks for, if any.
func (r *run) openGate(ctx context.Context, kept gate.Archive) (closeGate func(), err error) {
	parts := gate.Parts{Mirror: r.lander.Mirror, Memory: &gate.Transient{}, Archive: kept, Now: r.lander.Now, Finished: r.wake}
	if r.forge != nil {
		parts.Reader = r.forge
	}
	if parts.Shell, err = r.lander.Shell(); err != nil {
		return nil, err
	}
	if r.Policy.Gate == nil || len(r.Policy.Gate.Checks) == 0 {
		r.lander.Gate, err = gate.New(r.Policy, parts)
		return r.lander.Gate.Close, err
	}
	lease, err := gate.NewLease(r.Config.DataDir, r.Base, r.lander.Now())
	if err != nil {
		return nil, err
	}
	parts.Folder = lease.Folder
	if r.lander.Gate, err = gate.New(r.Policy, parts); err != nil {
		lease.End(true)
		return nil, err
	}
	return func() {
		tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
		defer cancel()
		err := cmp.Or(r.lander.Gate.Reset(tidying), r.lander.Gate.Untidy())
		if err != nil {
			fmt.Fprintln(r.Progress, "could not delete the candidate branches:", err)
		}
		r.lander.Close()
		lease.End(err == nil)
	}, nil
}

func (r *run) wake() {
	select {
	case r.finished <- struct{}{}:
	default:
	}
}

// sweep deletes, after the first fetch, the candidates that a killed `land` left.
func (r *run) sweep(ctx context.Context) {
	if r.swept || r.Signer == nil {
		return
	}
	r.swept = true
	tidying, cancel := context.WithTimeout(ctx, tidyTime)
	defer cancel()
	if err := gate.SweepLands(tidying, r.lander.Mirror, r.Base, r.Policy, r.Config.DataDir, r.lander.Now()); err != nil {
		fmt.Fprintln(r.Progress, "could not delete the candidate branches of an earlier land:", err)
	}
}
