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
	var found []Attribute
	for _, edit := range m.Edits {
		if edit.Deleted() || !strings.EqualFold(path.Base(edit.Path), attributesFile) {
			continue
		}
		before, err := m.formerly(edit)
		if err != nil {
			return nil, err
		}
		after, err := m.mergeAttributes(m.After, edit.Path)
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

// formerly is what an attributes file said on the branch, also if it has moved with its folder.
func (m Merge) formerly(edit object.Edit) ([]Attribute, error) {
	source := slices.IndexFunc(m.Edits, func(other object.Edit) bool {
		return other.Deleted() && other.OldID == edit.NewID && path.Base(other.Path) == attributesFile
	})
	if source < 0 || !strings.Contains(edit.Path, "/") {
		return m.mergeAttributes(m.Before, edit.Path)
	}
	folder, err := m.Find(m.Before, path.Dir(edit.Path))
	if err != nil {
		return nil, err
	}
	if folder.Mode == object.ModeAbsent {
		return m.mergeAttributes(m.Before, m.Edits[source].Path)
	}
	return m.mergeAttributes(m.Before, edit.Path)
}

// mergeAttributes lists all that one file of a tree says about merging.
func (m Merge) mergeAttributes(tree object.ID, file string) ([]Attribute, error) {
	text, err := m.attributesText(tree, file)
	if err != nil {
		return nil, err
	}
	if len(text) > MaxAttributesBytes {
		return []Attribute{{Path: file}}, nil
	}
	top, err := m.attributesText(tree, attributesFile) // only there may macros be defined
	if err != nil {
		return nil, err
	}
	macros, number := macrosOf(top), 0
	var found []Attribute
	for line := range strings.Lines(text) {
		number++
		pattern, words := splitAttributes(line)
		if setting := macros.setting(words); setting != "" {
			found = append(found, Attribute{Path: file, Line: number, Pattern: pattern, Setting: setting})
		}
	}
	return found, nil
}

func (m Merge) attributesText(tree object.ID, file string) (string, error) {
	entry, err := m.Find(tree, file)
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
