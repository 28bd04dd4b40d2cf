package protocol

import (
	"os"
	"strings"
	"testing"

	"landbot/test/testkit"
)

const header = "EPIC wc-3: branch claude/wc-3, "

// spelled writes paths compactly: + marks new files only, and ! an exclusion.
func spelled(p Paths) string {
	words := append([]string{}, p.Allow...)
	for _, pattern := range p.NewOnly {
		words = append(words, "+"+pattern)
	}
	for _, pattern := range p.Not {
		words = append(words, "!"+pattern)
	}
	return strings.Join(words, " ")
}

func wantBrief(t *testing.T, text, want string) {
	t.Helper()
	lines := ParseText(text)
	if len(lines) != 1 || lines[0].Brief == nil || !strings.HasPrefix(lines[0].Brief.Branch, "claude/wc-3") {
		t.Errorf("%q gave %s", text, asJSON(lines))
	} else if got := spelled(lines[0].Brief.Scope) + "|" + spelled(lines[0].Brief.Grants); got != want {
		t.Errorf("%q gave %s, want %s", text, got, want)
	}
}

var briefSpellings = map[string]string{
	"scope a b/ c.md, grants none":                                                                         "a b/ c.md|",
	"scope a, b/ and c.md; grants go.mod (only the x line, no more).":                                      "a b/ c.md|go.mod",
	"scope 'docs/**', 'my file', **src/**, **/testdata/**, grants: 'none'":                                 "docs/** my file src/ **/testdata/**|",
	"scope a/ runs/*.json (new files), b/(new files only)":                                                 "a/ +runs/*.json +b/|",
	"scope docs/, not docs/adr/, src/":                                                                     "docs/ src/ !docs/adr/|",
	"scope docs/ not docs/a docs/b src/":                                                                   "docs/ src/ !docs/a !docs/b|",
	"scope docs/ (not docs/a, docs/b) src/ (not the tests)":                                                "docs/ src/ !docs/a !docs/b|",
	"scope src/ but not vault/ or keys/":                                                                   "src/ !vault/ !keys/|",
	"scope app/[id]/page.tsx app/(shop)/ (shop)/x [mind the grants]":                                       "app/[id]/page.tsx app/(shop)/ (shop)/x|",
	"scope src/, grants none, issue #8":                                                                    "src/|",
	"scope src/, grants a.txt. Issue #8.":                                                                  "src/|a.txt",
	"scope src/ — leave vault/ alone":                                                                      "src/|",
	"scope as before, grants none (ask first)":                                                             "|",
	"scope as before plus docs/, grants __init__.py":                                                       "docs/|__init__.py",
	"scope a/,\nb/,\ngrants c/\nGood luck":                                                                 "a/ b/|c/",
	"scope old/, grants x\n## Scope\n- 'a/' - the parser\n- b/: tests\n- not a/x\n\nAlso see:\n- vault/":   "a/ b/ !a/x|x",
	"scope and grants below.\n## Scope\n'''\na\n*.md  (new files)\n'''\nThanks\n## Grants\nNone.":          "a +*.md|",
	"scope and grants below\n\n**Scope:**\na/ b/\n\n**Grants**\n* ci/run\n\nAnything else goes into 'x/'.": "a/ b/|ci/run",
	"scope below\n### Scope (new files only)\nYou may add to these:\n1. news/\n## Notes\n- vault/":         "+news/|",
}

func TestBriefSpellings(t *testing.T) {
	for text, want := range briefSpellings {
		wantBrief(t, fill(header+text), want)
		wantBrief(t, strings.ReplaceAll(fill(header+text), "\n", "\r\n"), want)
	}
	for _, text := range []string{"**%s**", "`%s`", "# %s", "- %s.", "```\n%s\n```"} {
		wantBrief(t, strings.Replace(text, "%s", header+"scope src/, grants docs/**", 1), "src/|docs/**")
	}
	wantBrief(t, "**EPIC wc-3:** branch `claude/wc-3`, **scope** a/, **grants** none", "a/|")
}

func TestRealBriefs(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(testkit.OutsideData(t, "control-room/"+name))
		testkit.Must(t, err)
		return string(data)
	}
	wantBrief(t, read("example/1-brief.md"), "wordcount check.sh README.md handoff/ runs/|")
	wantBrief(t, read("brief-wc-3.2.md"), "wordcount check.sh README.md handoff/wc-3.json +runs/*.json|")
	if lines := ParseText(read("brief-template.md")); lines != nil {
		t.Errorf("the template gave %s", asJSON(lines))
	}
}

func TestUnreadableBriefSaysWhichPart(t *testing.T) {
	for text, part := range map[string]string{
		header + "scope and grants below":                        "no scope",
		header + "scope src/ (new files":                         "scope cannot",
		header + "scope everything but the vault":                "scope cannot",
		header + "scope src/, grants ../x":                       "grants cannot",
		header + "scope src/, (new files)":                       "directly follow",
		header + "scope src/ not":                                "excludes",
		header + "scope a/\n## Scope\nDo not touch:\n- vault/":   "exclusions",
		header + "scope a/\n## Scope\n- a/\n- never edit vault/": "sentence",
		header + "scope a/\n## Grants\n    <a path>":             "grants cannot",
		"EPIC wc-3: scope src/":                                  "no branch",
	} {
		if lines := ParseText(text); len(lines) != 1 || lines[0].Fault == nil || !strings.Contains(lines[0].Fault.Cause, part) {
			t.Errorf("%q gave %s, want a fault about %q", text, asJSON(lines), part)
		}
	}
}

func TestAssignment(t *testing.T) {
	const grant = "\nEPIC wc-3 GRANT "
	for _, c := range []struct {
		text                    string
		lapsed                  int
		editable, addable, shut string
	}{
		{text: "scope src/, src/db/ (new files)", editable: "src/a", addable: "src/db/1", shut: "a"},
		{text: "scope docs/a.md, docs/ (new files), not docs/x", editable: "docs/a.md", addable: "docs/b.md", shut: "docs/x"},
		{text: "scope db/ db/old/ (new files), ** (new files), *.sql (new files)", editable: "db/a", addable: "a db/old/a db/a.sql a.sql"},
		{text: "scope docs/ (new files), not docs/x, grants docs/a docs/x/1", editable: "docs/a docs/x/1", addable: "docs/b", shut: "docs/x/2"},
		{text: "scope src/, grants src/ (new files) news/ (new files)", editable: "src/a", addable: "news/a"},
		{text: "scope a, grants ci/ not ci/x" + grant + "ci/x/1" + grant + "ci/x/2 (new files)", editable: "ci/a ci/x/1", addable: "ci/x/2", shut: "ci/x/3"},
		{text: "scope a, grants db/ (new files)" + grant + "db/", editable: "db/1"},
		{text: "scope a, grants b" + grant + "c\n" + header + "scope d", editable: "d", shut: "a b c"},
		{text: "scope a, grants b\n" + header + "scope as before, grants c", lapsed: 1, editable: "a c", shut: "b"},
	} {
		assignment, briefed := Assign(ParseText(header+c.text), c.lapsed)
		compiled, err := assignment.Compile()
		if err != nil || !briefed {
			t.Fatalf("%q: briefed %v, %v", c.text, briefed, err)
		}
		for want, paths := range map[[2]bool]string{{true, true}: c.editable, {false, true}: c.addable, {false, false}: c.shut} {
			for path := range strings.FieldsSeq(paths) {
				if got := [2]bool{compiled.Allows(path, false), compiled.Allows(path, true)}; got != want {
					t.Errorf("%q: %s may be edited, added: %v, want %v", c.text, path, got, want)
				}
			}
		}
	}
}

func TestGrantAfterALapsedBriefStandsAlone(t *testing.T) {
	assignment, briefed := Assign(ParseText(header+"scope a, grants b\nEPIC wc-3 GRANT c"), 1)
	if briefed || spelled(assignment.Scope)+"|"+spelled(assignment.Grants) != "|c" {
		t.Errorf("briefed %v, %s", briefed, asJSON(assignment))
	}
}

func FuzzBrief(f *testing.F) {
	for text := range briefSpellings {
		f.Add(fill(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		assignment, _ := Assign(ParseText(header+text), 0)
		if _, err := assignment.Compile(); err != nil {
			t.Errorf("a brief that was read does not compile: %v", err)
		}
	})
}
