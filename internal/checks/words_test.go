package checks

import (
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

func TestAPathIsOneWordToTheShell(t *testing.T) {
	for path, want := range map[string]string{
		"src/größe_2.go": "src/größe_2.go",
		"my file":        `'my file'`,
		"*.go":           `'*.go'`,
		"a;b":            `'a;b'`,
		"it's $(here)":   `'it'\''s $(here)'`,
	} {
		if got := shellWord(path); got != want {
			t.Errorf("%q is written %s, want %s", path, got, want)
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
