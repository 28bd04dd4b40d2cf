package guard

import (
	"path"
	"slices"

	"landbot/internal/checks/takeback"
	"landbot/internal/git/object"
)

func stepOf(edit object.Edit) takeback.Step {
	return takeback.Step{Before: versionOf(edit.OldMode, edit.OldID), After: versionOf(edit.NewMode, edit.NewID)}
}

// withTexts fills in the text of each version that is a file of a size worth reading.
func (m Merge) withTexts(steps []takeback.Step) ([]takeback.Step, error) {
	var blobs []object.ID
	for _, step := range steps {
		for _, version := range []takeback.Version{step.Before, step.After} {
			if version.Mode.IsRegular() && !slices.Contains(blobs, version.ID) {
				blobs = append(blobs, version.ID)
			}
		}
	}
	sizes, err := m.Reader.Sizes(blobs)
	if err != nil {
		return nil, err
	}
	blobs = slices.DeleteFunc(blobs, func(blob object.ID) bool { return sizes[blob] > takeback.MaxBytes })
	texts := map[object.ID]*takeback.Text{}
	err = m.Reader.Heads(blobs, takeback.MaxBytes, func(i int, content []byte) error {
		texts[blobs[i]] = takeback.ReadText(content)
		return nil
	})
	for i, step := range steps {
		steps[i].Before.Text, steps[i].After.Text = texts[step.Before.ID], texts[step.After.ID]
	}
	return steps, err
}

// additions are the files that the merge adds, by content and by last name.
type additions struct {
	byBlob map[object.ID]takeback.Version
	byName map[string]takeback.Version
}

func additionsOf(edits []object.Edit) additions {
	a := additions{map[object.ID]takeback.Version{}, map[string]takeback.Version{}}
	for _, edit := range edits {
		if edit.Added() {
			version := versionOf(edit.NewMode, edit.NewID)
			a.byBlob[edit.NewID], a.byName[path.Base(edit.Path)] = version, version
		}
	}
	return a
}

// successor is what a deleted file has become: a new file with content that it once had, or with its last name.
func (a additions) successor(f *file) takeback.Version {
	contents := []object.ID{f.edit.OldID}
	for _, step := range slices.Backward(f.steps) {
		contents = append(contents, step.Before.ID)
	}
	for _, blob := range contents {
		if version, added := a.byBlob[blob]; added {
			return version
		}
	}
	if version, added := a.byName[path.Base(f.edit.Path)]; added {
		return version
	}
	return versionOf(object.ModeAbsent, "")
}

// versionOf takes a folder for no file.
func versionOf(mode object.Mode, id object.ID) takeback.Version {
	if mode == object.ModeAbsent || mode == object.ModeFolder {
		return takeback.Version{Mode: object.ModeAbsent}
	}
	return takeback.Version{Mode: mode, ID: id}
}
