package object

import (
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Tree is a folder's entries, by name in byte order.
type Tree []TreeEntry

// TreeEntry is one name in a folder.
type TreeEntry struct {
	Name string
	Mode Mode
	hash string // as stored; most are never asked for
}

// ID names the entry's object. It is empty for an absent entry.
func (e TreeEntry) ID() ID { return ID(hex.EncodeToString([]byte(e.hash))) }

// Folder is the entry's id if it is a folder, and otherwise empty.
func (e TreeEntry) Folder() ID {
	if e.Mode != ModeFolder {
		return ""
	}
	return e.ID()
}

// Same reports whether two entries hold the same thing, under whatever names.
func (e TreeEntry) Same(other TreeEntry) bool { return e.Mode == other.Mode && e.hash == other.hash }

// Find looks a name up. For one that the folder lacks, the mode is ModeAbsent.
func (t Tree) Find(name string) TreeEntry {
	i, found := slices.BinarySearchFunc(t, name, func(entry TreeEntry, name string) int { return strings.Compare(entry.Name, name) })
	if !found {
		return TreeEntry{Name: name, Mode: ModeAbsent}
	}
	return t[i]
}

// cutEntry takes the first entry off a raw tree, whose ids are as long as like. Past the end it gives an absent one.
func cutEntry(like ID, raw string) (entry TreeEntry, rest string, err error) {
	if raw == "" {
		return TreeEntry{Mode: ModeAbsent}, "", nil
	}
	hashSize := len(like) / 2
	head, rest, _ := strings.Cut(raw, "\x00")
	octal, name, _ := strings.Cut(head, " ")
	bits, err := strconv.ParseUint(octal, 8, 32)
	if err != nil || name == "" || len(rest) < hashSize {
		return TreeEntry{}, "", errors.New("tree " + string(like) + ", or the one that it is compared with, is malformed")
	}
	return TreeEntry{Name: name, Mode: modeOf(bits), hash: rest[:hashSize]}, rest[hashSize:], nil
}

// ParseTree reads the raw tree object with this id.
func ParseTree(id ID, raw string) (Tree, error) {
	tree := make(Tree, 0, len(raw)/(len(id)/2+16))
	for raw != "" {
		entry, rest, err := cutEntry(id, raw)
		if err != nil {
			return nil, err
		}
		tree, raw = append(tree, entry), rest
	}
	// Git sorts a folder as if its name ended in a slash.
	slices.SortFunc(tree, func(a, b TreeEntry) int { return strings.Compare(a.Name, b.Name) })
	return tree, nil
}

// modeOf reads a stored mode as git does. Old trees hold others, such as 100664.
func modeOf(bits uint64) Mode {
	switch kind := bits & 0o170000; {
	case kind == 0o040000:
		return ModeFolder
	case kind == 0o120000:
		return ModeLink
	case kind != 0o100000:
		return ModeSubmodule
	case bits&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}
