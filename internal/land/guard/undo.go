package guard

import (
	"context"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/checks/takeback"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Undone lists the files in which the merge takes back a recent landing. waiting names the merges
// below Onto that have not landed, and generated tells the files that are rebuilt before they land.
func (m Merge) Undone(ctx context.Context, waiting map[object.ID]protocol.EpicID, generated func(string) bool) ([]checks.Undone, error) {
	var files []*file
	for _, edit := range m.Edits {
		if _, isHandoff := m.Layout.HandoffOf(edit.Path); !isHandoff && !m.Layout.IsRun(edit.Path) && !generated(edit.Path) {
			files = append(files, &file{edit: edit, path: edit.Path, was: versionOf(edit.OldMode, edit.OldID)})
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	h, err := historyOf(m.Reader, m.Onto)
	if err != nil {
		return nil, err
	}
	search := undoSearch{Merge: m, history: h, added: additionsOf(m.Edits), moves: takeback.Moves{}, reverts: map[object.ID]map[string]bool{}}
	suspects, err := search.suspects(ctx, files)
	if err == nil && len(suspects) > 0 {
		err = search.findMoves()
	}
	var found []checks.Undone
	for _, s := range suspects {
		undone := checks.Undone{Change: s.edit.Change}
		for _, step := range slices.Backward(s.undone) {
			if !search.moves.Moved(step.lost) {
				undone.Landings = append(undone.Landings, h.landings[step.landing].named(waiting))
			}
		}
		if len(undone.Landings) > 0 {
			found = append(found, undone)
		}
	}
	return found, err
}

func (l landing) named(waiting map[object.ID]protocol.EpicID) checks.Landing {
	if epic, waits := waiting[l.id]; waits {
		return checks.Landing{Epic: epic}
	}
	subject, _, _ := strings.Cut(l.Message, "\n")
	named := checks.Landing{Commit: l.id, Subject: strings.Clone(strings.TrimSpace(subject))}
	if entry, err := record.Parse(l.Message); err == nil {
		named.Epic = protocol.EpicID(strings.Clone(entry.Epic))
	}
	return named
}

// undoSearch is the state of one Undone.
type undoSearch struct {
	Merge
	history *history
	added   additions
	moves   takeback.Moves
	reverts map[object.ID]map[string]bool // by landing, the paths that it says it reverts
}

// suspect is a file with steps that the merge takes back, unless it only moves their lines.
type suspect struct {
	*file
	undone []undoneStep
}

type undoneStep struct {
	landing int
	lost    takeback.Lost
}

// suspects first looks at the recent landings alone. Only where one seems taken back does it go
// further back, to learn whether that landing was a revert.
func (s undoSearch) suspects(ctx context.Context, files []*file) ([]suspect, error) {
	h := s.history
	if err := h.follow(files, 0, h.recent); err != nil {
		return nil, err
	}
	var seeming []*file
	for _, f := range files {
		steps, merge, err := s.stepsOf(f)
		if err != nil {
			return nil, err
		}
		if takeback.Suspect(steps, merge) {
			seeming = append(seeming, f)
		}
	}
	if len(seeming) == 0 {
		return nil, nil
	}
	if err := h.follow(seeming, h.recent, len(h.landings)); err != nil {
		return nil, err
	}
	var suspects []suspect
	for _, f := range seeming {
		undone, err := s.undone(ctx, f)
		if err != nil {
			return nil, err
		}
		suspects = append(suspects, suspect{f, undone})
	}
	return suspects, nil
}

// stepsOf gives a file's history and what the merge does to it, with their texts.
func (s undoSearch) stepsOf(f *file) (history []takeback.Step, merge takeback.Step, err error) {
	merge = stepOf(f.edit)
	if f.edit.Deleted() {
		merge.After = s.added.successor(f)
	}
	// The most common cases need no text: no landing changed the file, or one only created it.
	if len(f.steps) == 0 || len(f.steps) == 1 && f.steps[0].Before.ID == "" && merge.After.ID != "" {
		return nil, merge, nil
	}
	steps, err := s.withTexts(append(slices.Clone(f.steps), merge))
	if err != nil {
		return nil, merge, err
	}
	return steps[:len(f.steps)], steps[len(f.steps)], nil
}

// undone lists a file's recent steps that the merge takes back, and that were no reverts.
func (s undoSearch) undone(ctx context.Context, f *file) ([]undoneStep, error) {
	steps, merge, err := s.stepsOf(f)
	if err != nil {
		return nil, err
	}
	for _, i := range takeback.Contested(steps, merge) {
		paths, err := s.revertedBy(ctx, s.history.landings[f.by[i]])
		if err != nil {
			return nil, err
		}
		steps[i].Revert = paths[f.edit.Path] || paths[f.path]
	}
	var undone []undoneStep
	for _, i := range takeback.Undone(steps, merge) {
		if f.by[i] < s.history.recent {
			undone = append(undone, undoneStep{f.by[i], s.moves.Seek(steps[i], merge)})
		}
	}
	return undone, nil
}

// findMoves looks through the merge's files for the lines that the suspects lose.
func (s undoSearch) findMoves() error {
	for _, edit := range s.Edits {
		if len(s.moves) == 0 || edit.Deleted() {
			continue
		}
		steps, err := s.withTexts([]takeback.Step{stepOf(edit)})
		if err != nil {
			return err
		}
		s.moves.See(steps[0])
	}
	return nil
}
