package hazard

import (
	"strings"
	"testing"
)

func TestNoMergeAttributeIsNew(t *testing.T) {
	top := func(text string) files { return files{".gitattributes": text} }
	macro, nested := top("[attr]log text merge=union\n[attr]plain text\n"), files{"a/.gitattributes": "* merge=union\n", "b/f": ""}
	check(t, Merge.Attributes, table{
		"a driver":                     {nil, top("* text\n*.md merge=union\n"), "{.gitattributes 2 *.md merge=union}"},
		"set, unset or unspecified":    {nil, top("a merge\nb -merge\nc !merge"), "{.gitattributes 1 a merge} {.gitattributes 2 b -merge} {.gitattributes 3 c !merge}"},
		"in any folder and case":       {nil, files{"a/.GitAttributes": "* -merge"}, "{a/.GitAttributes 1 * -merge}"},
		"with a BOM, CRLF and quotes":  {nil, top("\ufeff\"a b\"\tmerge=ours\r\n"), "{.gitattributes 1 a b merge=ours}"},
		"another driver":               {top("a merge=text"), top("a merge=union"), "{.gitattributes 1 a merge=union}"},
		"a wider pattern":              {top("a merge=union"), top("* merge=union"), "{.gitattributes 1 * merge=union}"},
		"in a new macro":               {nil, top("[attr]binary merge=union"), "{.gitattributes 1 [attr]binary merge=union}"},
		"by the branch's macro":        {macro, files{"a/.gitattributes": "*.go log"}, "{a/.gitattributes 1 *.go merge=union}"},
		"by a macro of macros":         {nil, top("[attr]a b a\n[attr]b -merge a"), "{.gitattributes 1 [attr]a -merge} {.gitattributes 2 [attr]b -merge}"},
		"moved over other files":       {nested, files{"a/.gitattributes": gone, "b/.gitattributes": "* merge=union\n"}, "{b/.gitattributes 1 * merge=union}"},
		"lfs without its filter":       {nil, top("a merge=lfs"), "{.gitattributes 1 a merge=lfs}"},
		"a file too large to read":     {nil, top(strings.Repeat("#", MaxAttributesBytes+1)), "{.gitattributes 0  }"},
		"not the binary macro":         {nil, top("*.png binary"), ""},
		"not what git lfs writes":      {nil, top("*.psd filter=lfs diff=lfs merge=lfs -text"), ""},
		"not other attributes":         {macro, files{"a/.gitattributes": "merge plain -log mergeable\n # x merge=union"}, ""},
		"not the branch's, reworded":   {top("a merge=union\nb -merge"), top("* text\r\n\"a\"  merge=union eol=lf\r\n"), ""},
		"not moved with its folder":    {nested, files{"a/.gitattributes": gone, "c/.gitattributes": "* merge=union\n"}, ""},
		"not in a file of other names": {nil, files{"gitattributes.md": "* merge=union"}, ""},
	})
}
