// Package hazard holds the rules of the files check: what in a merge's files would trip up those
// who check them out. What the branch has already is never a hazard. It does no I/O of its own.
package hazard

import (
	"strings"

	"landbot/internal/git/object"
)

// Objects reads what a rule cannot name in advance, such as where a link leads.
type Objects interface {
	Tree(id object.ID) (object.Tree, error) // of the empty id: an empty folder
	Head(id object.ID, limit int64) ([]byte, error)
}

// Merge is what the rules look at.
type Merge struct {
	Objects       Objects
	Before, After object.ID // trees
	Edits         []object.Edit
}

// find looks a path up in a tree, and follows no link.
func (m Merge) find(tree object.ID, path string) (entry object.TreeEntry, err error) {
	for name := range strings.SplitSeq(path, "/") {
		folder, err := m.Objects.Tree(tree)
		if err != nil {
			return entry, err
		}
		entry = folder.Find(name)
		tree = entry.Folder()
	}
	return entry, nil
}
