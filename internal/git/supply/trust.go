package supply

import (
	"context"
	"errors"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// known is what main holds, with its submodules.
type known struct {
	// A repository counts only where main has a submodule that landbot would fetch. An entry of
	// .gitmodules without one costs a worker nothing to land.
	repos   map[string]bool
	lacking []*module
	blobs   map[object.ID]bool
	ownLFS  map[string]bool // the repositories whose .lfsconfig names a server
	unread  error           // why this may not be all
}

func (f *filling) knownOnMain(ctx context.Context) (*known, error) {
	if f.known != nil {
		return f.known, nil
	}
	leaves, err := f.repo.Leaves(ctx, f.main)
	if err != nil {
		return nil, err
	}
	f.known = &known{repos: map[string]bool{f.own.key(): true}, blobs: map[object.ID]bool{}, ownLFS: map[string]bool{}}
	return f.known, f.survey(ctx, &module{repo: f.repo, leaves: leaves}, new(0))
}

func (f *filling) survey(ctx context.Context, m *module, count *int) error {
	for _, leaf := range m.leaves {
		f.known.blobs[leaf.ID] = true
	}
	settings, err := m.settings(ctx, ".lfsconfig")
	if err != nil {
		return err
	}
	f.known.ownLFS[f.addressOf(m).key()] = settings["lfs.url"]+settings["remote.origin.lfsurl"] != ""
	children, err := f.children(ctx, m, count)
	if err != nil {
		return err
	}
	for _, child := range children {
		if child.lack == nil {
			f.known.repos[child.at.key()] = true
			if err := f.load(ctx, child); err != nil {
				f.known.unread = &Outage{What: child.String(), Err: err} // the tree may be the one that mends this
				continue
			}
		}
		if child.lack != nil {
			f.known.lacking = append(f.known.lacking, child)
		} else if err := f.survey(ctx, child, count); err != nil {
			return err
		}
	}
	return nil
}

// noteApproved takes all that a fenced .gitmodules names as an owner's word, so that an entry can
// also stand for a nested submodule.
func (f *filling) noteApproved(ctx context.Context, top *module) error {
	if !f.Approved {
		return nil
	}
	settings, err := top.settings(ctx, ".gitmodules")
	for _, entry := range declarations(settings) {
		if at, err := f.own.sibling(entry.url); err == nil {
			f.approved[at.key()] = true
		}
	}
	return err
}

// admit keeps a worker from printing, through the gate's log, a repository that only landbot may read.
func (f *filling) admit(ctx context.Context, m *module, known *known) error {
	if known.repos[m.at.key()] || f.approved[m.at.key()] {
		return nil
	}
	public, err := f.public(ctx, m.at)
	if !public {
		m.lack = errUnlisted
	}
	return err
}

// excused reports whether a submodule's absence is no fault of the tree.
func (f *filling) excused(m *module, known *known) bool {
	switch {
	case errors.Is(m.lack, errSkipped), errors.Is(m.lack, errForeign) && (m.depth > 1 || f.Approved):
		return true
	case errors.Is(m.lack, errUnlisted):
		return false
	}
	return slices.ContainsFunc(known.lacking, func(old *module) bool {
		switch {
		case errors.Is(old.lack, errSkipped):
			return false
		case errors.Is(m.lack, git.ErrNoSuchCommit):
			return old.at.key() == m.at.key() && old.link.ID == m.link.ID
		case m.url == "":
			return old.path == m.path && old.url == ""
		}
		// The same words may mean another repository in another parent.
		return old.url == m.url && old.at.key() == m.at.key()
	})
}
