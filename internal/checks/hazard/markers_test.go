package hazard

import (
	"strings"
	"testing"
)

const conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> origin/main\n"

func markersOf(merge Merge) ([]Markers, error) {
	var (
		marked  []Marked
		scanner MarkerScanner
	)
	for _, edit := range merge.Edits {
		blobs := merge.Objects.(objects)
		before, err := scanner.Scan(strings.NewReader(blobs[edit.OldID]))
		if err != nil {
			return nil, err
		}
		after, err := scanner.Scan(strings.NewReader(blobs[edit.NewID]))
		if err != nil {
			return nil, err
		}
		marked = append(marked, Marked{edit.Change, before, after})
	}
	return AddedMarkers(marked), nil
}

func TestOnlyACompleteSetIsConflictMarkers(t *testing.T) {
	holding := func(content string) files { return files{"f": content} }
	check(t, markersOf, table{
		"a set, with its lines":    {nil, holding("a\n" + conflict), "{f 2 6}"},
		"with CRLF and a BOM":      {nil, holding("\ufeff" + strings.ReplaceAll(conflict, "\n", "\r\n")), "{f 1 5}"},
		"without a final newline":  {nil, holding(strings.TrimSpace(conflict)), "{f 1 5}"},
		"in diff3 style":           {nil, holding("<<<<<<< a\nx\n||||||| base\ny\n=======\n>>>>>>> b\n"), "{f 1 6}"},
		"of a larger size":         {nil, holding("<<<<<<<<<< a\n=======\n==========\n>>>>>>>>>> b\n"), "{f 1 4}"},
		"nested":                   {nil, holding("<<<<<<< a\n<<<<<<<<< c\n=========\n>>>>>>>>> d\n=======\n>>>>>>> b\n"), "{f 2 4} {f 1 6}"},
		"without labels":           {nil, holding("<<<<<<<\n=======\n>>>>>>>\n"), "{f 1 3}"},
		"after a very long line":   {nil, holding(strings.Repeat("x", 200_000) + "\n" + conflict), "{f 2 6}"},
		"not in a very long line":  {nil, holding(strings.Repeat("x", 64<<10) + conflict), ""},
		"not a Markdown underline": {nil, holding("Heading\n=======\n\n>>>>>>> quoted\n"), ""},
		"not reST underlines":      {nil, holding("Chapter1\n<<<<<<<<\nSection1\n========\nPassage1\n>>>>>>>>\n"), ""},
		"not without a divider":    {nil, holding("<<<<<<< a\n======= x\n>>>>>>> b\n"), ""},
		"not without an end":       {nil, holding("<<<<<<< a\n=======\n"), ""},
		"not out of order":         {nil, holding("=======\n<<<<<<< a\n>>>>>>> b\n"), ""},
		"not of unequal sizes":     {nil, holding("<<<<<<< a\n========\n>>>>>>> b\n"), ""},
		"not too short":            {nil, holding("<<<<<< a\n======\n>>>>>> b\n"), ""},
		"not indented":             {nil, holding(" " + strings.ReplaceAll(conflict, "\n", "\n ")), ""},
		"not in a binary file":     {nil, holding("\x00\n" + conflict), ""},
	})
}

func TestMarkersThatTheBranchHasAreNobodysFault(t *testing.T) {
	branch, edited := files{"doc": "intro\n" + conflict}, strings.Replace(conflict, "ours", "mine", 1)
	check(t, markersOf, table{
		"an edit elsewhere":          {branch, files{"doc": "new\nintro\n" + conflict}, ""},
		"an edit between them":       {branch, files{"doc": edited}, ""},
		"new line endings":           {branch, files{"doc": strings.ReplaceAll(conflict, "\n", "\r\n")}, ""},
		"a moved file":               {branch, files{"doc": gone, "moved": conflict}, ""},
		"a moved and edited file":    {branch, files{"doc": gone, "moved": edited}, ""},
		"a set that moves by itself": {branch, files{"doc": "intro\n", "other": conflict}, ""},
		"a second set is added":      {branch, files{"doc": edited + conflict}, "{doc 1 5}"},
		"so is a copy":               {branch, files{"copy": conflict, "doc": conflict}, "{copy 1 5}"},
		"mending one buys no other":  {branch, files{"doc": "intro\n", "other": edited}, "{other 1 5}"},
	})
}

func TestAFileFullOfMarkersTakesBoundedMemory(t *testing.T) {
	sets, err := new(MarkerScanner).Scan(strings.NewReader(strings.Repeat(conflict, 2*maxSets)))
	if err != nil || len(sets) != maxSets {
		t.Errorf("%d sets (%v)", len(sets), err)
	}
}
