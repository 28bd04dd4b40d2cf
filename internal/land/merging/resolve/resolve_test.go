package resolve

import (
	"strings"
	"testing"

	"landbot/internal/land/merging/lines"
)

const conflict = "conflict"

type row struct{ path, base, ours, theirs, want string }

// In these texts a bar ends a line.
var rows = map[string]row{
	"insertions at one place":     {"f", "a|z|", "a|o|z|", "a|t|z|", "a|o|t|z|"},
	"in an empty file":            {"f", "", "o|", "t|", "o|t|"},
	"neighbouring lines":          {"f", "a|b|", "a|B|", "A|b|", "A|B|"},
	"an insertion by a change":    {"f", "a|b|", "A|b|", "t|a|u|b|", "t|A|u|b|"},
	"an insertion by a deletion":  {"f", "a|b|c|", "a|c|", "a|b|t|c|", "a|t|c|"},
	"one change made by both":     {"f", "a|m|z|", "A|m|z|o|", "A|m|z|t|", "A|m|z|o|t|"},
	"the same line":               {"f", "a|", "o|", "t|", conflict},
	"a change to a deleted line":  {"f", "a|b|", "a|", "a|B|", conflict},
	"an insertion within changes": {"f", "a|b|", "A|B|", "a|t|b|", conflict},
	"one conflict of two":         {"f", "a|m|z|", "o|m|z|o|", "t|m|z|t|", conflict},
	"no last newline":             {"f", "a", "a|o", "a|t", "a|o|t"},
	"a last newline is added":     {"f", "a", "a|o", "a|t|", "a|o|t|"},
	"a byte order mark":           {"f", "\ufeffa|", "\ufeffo|a|", "\ufefft|a|", "\ufeffo|t|a|"},
	"binary":                      {"f", "\x00|", "\x00|o|", "\x00|t|", conflict},

	"functions keep their own last lines": {
		"f.go", "a {| return|}|", "a {| return|}||o {| return|}|", "a {| return|}||t {| return|}|",
		"a {| return|}||o {| return|}||t {| return|}|",
	},
	"and their own first lines": {
		"f", "a||@Test|z|", "a||@Test|o||@Test|z|", "a||t||@Test|z|", "a||@Test|o||t||@Test|z|",
	},
	"a statement stays in its function": {"f", "a {| x|}|", "a {| x|}||o {| y|}|", "a {| x| t|}|", "a {| x| t|}||o {| y|}|"},
	"or is a conflict":                  {"f.py", "def a():| x|", "def a():| x||def o():| y|", "def a():| x| t|", conflict},
	"an equal statement stays twice":    {"f.go", " a|", " a| n++| o|", " a| t| n++|", " a| n++| o| t| n++|"},

	"the same import": {
		"f.go", "import (|\ta|)|", "import (|\ta|\tb|\to|)|", "import (|\ta|\tb|\tt|)|", "import (|\ta|\tb|\to|\tt|)|",
	},
	"the same import in two forms": {
		"f.go", "package p|", "package p||import b|", "package p||import (|\tb|\tt|)|", "package p||import b||import (|\tt|)|",
	},
	"an import becomes a block": {
		"f.go", "import f||z|", "import (|\tf||\to|)||z|", "import (|\tb|\tf|\tt|)||z|", "import (|\tb|\tf||\to|\tt|)||z|",
	},
	"but one side drops it":     {"f.go", "import f|", "import (|\tf|\to|)|", "import (|\tb|\tt|)|", conflict},
	"the same import in Python": {"f.py", "import a|", "import a|import b|import o|", "import a|import b|", "import a|import b|import o|"},
	"an import in two examples": {"f.md", "a|", "a|O:|import b|", "a|T:|import b|", "a|O:|import b|T:|import b|"},
	"or in two strings": {
		"f.go", "a|", "a|var o = `|import b|`|", "a|var t = `|import b|`|", "a|var o = `|import b|`|var t = `|import b|`|",
	},
	"a requirement becomes a block": {
		"go.mod", "require a|", "require (|\ta|\to|)|", "require (|\ta|\tt|)|", "require (|\ta|\to|\tt|)|",
	},
	"the same checksum": {"go.sum", "a|", "a|b|o|", "a|b|t|", "a|b|o|t|"},

	"members at the end": {
		"p.json", `{| "a": 1|}|`, `{| "a": 1,| "o": 1|}|`, `{| "a": 1,| "t": 1|}|`, `{| "a": 1,| "o": 1,| "t": 1|}|`,
	},
	"a member after one that changes": {
		"p.json", `{| "a": 1|}`, `{| "a": 1,| "o": 1|}`, `{| "a": 2|}`, `{| "a": 2,| "o": 1|}`,
	},
	"the same member": {
		"p.json", `{| "a": 1|}|`, `{| "a": 1,| "b": 1,| "o": 1|}|`, `{| "a": 1,| "b": 1|}|`, `{| "a": 1,| "b": 1,| "o": 1|}|`,
	},
	"one key with two values": {"p.json", `{| "a": 1|}|`, `{| "a": 1,| "b": 1|}|`, `{| "a": 1,| "b": 2|}|`, conflict},
	"an empty object": {
		"p.json", `{| "d": {},| "z": 1|}|`, `{| "d": {|  "o": 1| },| "z": 1|}|`, `{| "d": {|  "t": 1| },| "z": 1|}|`,
		`{| "d": {|  "o": 1,|  "t": 1| },| "z": 1|}|`,
	},
	"a new object": {
		"p.json", `{| "a": 1|}|`, `{| "a": 1,| "d": {|  "o": 1| }|}|`, `{| "a": 1,| "d": {|  "t": 1| }|}|`,
		`{| "a": 1,| "d": {|  "o": 1,|  "t": 1| }|}|`,
	},
	"equal members of two objects": {
		"p.json", `{| "a": 1|}|`, `{| "a": 1,| "o": {|  "b": 1| }|}|`, `{| "a": 1,| "t": {|  "b": 1| }|}|`,
		`{| "a": 1,| "o": {|  "b": 1| },| "t": {|  "b": 1| }|}|`,
	},
	"objects in an array": {
		"p.json", `[|]|`, `[| {|  "b": 1,|  "o": 1| }|]|`, `[| {|  "b": 1| }|]|`, `[| {|  "b": 1,|  "o": 1| },| {|  "b": 1| }|]|`,
	},
	"the same member of an inner object": {
		"p.json", `{| "d": {|  "a": 1| }|}|`, `{| "d": {|  "a": 1,|  "b": 1,|  "o": 1| }|}|`, `{| "d": {|  "a": 1,|  "b": 1| }|}|`,
		`{| "d": {|  "a": 1,|  "b": 1,|  "o": 1| }|}|`,
	},
	"the same member after an array": {
		"p.json", `{| "l": [|  1| ]|}|`, `{| "l": [|  1| ],| "b": 1,| "o": 1|}|`, `{| "l": [|  1| ],| "b": 1|}|`,
		`{| "l": [|  1| ],| "b": 1,| "o": 1|}|`,
	},
	"members after a blank line": {
		"p.json", `{| "a": 1,|| "b": 1|}|`, `{| "a": 1,|| "b": 1,| "o": 1|}|`, `{| "a": 1,|| "b": 1,| "t": 1|}|`,
		`{| "a": 1,|| "b": 1,| "o": 1,| "t": 1|}|`,
	},
	"a member that one side drops and the other changes": {
		"p.json", `{| "a": 1,| "z": 1|}|`, `{| "z": 1|}|`, `{| "a": 2,| "z": 1|}|`, conflict,
	},
	"a block that is followed by another change": {
		"f.go", "import f||z|", "import (|\tf|\to|)||z|", "import (|\tf|\tt|)||Z|", "import (|\tf|\to|\tt|)||Z|",
	},
	"JSON with comments is any text": {"p.json", "// c|a|", "// c|a|o|", "// c|a|t|", "// c|a|o|t|"},
	"a member would end up in another object": {
		"p.json", `{| "d": {|  "a": 1| }|}|`, `{| "d": {|  "a": 1,|  "o": 1| },| "e": {|  "p": 1| }|}|`, `{| "d": {|  "a": 1,|  "t": 1| }|}|`, conflict,
	},
}

func TestWhatIsSettledAndHow(t *testing.T) {
	for name, r := range rows {
		for _, newline := range []string{"\n", "\r\n"} {
			file := func(text string) []byte { return []byte(strings.ReplaceAll(text, "|", newline)) }
			got, settled := Merge(r.path, file(r.base), file(r.ours), file(r.theirs))
			if !settled {
				got = []byte(conflict)
			}
			if string(got) != string(file(r.want)) {
				t.Errorf("%s: got %q, want %q", name, got, file(r.want))
			}
		}
	}
}

func TestLargeFileIsLeftInConflict(t *testing.T) {
	for size, want := range map[int]bool{lines.MaxBytes: true, lines.MaxBytes + 1: false} {
		base := strings.Repeat("x", size-len("\no\n")) + "\n"
		if _, settled := Merge("f", []byte(base), []byte(base+"o\n"), []byte(base+"t\n")); settled != want {
			t.Errorf("%d bytes: settled is %t", size, settled)
		}
	}
}
