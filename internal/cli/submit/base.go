package submit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/record"
)

// recordDepth is how many of a branch's newest commits are searched for a landing record.
const recordDepth = 200

// usualBranches are taken for integration branches wherever they are met.
var usualBranches = []string{"main", "master", "trunk", "develop"}

// target is the repository that the work is to land in.
type target struct {
	name string // owner/name, as far as it is known
	peer git.Peer
	git.Branches
	settings
}

// base is the branch that the work is to be merged into.
type base struct {
	name  string
	tip   object.ID
	point object.ID // where the work left it; empty if a shallow clone does not show that
}

func (c *checkout) listOrigin(ctx context.Context) (err error) {
	if c.pushed, err = c.git.BranchesOf(ctx, c.origin); err != nil {
		return stop{"origin cannot be read: " + err.Error(), "Make `git ls-remote origin` work, and run submit again."}
	}
	return nil
}

// reach lists the target's branches, and refuses to go on from an integration branch.
func (s *submission) reach(ctx context.Context, name string, peer git.Peer, defaultBranch string) (t target, err error) {
	t = target{name: name, peer: peer}
	if t.settings, err = s.readSettings(name); err != nil {
		return t, err
	}
	t.Branches = s.pushed
	if peer.Name != git.Origin {
		if t.Branches, err = s.git.BranchesOf(ctx, peer); err != nil {
			return t, stop{fmt.Sprintf("%s cannot be read: %v", name, err), fmt.Sprintf("Make `git ls-remote %s` work, and run submit again.", quote.Shell(peer.Name))}
		}
	}
	t.Default = cmp.Or(defaultBranch, t.Default)
	integration, err := s.isIntegration(ctx, t, s.branch)
	if integration || s.branch == t.branchNamed(s.Base) {
		return t, stop{fmt.Sprintf("You are on %s, an integration branch, which submit never pushes.", s.branch), newBranchFix(t.prefix, s.Epic)}
	}
	return t, err
}

// isIntegration goes by a branch's name, by the settings, and by whether landbot has landed on it.
func (s *submission) isIntegration(ctx context.Context, t target, branch string) (bool, error) {
	named := slices.ContainsFunc(append([]string{t.Default, s.pushed.Default, t.branch}, usualBranches...), func(name string) bool {
		return strings.EqualFold(name, branch)
	})
	if named || t.entryFor(branch) != nil {
		return true, nil
	}
	if t.Tips[branch] == "" {
		return false, nil
	}
	records, err := s.recordsOn(ctx, t.peer, branch, t.Tips[branch])
	return len(records) > 0, err
}

// recordsOn lists the recent records that were made on a peer's branch, newest first. They are
// not verified: they only steer a guess.
func (c *checkout) recordsOn(ctx context.Context, peer git.Peer, branch string, tip object.ID) (records []record.Record, err error) {
	if err := c.fetch(ctx, peer, branch, tip); err != nil {
		return nil, err
	}
	var ids []object.ID
	err = c.git.WalkFirstParents(ctx, []object.ID{tip}, func(id object.ID) bool {
		ids = append(ids, id)
		return len(ids) < recordDepth
	})
	if err != nil {
		return nil, err
	}
	err = c.git.ReadObjects(ctx, ids, func(_ object.ID, raw []byte) error {
		commit, _ := object.ParseCommit(raw)
		entry, unread := record.Parse(commit.Message)
		if unread == nil && entry.Branch == refname.Heads+branch {
			records = append(records, entry)
		}
		return nil
	})
	return records, err
}

// fetch makes sure that the checkout has a branch's tip.
func (c *checkout) fetch(ctx context.Context, peer git.Peer, branch string, tip object.ID) error {
	known, err := c.git.CommitNamed(ctx, string(tip))
	if err != nil || known != "" {
		return err
	}
	if err := c.git.FetchBranch(ctx, peer, branch); err != nil {
		return stop{fmt.Sprintf("The branch %s cannot be fetched: %v", branch, err), "Put that right, and run submit again."}
	}
	return nil
}

// mainBranch is where work lands unless the worker says otherwise.
func (t target) mainBranch() string {
	names := []string{t.branch}
	if len(t.config) > 0 && t.entryFor(t.Default) == nil {
		names = slices.Concat(t.config[0].Branches, names)
	}
	for _, name := range slices.Concat(names, []string{t.Default}, usualBranches) {
		if t.Tips[refname.Short(name)] != "" {
			return refname.Short(name)
		}
	}
	return ""
}

// branchNamed also understands origin/main.
func (t target) branchNamed(name string) string {
	if t.Tips[name] != "" {
		return name
	}
	return strings.TrimPrefix(name, git.Origin+"/")
}

// survey finds the base, by its name if one is given, and where evidence is kept. It refuses a
// checkout that differs from its HEAD.
func (s *submission) survey(ctx context.Context, t target, name string) error {
	name = cmp.Or(t.branchNamed(name), t.mainBranch())
	s.base = base{name: name, tip: t.Tips[name]}
	switch {
	case name == "":
		return stop{fmt.Sprintf("Nothing says which branch of %s the work lands on.", t.name), "Name it with `--base BRANCH`."}
	case s.base.tip == "":
		return stop{fmt.Sprintf("%s has no branch %s to land on.", t.name, name), "Name another with `--base BRANCH`, or leave that flag out."}
	}
	if err := s.fetch(ctx, t.peer, name, s.base.tip); err != nil {
		return err
	}
	points, err := s.git.MergeBases(ctx, s.head, s.base.tip)
	switch {
	case err != nil:
		return err
	case len(points) > 0:
		s.base.point = points[0]
	case !s.git.Shallow:
		return stop{fmt.Sprintf("%s shares no history with %s.", s.branch, name), "Name the branch that it started from with `--base BRANCH`."}
	}
	s.target = t
	if s.layout, err = s.findLayout(ctx); err != nil {
		return err
	}
	return s.requireClean(ctx)
}

// changes lists what the branch changes, or nothing if that cannot be known.
func (s *submission) changes(ctx context.Context) ([]object.Edit, error) {
	if s.base.point == "" {
		return nil, nil
	}
	return s.git.Edits(ctx, s.base.point, s.head)
}

// requireWork refuses a branch that brings nothing but evidence.
func (s *submission) requireWork(ctx context.Context) error {
	changes, err := s.git.Diff(ctx, cmp.Or(s.base.point, s.base.tip), s.head)
	if err != nil || slices.ContainsFunc(changes, func(c object.Change) bool { return !s.layout.IsEvidence(c.Path, s.epic) }) {
		return err
	}
	// Reverted work comes back with any later commit, even one that changes nothing.
	records, err := s.recordsOn(ctx, s.target.peer, s.base.name, s.base.tip)
	again := s.base.point != s.head && slices.ContainsFunc(records, func(r record.Record) bool {
		return r.Reverts != "" && s.epic.Is(protocol.EpicID(r.Epic))
	})
	if err != nil || again {
		return err
	}
	return stop{fmt.Sprintf("There is nothing to land: %s has no change that %s lacks.", s.branch, s.base.name),
		"Commit your work with `git add -A && git commit -m MESSAGE`, or go to its branch with `git switch BRANCH`."}
}
