package supply

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

const (
	maxSubmodules = 100
	maxDepth      = 5
)

var (
	errNoURL    = errors.New(".gitmodules gives it no URL")
	errSkipped  = errors.New(".gitmodules has update = none for it")
	errTooMany  = fmt.Errorf("a checkout takes at most %d submodules, nested %d deep", maxSubmodules, maxDepth)
	errUnlisted = errors.New("its repository is not public, and is no submodule of the branch; an owner can approve it once .gitmodules is fenced")
)

// module is the repository itself, at depth 0, or a submodule in it.
type module struct {
	path   string // from the top of the checkout
	depth  int
	link   git.Leaf // in its parent
	url    string   // as written
	at     address
	lack   error // why it is not there
	repo   *git.Repo
	leaves []git.Leaf
}

func (m *module) String() string { return fmt.Sprintf("the submodule %.200q", m.path) }

func (m *module) settings(ctx context.Context, file string) (map[string]string, error) {
	at := slices.IndexFunc(m.leaves, func(leaf git.Leaf) bool { return leaf.Path == file && leaf.Mode.IsRegular() })
	if at < 0 {
		return nil, nil
	}
	return m.repo.SettingsIn(ctx, m.leaves[at].ID)
}

// children lists a module's submodules, and fetches none. count is of those met so far.
func (f *filling) children(ctx context.Context, parent *module, count *int) ([]*module, error) {
	links := slices.DeleteFunc(slices.Clone(parent.leaves), func(leaf git.Leaf) bool { return leaf.Mode != object.ModeSubmodule })
	if len(links) == 0 {
		return nil, nil
	}
	settings, err := parent.settings(ctx, ".gitmodules")
	if err := errors.Join(err, f.connect(ctx)); err != nil {
		return nil, err
	}
	declared := declarations(settings)
	var children []*module
	for _, link := range links {
		entry := declared[link.Path]
		child := &module{path: path.Join(parent.path, link.Path), depth: parent.depth + 1, link: link, url: entry.url}
		child.at, child.lack = f.addressOf(parent).sibling(entry.url)
		switch {
		case entry.skipped:
			child.lack = errSkipped
		case entry.url == "":
			child.lack = errNoURL
		case child.lack != nil:
		case child.depth > maxDepth || *count >= maxSubmodules:
			child.lack = errTooMany
		default:
			*count++
		}
		children = append(children, child)
	}
	return children, nil
}

// fill completes one module's checkout, and those of its submodules.
func (f *filling) fill(ctx context.Context, checkout *git.Checkout, m *module, count *int) error {
	if err := f.expand(ctx, checkout, m); err != nil {
		return err
	}
	children, err := f.children(ctx, m, count)
	if err == nil && m.depth == 0 && len(children) > 0 {
		err = f.noteApproved(ctx, m)
	}
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := f.nest(ctx, checkout, child, count); err != nil {
			return err
		}
	}
	return nil
}

func (f *filling) nest(ctx context.Context, outer *git.Checkout, m *module, count *int) error {
	known, err := f.knownOnMain(ctx)
	if err == nil && m.lack == nil {
		err = f.admit(ctx, m, known)
	}
	if err == nil && m.lack == nil {
		err = f.load(ctx, m)
	}
	if err != nil {
		return &Outage{What: m.String(), Err: err}
	}
	if m.lack != nil {
		gap := Gap{What: m.String(), Why: m.lack.Error(), Mend: mendOf(m.lack)}
		return f.lacks(gap, f.excused(m, known), known)
	}
	inner, err := outer.Nest(ctx, m.link.Path, m.repo, m.link.ID)
	if err != nil {
		return &Outage{What: m.String(), Err: err}
	}
	return f.fill(ctx, inner, m, count)
}

// lacks notes a gap, or returns it as the tree's fault.
func (f *filling) lacks(gap Gap, excused bool, known *known) error {
	switch {
	case excused:
		f.gaps = append(f.gaps, gap)
		return nil
	case known.unread != nil: // main may have the gap there
		return known.unread
	}
	return &Fault{gap}
}

func mendOf(lack error) string {
	switch {
	case errors.Is(lack, errForeign), errors.Is(lack, errMalformed), errors.Is(lack, errNoURL):
		return "put its repository beside this one, and give it a relative URL in .gitmodules"
	case errors.Is(lack, git.ErrUnreadable), errors.Is(lack, git.ErrRedirected):
		return "give landbot read access to that repository, or correct its URL in .gitmodules"
	case errors.Is(lack, git.ErrNoSuchCommit):
		return "push that commit, or point the submodule at another"
	case errors.Is(lack, errSkipped):
		return "take that line out"
	}
	return "use fewer submodules"
}
