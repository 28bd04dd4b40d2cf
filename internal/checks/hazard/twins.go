package hazard

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"landbot/internal/git/object"
)

// Twins is two paths that many file systems take for one.
type Twins struct {
	Path  string // a file or folder that the merge adds
	Other string
}

// OnlyInForm reports whether they look the same, and differ in how Unicode spells a letter.
func (t Twins) OnlyInForm() bool { return norm.NFD.String(t.Path) == norm.NFD.String(t.Other) }

// fold is the same for names that differ only in letter case or Unicode form.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(name)))
}

// spelling is one of the paths that fold alike.
type spelling struct {
	path          string
	before, after object.ID // if it is a folder
	old           bool      // the branch has it
}

// Twins lists the new paths that have a twin. It reads only the folders that get a new file.
func (m Merge) Twins() ([]Twins, error) {
	var added, deleted []string
	for _, edit := range m.Edits {
		if edit.Added() {
			added = append(added, fold(edit.Path))
		} else if edit.Deleted() {
			deleted = append(deleted, edit.Path)
		}
	}
	return m.twinsIn([]spelling{{before: m.Before, after: m.After}}, added, twinNames(deleted))
}

// twinsIn looks along some folded paths, below folders that are one when folded.
func (m Merge) twinsIn(folders []spelling, paths []string, moved map[string]bool) ([]Twins, error) {
	below := map[string][]string{}
	for _, file := range paths {
		if name, rest, _ := strings.Cut(file, "/"); name != "" {
			below[name] = append(below[name], rest)
		}
	}
	spellings, err := m.spellings(folders, below)
	if err != nil {
		return nil, err
	}
	var found []Twins
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		alike := spellings[name]
		first := alike[max(0, slices.IndexFunc(alike, func(s spelling) bool { return s.old }))]
		before := len(found)
		for _, s := range alike {
			if !s.old && s != first && (first.old || !moved[name]) {
				found = append(found, Twins{Path: s.path, Other: first.path})
			}
		}
		if len(found) == before { // mending a folder's name mends what is in it
			deeper, err := m.twinsIn(alike, below[name], moved)
			if err != nil {
				return nil, err
			}
			found = append(found, deeper...)
		}
	}
	return found, nil
}

// spellings lists, for each of some folded names, what the folders hold under it.
func (m Merge) spellings(folders []spelling, names map[string][]string) (map[string][]spelling, error) {
	if len(names) == 0 {
		return nil, nil
	}
	spellings := map[string][]spelling{}
	for _, folder := range folders {
		before, err := m.Objects.Tree(folder.before)
		if err != nil {
			return nil, err
		}
		after, err := m.Objects.Tree(folder.after)
		if err != nil {
			return nil, err
		}
		for _, entry := range after {
			name := fold(entry.Name)
			if _, wanted := names[name]; wanted {
				old := before.Find(entry.Name)
				spellings[name] = append(spellings[name], spelling{path.Join(folder.path, entry.Name), old.Folder(), entry.Folder(), old.Mode != object.ModeAbsent})
			}
		}
	}
	return spellings, nil
}

// twinNames gives the folded last names of the twins among deleted paths. New twins of such a name have only moved.
func twinNames(deleted []string) map[string]bool {
	names, spelled := map[string]bool{}, map[string]string{}
	for _, file := range deleted {
		for ; file != "." && file != "/"; file = path.Dir(file) {
			folded := fold(file)
			if other, seen := spelled[folded]; seen && other != file {
				names[path.Base(folded)] = true
			}
			spelled[folded] = file
		}
	}
	return names
}
