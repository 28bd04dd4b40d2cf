package hazard

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
)

// files maps paths to their content. A link's starts with an arrow.
type files map[string]string

const gone = "(deleted)"

// objects holds raw trees and blobs.
type objects map[object.ID]string

func (o objects) Tree(id object.ID) (object.Tree, error) { return object.ParseTree(id, o[id]) }

func (o objects) Head(id object.ID, limit int64) ([]byte, error) {
	return []byte(o[id][:min(len(o[id]), int(limit))]), nil
}

func (o objects) add(raw string) object.ID {
	sum := sha1.Sum([]byte(raw))
	id := object.ID(hex.EncodeToString(sum[:]))
	o[id] = raw
	return id
}

func (o objects) file(all files, path string) (object.Mode, object.ID) {
	content, present := all[path]
	target, isLink := strings.CutPrefix(content, "-> ")
	switch {
	case !present:
		return object.ModeAbsent, ""
	case isLink:
		return object.ModeLink, o.add(target)
	}
	return object.ModeFile, o.add(content)
}

func (o objects) tree(all files) object.ID {
	var entries []string
	entry := func(name string, mode object.Mode, id object.ID) {
		hash, _ := hex.DecodeString(string(id))
		entries = append(entries, string(mode)+" "+name+"\x00"+string(hash))
	}
	folders := map[string]files{}
	for path, content := range all {
		name, rest, deeper := strings.Cut(path, "/")
		if !deeper {
			mode, id := o.file(all, path)
			entry(name, mode, id)
			continue
		}
		if folders[name] == nil {
			folders[name] = files{}
		}
		folders[name][rest] = content
	}
	for name, folder := range folders {
		entry(name, object.ModeFolder, o.tree(folder))
	}
	return o.add(strings.Join(entries, ""))
}

// merging makes some changes to the files that the branch has.
func merging(before, changes files) Merge {
	o, after := objects{}, files{}
	maps.Copy(after, before)
	maps.Copy(after, changes)
	maps.DeleteFunc(after, func(_, content string) bool { return content == gone })
	merge := Merge{Objects: o, Before: o.tree(before), After: o.tree(after)}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		edit := object.Edit{Change: object.Change{Path: path}}
		edit.OldMode, edit.OldID = o.file(before, path)
		edit.NewMode, edit.NewID = o.file(after, path)
		merge.Edits = append(merge.Edits, edit)
	}
	return merge
}

// table maps each sentence of a rule to a merge, and to what the rule finds there as fmt prints it.
type table map[string]struct {
	branch, changes files
	want            string
}

func check[Found any](t *testing.T, rule func(Merge) ([]Found, error), rows table) {
	t.Helper()
	for name, row := range rows {
		found, err := rule(merging(row.branch, row.changes))
		if got := strings.Trim(fmt.Sprint(found), "[]"); err != nil || got != row.want {
			t.Errorf("%s: found %q (%v), want %q", name, got, err, row.want)
		}
	}
}
