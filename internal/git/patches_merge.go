package git

import (
	"slices"

	"landbot/internal/git/object"
)

// mergePatch is plainPatch for a merge. It leaves out each folder that the merge took from a parent
// as it was, where git would list all that differs from every single parent.
func (r *Reader) mergePatch(commit object.ID, parents []object.ID) (patch Patch, plain bool, _ error) {
	var tops []object.ID
	for _, id := range append([]object.ID{commit}, parents...) {
		top, err := r.top(id)
		if err != nil {
			return patch, false, err
		}
		tops = append(tops, top)
	}
	patch.Commit = commit
	plain, err := r.addMerged(&patch, tops[0], tops[1:], "")
	return patch, plain, err
}

// addMerged adds the files of a folder that are like none of their versions in the parents. It gives
// up at one that a parent lacks, since that may have it under another name.
func (r *Reader) addMerged(patch *Patch, after object.ID, before []object.ID, folder string) (plain bool, _ error) {
	if after == "" || slices.Contains(before, after) {
		return true, nil
	}
	differences, _, err := r.compare(before[0], after)
	if err != nil {
		return false, err
	}
	versions := make([][]object.TreeEntry, len(differences)) // of each, by parent
	for _, id := range before {
		tree, err := r.Tree(id)
		if err != nil {
			return false, err
		}
		for i, d := range differences {
			versions[i] = append(versions[i], tree.Find(d.Name()))
		}
	}
	for i, d := range differences {
		var folders, blobs []object.ID
		for _, version := range versions[i] {
			folders = append(folders, version.Folder())
			if version.Mode.IsBlob() {
				blobs = append(blobs, version.ID())
			}
		}
		switch {
		case d.IsFolder():
			plain, err := r.addMerged(patch, d.After.Folder(), folders, folder+d.Name()+"/")
			if !plain {
				return false, err
			}
		case !d.After.Mode.IsBlob(), slices.Contains(blobs, d.After.ID()):
		case len(blobs) < len(before):
			return false, nil
		default:
			patch.Files = append(patch.Files, PatchedFile{Path: folder + d.Name(), Before: blobs, After: d.After.ID()})
		}
	}
	return true, nil
}
