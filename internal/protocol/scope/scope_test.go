package scope

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ patterns, matches, misses string }{
		{"docs docs/ docs/* docs/** /docs ./docs/ docs/**/* docs//", "docs docs/a docs/a/b.md", "docs2 a/docs/b Docs/a"},
		{"*.md **/*.md **.md", "a.md a/b/.c.md a.md/b", "a.mdx md"},
		{"/*.md ./*.md", "a.md", "a/b.md"},
		{"docs/**.md docs/**/*.md", "docs/a.md docs/a/b.md", "a.md docs/a.txt"},
		{"* ** **/* /**", "a .b a/b/c", ""},
		{"src/*/ src/*/* src/*/**", "src/a/b src/a/b/c", "src/a"},
		{"runs/*.json", "runs/a.json", "runs/a/b.json x/runs/a.json"},
		{"README*", "README README.md", "docs/README.md"},
		{"app/[id]/page.tsx app/[id]/*.tsx", "app/[id]/page.tsx", "app/i/page.tsx"},
		{`a?{b,c}\d*`, `a?{b,c}\d`, `axb\d a?bd`},
		{"**/testdata/**", "testdata/a x/y/testdata/b/c", "x/testdata2/a"},
	} {
		for pattern := range strings.FieldsSeq(c.patterns) {
			for _, name := range strings.Fields(c.matches + " " + c.misses) {
				if want := slices.Contains(strings.Fields(c.matches), name); MustSet(pattern).Match(name) != want {
					t.Errorf("%s on %s: want %v", pattern, name, want)
				}
			}
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"", " ", "/", ".", "../a", "a/../b", "a\nb", "\xff", strings.Repeat("*a", 17), strings.Repeat("a", 1025)} {
		if _, err := NewSet(pattern); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}

func TestFoldedSetIgnoresCase(t *testing.T) {
	fence, err := NewFoldedSet(".github/", "Scripts/*.SH")
	if err != nil || !fence.Match(".GitHub/x") || !fence.Match("ſcripts/a.sh") || fence.Match("src/a.sh") {
		t.Errorf("the fence misjudged a path (%v)", err)
	}
}

func TestScope(t *testing.T) {
	s := Scope{Paths: MustSet("docs"), NewOnly: MustSet("docs/news", "runs"), Except: MustSet("docs/adr"),
		Also: []Scope{{Paths: MustSet("docs/adr/7.md")}}}
	for name, want := range map[string][2]bool{ // edited, added
		"docs/a": {true, true}, "docs/news/a": {false, true}, "runs/a": {false, true},
		"docs/adr/1.md": {false, false}, "docs/adr/7.md": {true, true}, "src/a": {false, false},
	} {
		if got := [2]bool{s.Allows(name, false), s.Allows(name, true)}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if (Scope{}).Allows("a", true) {
		t.Error("the zero scope allowed a path")
	}
}

func TestCovers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"docs/", "docs/*.md"}: true, {"docs/**", "docs"}: true, {"**", "*.md"}: true, {"*.md", "docs/a.md"}: true,
		{"runs/*.json", "runs/"}: false, {"a/*/x", "a/**/x"}: false, {"a/**/x", "a/*/x"}: true, {"/*.md", "*.md"}: false,
	} {
		if Covers(pair[0], pair[1]) != want {
			t.Errorf("Covers%v: want %v", pair, want)
		}
	}
}

// slowMatch is the rule as the manual states it, one segment at a time.
func slowMatch(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case len(name) == 0:
		return false
	case pattern[0] == "**":
		return slowMatch(pattern[1:], name) || slowMatch(pattern, name[1:])
	}
	matched, _ := path.Match(pattern[0], name[0])
	return matched && slowMatch(pattern[1:], name[1:])
}

func TestMatchAgreesWithThePlainRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) []string {
		picked := make([]string, 1+random.IntN(5))
		for i := range picked {
			picked[i] = from[random.IntN(len(from))]
		}
		return picked
	}
	for range 30000 {
		pattern := append(pick("a", "b", "*", "**", "a*", "*b", "*a*"), pick("a", "*b", "a*")[0])
		name := pick("a", "b", "ab", "ba", "aab")
		if want := slowMatch(pattern, name); MustSet(strings.Join(pattern, "/")).Match(strings.Join(name, "/")) != want {
			t.Fatalf("%v on %v: want %v", pattern, name, want)
		}
	}
}
