package resolve

import (
	"slices"
	"strings"
)

// keywords each start a declaration in Go's syntax: `keyword entry`, or `keyword (`, entries, and `)`.
type keywords []string

var (
	goSource = keywords{"import"}
	goModule = keywords{"require", "replace", "exclude", "retract", "tool", "use"}

	afterImports = []string{"func", "type", "var", "const"}
)

// declaration splits a line that starts one.
func (k keywords) declaration(line string) (keyword, rest string, found bool) {
	keyword, rest, _ = strings.Cut(line, " ")
	return keyword, strings.TrimSpace(rest), slices.Contains(k, keyword)
}

func (k keywords) entries(text []string) map[int]string {
	entries, block := map[int]string{}, ""
	for i, line := range text {
		keyword, rest, declares := k.declaration(line)
		switch entry := strings.TrimSpace(line); {
		case slices.Contains(afterImports, keyword):
			return entries // from here on, what looks like one is in a string
		case declares && rest == "(":
			block = keyword
		case declares:
			entries[i] = keyword + " " + rest
		case strings.HasPrefix(entry, ")"):
			block = ""
		case block != "" && entry != "" && !strings.HasPrefix(entry, "//"):
			entries[i] = block + " " + entry
		}
	}
	return entries
}

func (k keywords) unfold(base, ours, theirs []string) []string {
	if len(base) != 1 {
		return nil
	}
	keyword, entry, declares := k.declaration(base[0])
	end := ending(base[0])
	block := []string{keyword + " (" + end, "\t" + entry + end, ")" + end}
	for _, line := range block {
		if !declares || !slices.Contains(ours, line) || !slices.Contains(theirs, line) {
			return nil
		}
	}
	return block
}
