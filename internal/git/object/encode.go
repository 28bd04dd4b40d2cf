package object

import (
	"encoding/hex"
	"slices"
	"strings"
)

// Holding is the entry with another object in it.
func (e TreeEntry) Holding(id ID) TreeEntry {
	hash, _ := hex.DecodeString(string(id)) // an id is hexadecimal
	e.hash = string(hash)
	return e
}

// Encode gives the raw tree object.
func (t Tree) Encode() []byte {
	sortsAs := func(entry TreeEntry) string {
		if entry.Mode == ModeFolder {
			return entry.Name + "/"
		}
		return entry.Name
	}
	var raw []byte
	for _, entry := range slices.SortedFunc(slices.Values(t), func(a, b TreeEntry) int { return strings.Compare(sortsAs(a), sortsAs(b)) }) {
		raw = append(raw, strings.TrimPrefix(string(entry.Mode), "0")+" "+entry.Name+"\x00"+entry.hash...)
	}
	return raw
}
