// Package guard gathers from git what the undo and files checks need. It reads only along the paths
// that a merge changes, and nearly all of it from one process.
package guard

import (
	"context"
	"io"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/checks/hazard"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// heldCommits is how far back the branch counts as having a large blob already.
const heldCommits = 1000

// Merge is an epic's merge onto the commit before it.
type Merge struct {
	Repo   *git.Repo // if it is shared, then with hazard.Mark
	Reader *git.Reader

	Epic          protocol.EpicID
	Layout        checks.Layout
	Onto          object.ID
	Before, After object.ID // trees; After is empty if the merge is not clean
	Edits         []object.Edit
}

// Oversized lists the blobs over a limit that a sha's own commits add, each once.
func (m Merge) Oversized(patches []git.Patch, limit int64) ([]checks.Oversized, error) {
	var blobs []object.ID
	for _, patch := range patches {
		for _, file := range patch.Files {
			if size, known := m.Repo.Unmarked(file.After); !known || size > limit {
				blobs = append(blobs, file.After)
			}
		}
	}
	sizes, err := m.Reader.Sizes(blobs)
	var found []checks.Oversized
	for _, patch := range patches {
		for _, file := range patch.Files {
			if size := sizes[file.After]; size > limit {
				found = append(found, checks.Oversized{Commit: patch.Commit, Blob: file.After, Path: file.Path, Size: size})
				delete(sizes, file.After)
			}
		}
	}
	return found, err
}

// NotHeld leaves out the blobs that the branch has already, which make no clone larger.
func (m Merge) NotHeld(ctx context.Context, oversized []checks.Oversized) ([]checks.Oversized, error) {
	var blobs []object.ID
	for _, file := range oversized {
		blobs = append(blobs, file.Blob)
	}
	held, err := m.Repo.Held(ctx, m.Onto, heldCommits, blobs)
	return slices.DeleteFunc(slices.Clone(oversized), func(file checks.Oversized) bool { return held[file.Blob] }), err
}

// Markers lists the conflict markers that the merge adds. They depend on Edits alone.
func (m Merge) Markers() ([]hazard.Markers, error) {
	after, err := m.scan(func(edit object.Edit) (object.Mode, object.ID) { return edit.NewMode, edit.NewID })
	if err != nil || len(after) == 0 {
		return nil, err
	}
	before, err := m.scan(func(edit object.Edit) (object.Mode, object.ID) { return edit.OldMode, edit.OldID })
	var files []hazard.Marked
	for _, edit := range m.Edits {
		files = append(files, hazard.Marked{Change: edit.Change, Before: before[edit.OldID], After: after[edit.NewID]})
	}
	return hazard.AddedMarkers(files), err
}

// scan finds the marker sets on one side of the edits.
func (m Merge) scan(side func(object.Edit) (object.Mode, object.ID)) (map[object.ID][]hazard.MarkerSet, error) {
	var (
		blobs   []object.ID
		scanner hazard.MarkerScanner
	)
	for _, edit := range m.Edits {
		mode, blob := side(edit)
		if _, clean := m.Repo.Unmarked(blob); mode.IsRegular() && !clean {
			blobs = append(blobs, blob)
		}
	}
	found := map[object.ID][]hazard.MarkerSet{}
	return found, m.Reader.Stream(blobs, func(i int, content *io.LimitedReader) error {
		sets, err := scanner.Scan(content)
		if len(sets) > 0 {
			found[blobs[i]] = sets
		}
		return err
	})
}

// Tree gives the facts for the files check that depend on what else the trees hold.
func (m Merge) Tree() (facts checks.GuardFacts, err error) {
	rules := hazard.Merge{Objects: m.Reader, Before: m.Before, After: m.After, Edits: m.Edits}
	if facts.Twins, err = rules.Twins(); err != nil {
		return facts, err
	}
	if facts.Escapes, err = rules.Escapes(); err != nil {
		return facts, err
	}
	if facts.Attributes, err = rules.Attributes(); err != nil {
		return facts, err
	}
	facts.OwnRuns, err = m.ownRuns()
	return facts, err
}

// ownRuns goes by the branch's copies, which the epic cannot write: a run is the epic's if it says
// so, or names no epic and stands in the epic's handoff.
func (m Merge) ownRuns() ([]string, error) {
	var own, listed []string
	for _, edit := range m.Edits {
		if !m.Layout.IsHandoff(edit.Path, m.Epic) || !edit.OldMode.IsRegular() {
			continue
		}
		content, err := m.Reader.Head(edit.OldID, protocol.MaxHandoffBytes+1)
		if err != nil {
			return nil, err
		}
		if handoff, _ := protocol.ParseHandoff(content); handoff != nil {
			for _, id := range handoff.Runs {
				listed = append(listed, m.Layout.RunPath(id))
			}
		}
	}
	for _, edit := range m.Edits {
		if !m.Layout.IsRun(edit.Path) || !edit.OldMode.IsRegular() {
			continue
		}
		content, err := m.Reader.Head(edit.OldID, protocol.MaxRunBytes+1)
		if err != nil {
			return nil, err
		}
		run, unread := protocol.ParseRun(content)
		if unread == nil && (run.Epic.Is(m.Epic) || run.Epic == "" && slices.Contains(listed, edit.Path)) {
			own = append(own, edit.Path)
		}
	}
	return own, nil
}
