// Package mirror keeps a local copy of a remote repository. The copy is only a cache: a damaged
// one is thrown away and cloned again.
package mirror

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Heads is the prefix of branch refs.
const Heads = "refs/heads/"

// PullRef is where a forge keeps a pull request's head.
func PullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// Mirror is one repository's copy. It is not safe for concurrent use.
type Mirror struct {
	Dir      string
	Remote   func(context.Context) (git.Remote, error) // asked at each transfer, since tokens expire
	Tags     bool                                      // also copy tags
	Progress func(string)                              // is given each line of the progress of a first clone, if set

	own         *git.Repo // the copy
	repo        *git.Repo // that, or an annex of it
	refs        map[string]object.ID
	nextInspect time.Time
	generation  int
}

// Git is the copy. It is nil before the first Refresh.
func (m *Mirror) Git() *git.Repo { return m.repo }

// Refs maps full ref names to where they stood at the last transfer. Callers do not change it.
func (m *Mirror) Refs() map[string]object.ID { return m.refs }

// Tip is where a branch stood at the last transfer, or empty.
func (m *Mirror) Tip(branch string) object.ID { return m.refs[Heads+branch] }

// Branches lists the branches that match, in order.
func (m *Mirror) Branches(match func(string) bool) []string {
	var branches []string
	for ref := range m.refs {
		if branch, isBranch := strings.CutPrefix(ref, Heads); isBranch && match(branch) {
			branches = append(branches, branch)
		}
	}
	slices.Sort(branches)
	return branches
}

// Refresh fetches every branch, and the heads of the given pull requests from forks.
func (m *Mirror) Refresh(ctx context.Context, forkPulls ...int) error {
	if m.Dir == "" {
		return errCheckout
	}
	err := m.refresh(ctx, forkPulls)
	if err != nil && m.Heal(ctx) {
		return m.refresh(ctx, forkPulls)
	}
	return err
}

func (m *Mirror) refresh(ctx context.Context, forkPulls []int) error {
	remote, err := m.Remote(ctx)
	if err != nil {
		return err
	}
	var progress func(string)
	if found, err := os.Stat(m.Dir); err != nil || !found.IsDir() {
		progress, m.own = m.Progress, nil
		m.generation++
	}
	if m.own == nil {
		if m.own, err = git.OpenMirror(ctx, m.Dir, remote); err != nil {
			return err
		}
	}
	repo := m.own
	m.repo = repo
	refspecs := []string{"+refs/heads/*:refs/heads/*"}
	if m.Tags {
		refspecs = append(refspecs, "+refs/tags/*:refs/tags/*")
	}
	for _, number := range forkPulls {
		// As a pattern, a ref that the forge has not made yet does not fail the whole fetch.
		refspecs = append(refspecs, fmt.Sprintf("+%[1]s*:%[1]s*", PullRef(number)))
	}
	if err := repo.Fetch(ctx, remote, refspecs, progress); err != nil {
		return err
	}
	refs, err := repo.Refs(ctx)
	if err == nil {
		m.refs = refs
	}
	return err
}

// Seek fetches a commit that no branch holds any more, if the remote still gives it out.
func (m *Mirror) Seek(ctx context.Context, commit object.ID) bool {
	remote, err := m.Remote(ctx)
	return err == nil && m.repo.Fetch(ctx, remote, []string{string(commit)}, nil) == nil
}

// PullHeads maps the head of every pull request that the remote has had, open or not, to its numbers.
func (m *Mirror) PullHeads(ctx context.Context) (map[object.ID][]int, error) {
	remote, err := m.Remote(ctx)
	if err != nil {
		return nil, err
	}
	refs, err := m.repo.RemoteRefs(ctx, remote, "refs/pull/*/head")
	heads := map[object.ID][]int{}
	for ref, head := range refs {
		if number, _ := strconv.Atoi(path.Base(path.Dir(ref))); ref == PullRef(number) {
			heads[head] = append(heads[head], number)
		}
	}
	return heads, err
}

// Heal removes the copy if it is damaged, and reports whether it did. Call it after git failed.
func (m *Mirror) Heal(ctx context.Context) bool {
	if m.repo == nil || ctx.Err() != nil || time.Now().Before(m.nextInspect) {
		return false
	}
	started := time.Now()
	damaged := m.repo.Damaged(ctx)
	// An outage fails every fetch; inspecting a large copy each time would take the machine.
	m.nextInspect = time.Now().Add(20 * time.Since(started))
	return damaged && os.RemoveAll(m.Dir) == nil
}

// Pack keeps the copy's files few. It costs next to nothing unless that is due.
func (m *Mirror) Pack(ctx context.Context) error {
	if m.own == nil {
		return nil
	}
	pruned, err := m.own.Pack(ctx)
	if pruned {
		m.generation++
	}
	return err
}

// Generation changes when the copy is cloned anew or pruned, and so may lack any commit that was never pushed.
func (m *Mirror) Generation() int { return m.generation }

// Advance moves a remote branch by compare-and-swap.
func (m *Mirror) Advance(ctx context.Context, branch string, from, to object.ID) error {
	remote, err := m.Remote(ctx)
	if err != nil {
		return err
	}
	if err := m.repo.Swap(ctx, remote, Heads+branch, from, to); err != nil {
		return err
	}
	m.refs[Heads+branch] = to
	return nil
}

// Publish sets remote refs in one push. An empty id deletes its ref.
func (m *Mirror) Publish(ctx context.Context, refs map[string]object.ID) error {
	if len(refs) == 0 {
		return nil
	}
	remote, err := m.Remote(ctx)
	if err != nil {
		return err
	}
	if err := m.repo.SetRefs(ctx, remote, refs); err != nil {
		return err
	}
	for ref, id := range refs {
		m.refs[ref] = id
		if id == "" {
			delete(m.refs, ref)
		}
	}
	return nil
}
