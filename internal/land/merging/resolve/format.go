package resolve

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"landbot/internal/land/merging/lines"
)

// format is what a kind of file needs beyond the general rule.
type format struct {
	// plain takes out the punctuation that depends on the next line, and finish puts it in again.
	plain, finish func([]string) []string
	// unfold is given what both sides make of the same lines. If each only opens them up into the same
	// block, as for a second import, it writes that block without their additions. Otherwise it gives nil.
	unfold func(base, ours, theirs []string) []string
	// entries names, by index, the lines that a file should hold only once.
	entries func([]string) map[int]string
	// sound reports whether a merged file may be used.
	sound func([]byte) bool
}

var anyText = format{
	plain:   func(text []string) []string { return text },
	finish:  func(text []string) []string { return text },
	unfold:  func(_, _, _ []string) []string { return nil },
	entries: importLines,
	sound:   func([]byte) bool { return true },
}

// importLine matches a whole import in Python, JavaScript, Java, Rust, C, C# and their like.
var importLine = regexp.MustCompile(`^(import|from \S+ import|use|using|#include) .*[\w;"'>*]\s*$`)

// importLines tells one run of imports from the next, since each may belong to an example of its own.
func importLines(text []string) map[int]string {
	entries, run := map[int]string{}, 0
	for i, line := range text {
		if importLine.MatchString(line) {
			entries[i] = fmt.Sprint(run, strings.TrimSpace(line))
		} else if !lines.Blank(line) {
			run++
		}
	}
	return entries
}

func formatOf(file string, base, ours, theirs []byte) format {
	f := anyText
	switch name := path.Base(file); {
	case IsSumFile(file):
		f.entries = everyLine
	case name == "go.mod" || name == "go.work":
		f.unfold, f.entries = goModule.unfold, goModule.entries
	case path.Ext(name) == ".go":
		f.unfold, f.entries = goSource.unfold, goSource.entries
	case path.Ext(name) == ".json" && validJSON(base) && validJSON(ours) && validJSON(theirs):
		return jsonFormat(ours, theirs)
	}
	return f
}

// IsSumFile reports whether a file is Go's list of checksums. Its lines stand each for itself, so
// two sides that both create it have only added lines.
func IsSumFile(file string) bool {
	name := path.Base(file)
	return name == "go.sum" || name == "go.work.sum"
}

func everyLine(text []string) map[int]string {
	entries := map[int]string{}
	for i, line := range text {
		entries[i] = strings.TrimSpace(line)
	}
	return entries
}
