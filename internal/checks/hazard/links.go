package hazard

import (
	"slices"
	"strings"

	"landbot/internal/git/object"
)

// No system follows more links in one path, or stores a longer target.
const (
	maxHops   = 64
	maxTarget = 4096
)

// Escape is a symbolic link that leaves the tree.
type Escape struct {
	Path, Target string
	IntoGit      bool // it leads into a .git folder
}

// Escapes lists the new and changed links that leave the tree. One that left it before may move.
func (m Merge) Escapes() ([]Escape, error) {
	var found []Escape
	escaped := map[object.ID]int{}
	for _, edit := range m.Edits {
		if edit.OldMode != object.ModeLink {
			continue
		}
		escape, err := m.escape(m.Before, edit.Path, edit.OldID)
		if err != nil {
			return nil, err
		}
		if escape != nil {
			escaped[edit.OldID]++
		}
	}
	for _, edit := range m.Edits {
		if edit.NewMode != object.ModeLink {
			continue
		}
		escape, err := m.escape(m.After, edit.Path, edit.NewID)
		switch {
		case err != nil:
			return nil, err
		case escape == nil:
		case escaped[edit.NewID] > 0:
			escaped[edit.NewID]--
		default:
			found = append(found, *escape)
		}
	}
	return found, nil
}

// escape follows a link as a file system would, and is nil if it stays inside. A name that the tree
// lacks is taken for a folder, since a build may make it one.
func (m Merge) escape(root object.ID, link string, blob object.ID) (*Escape, error) {
	folders, names := []object.ID{root}, strings.Split(link, "/")
	leaves := func(intoGit bool) (*Escape, error) {
		target, err := m.Objects.Head(blob, maxTarget)
		return &Escape{Path: link, Target: string(target), IntoGit: intoGit}, err
	}
	for hops := 0; len(names) > 0 && hops <= maxHops; {
		name := names[0]
		names = names[1:]
		switch {
		case name == "" || name == ".":
			continue
		case strings.EqualFold(name, ".git"):
			return leaves(true)
		case name == ".." && len(folders) == 1:
			return leaves(false)
		case name == "..":
			folders = folders[:len(folders)-1]
			continue
		}
		folder, err := m.Objects.Tree(folders[len(folders)-1])
		if err != nil {
			return nil, err
		}
		entry := folder.Find(name)
		if entry.Mode != object.ModeLink {
			folders = append(folders, entry.Folder())
			continue
		}
		raw, err := m.Objects.Head(entry.ID(), maxTarget)
		if err != nil {
			return nil, err
		}
		target, _, _ := strings.Cut(string(raw), "\x00") // where a checkout would end it
		if strings.HasPrefix(target, "/") {
			return leaves(false)
		}
		names, hops = slices.Concat(strings.Split(target, "/"), names), hops+1
	}
	return nil, nil
}
