package hazard

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

const (
	attributesFile = ".gitattributes"
	macroPrefix    = "[attr]"
	// MaxAttributesBytes is the largest attributes file that is read.
	MaxAttributesBytes = 1 << 20
)

// Attribute is a line of an attributes file that newly says how some files merge.
type Attribute struct {
	Path    string
	Line    int    // zero: the file is too large to read
	Pattern string // or a macro's definition, such as [attr]log
	Setting string // such as merge=union
}

// Attributes lists the merge attributes that the merge adds or changes.
func (m Merge) Attributes() ([]Attribute, error) {
	edits := slices.DeleteFunc(slices.Clone(m.Edits), func(edit object.Edit) bool { return !strings.EqualFold(path.Base(edit.Path), attributesFile) })
	if len(edits) == 0 {
		return nil, nil
	}
	oldTree, err := m.attributed(m.Before)
	if err != nil {
		return nil, err
	}
	newTree, err := m.attributed(m.After)
	if err != nil {
		return nil, err
	}
	deleted := map[object.ID]string{}
	for _, edit := range edits {
		if edit.Deleted() {
			deleted[edit.OldID] = edit.Path
		}
	}
	var found []Attribute
	for _, edit := range edits {
		source, err := m.sourceOf(edit, deleted)
		if err != nil {
			return nil, err
		}
		before, err := oldTree.mergeAttributes(source)
		if err != nil {
			return nil, err
		}
		after, err := newTree.mergeAttributes(edit.Path)
		if err != nil {
			return nil, err
		}
		had := map[[2]string]bool{}
		for _, old := range before {
			had[[2]string{old.Pattern, old.Setting}] = true
		}
		found = append(found, slices.DeleteFunc(after, func(a Attribute) bool { return had[[2]string{a.Pattern, a.Setting}] })...)
	}
	return found, nil
}

// sourceOf is where the branch has an attributes file: at the same path, unless it has moved with its folder.
func (m Merge) sourceOf(edit object.Edit, deleted map[object.ID]string) (string, error) {
	source, moved := deleted[edit.NewID]
	if !moved || !strings.Contains(edit.Path, "/") {
		return edit.Path, nil
	}
	folder, err := m.find(m.Before, path.Dir(edit.Path))
	if err != nil || folder.Mode != object.ModeAbsent {
		return edit.Path, err
	}
	return source, nil
}

// attributedTree is a tree with its macros, which only the attributes file at its top may define.
type attributedTree struct {
	Merge
	tree   object.ID
	macros macros
}

func (m Merge) attributed(tree object.ID) (attributedTree, error) {
	top, err := m.attributesText(tree, attributesFile)
	return attributedTree{m, tree, macrosOf(top)}, err
}

// mergeAttributes lists all that one file says about merging.
func (t attributedTree) mergeAttributes(file string) ([]Attribute, error) {
	text, err := t.attributesText(t.tree, file)
	if err != nil {
		return nil, err
	}
	if len(text) > MaxAttributesBytes {
		return []Attribute{{Path: file}}, nil
	}
	number := 0
	var found []Attribute
	for line := range strings.Lines(text) {
		number++
		pattern, words := splitAttributes(line)
		if setting := t.macros.setting(words); setting != "" {
			found = append(found, Attribute{Path: file, Line: number, Pattern: pattern, Setting: setting})
		}
	}
	return found, nil
}

func (m Merge) attributesText(tree object.ID, file string) (string, error) {
	entry, err := m.find(tree, file)
	if err != nil || !entry.Mode.IsRegular() && entry.Mode != object.ModeLink {
		return "", err
	}
	text, err := m.Objects.Head(entry.ID(), MaxAttributesBytes+1)
	return string(text), err
}

// splitAttributes gives nothing for a comment.
func splitAttributes(line string) (pattern string, words []string) {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if line == "" || line[0] == '#' {
		return "", nil
	}
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return pattern, strings.Fields(line[len(quoted):])
	}
	words = strings.Fields(line)
	return words[0], words[1:]
}

// macros works out what each macro says about merging. Git's own, binary, says nothing here: it
// is in most attributes files, and can only turn a merge into a conflict.
type macros struct {
	words map[string][]string
	said  map[string]string
}

func macrosOf(text string) macros {
	m := macros{words: map[string][]string{}, said: map[string]string{}}
	for line := range strings.Lines(text) {
		pattern, words := splitAttributes(line)
		if name, defines := strings.CutPrefix(pattern, macroPrefix); defines {
			m.words[name] = words
		}
	}
	return m
}

// setting is the last thing that a line's words say about merging, or empty.
func (m macros) setting(words []string) string {
	for _, word := range slices.Backward(words) {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
		switch {
		case word == "merge=lfs" && slices.Contains(words, "filter=lfs"):
			return "" // `git lfs track` writes this, and it names no driver
		case name == "merge":
			return word
		}
		if _, known := m.said[word]; !known && m.words[word] != nil {
			m.said[word] = "" // a macro may name itself
			m.said[word] = m.setting(m.words[word])
		}
		if m.said[word] != "" {
			return m.said[word]
		}
	}
	return ""
}
