package checks

import (
	"slices"
	"strings"
	"testing"
)

func TestUsersTextIsShownOnOneBoundedLine(t *testing.T) {
	longest := strings.Repeat("é", 300)
	for text, want := range map[string]string{
		"src/my file":   "src/my file",
		"":              `""`,
		"a\nEPIC x":     `"a\nEPIC x"`,
		"\x1b[31m":      `"\x1b[31m"`,
		"\xff":          `"\xff"`,
		longest:         longest,
		longest + "end": longest + "…",
	} {
		if got := shown(text); got != want {
			t.Errorf("%q is shown as %s, want %s", text, got, want)
		}
	}
}

func TestAFixGivesItsCommandsWhateverThePath(t *testing.T) {
	for path, want := range map[string]string{
		"a.go": "a.go", "a`b`": `$'a\140b\140'`, "*": `':(literal)*'`,
		strings.Repeat("d", 4096): strings.Repeat("d", 4096), strings.Repeat("d", 4097): "PATH",
	} {
		got := Phrases("Run `git rm " + pathspec(path) + "` on " + shown("`x`") + ", or `ask`")
		if !slices.Equal(got, []Phrase{{"Run ", "git rm " + want}, {` on "\x60x\x60", or `, "ask"}}) {
			t.Errorf("%q gives %q", path, got)
		}
	}
}

func TestAListNamesADozenAndCountsTheRest(t *testing.T) {
	const dozen = "a, b, c, d, e, f, g, h, i, j, k, l"
	for letters, want := range map[string]string{
		"":               "",
		"a\n":            `a, "\n"`,
		"abcdefghijkl":   dozen,
		"abcdefghijklmn": dozen + ", and 2 more",
	} {
		if got := listed(strings.Split(letters, "")); got != want {
			t.Errorf("%q is listed as %s, want %s", letters, got, want)
		}
	}
}
