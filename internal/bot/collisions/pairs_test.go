package collisions

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// changing is a pull request for each text: its paths, after "branch:" unless it targets main.
func changing(texts ...string) []Pull {
	pulls := make([]Pull, len(texts))
	for i, text := range texts {
		base, paths, named := strings.Cut(text, ":")
		if !named {
			base, paths = "main", text
		}
		pulls[i] = Pull{Number: i + 1, Base: base, Paths: strings.Fields(paths)}
	}
	return pulls
}

func TestWhichPullRequestsOverlap(t *testing.T) {
	for name, c := range map[string]struct {
		pulls []string
		want  []pair
	}{
		"none":                          {nil, nil},
		"different files of one folder": {[]string{"src/a", "src/b", ""}, nil},
		"one file":                      {[]string{"a b", "c", "b d"}, []pair{{0, 2}}},
		"many files make one pair":      {[]string{"a b c", "a b c"}, []pair{{0, 1}}},
		"into different branches":       {[]string{"a", "release:a", "release:a/b"}, []pair{{1, 2}}},
		"a file and a folder":           {[]string{"x/y/z/deep", "x/y"}, []pair{{0, 1}}},
		"a name that starts alike":      {[]string{"src", "srcs/a", "src.go"}, nil},
		"its own file becomes a folder": {[]string{"x x/y"}, nil},
		"neighbours first":              {[]string{"a", "a", "a"}, []pair{{0, 1}, {1, 2}, {0, 2}}},
		"a couple before a crowd":       {[]string{"a", "a", "a", "z", "z"}, []pair{{3, 4}, {0, 1}, {1, 2}, {0, 2}}},
	} {
		if got := overlapping(changing(c.pulls...)); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestPairsOverOneFileGrowWithTheCrowdAndNotWithItsSquare(t *testing.T) {
	const crowd = 500
	texts := make([]string, crowd)
	for i := range texts {
		texts[i] = fmt.Sprint("go.mod src/", i%(crowd-1))
	}
	pairs := overlapping(changing(texts...))
	if len(pairs) > reach*crowd || pairs[0] != (pair{0, crowd - 1}) || !slices.Contains(pairs, pair{0, reach}) {
		t.Errorf("%d pairs, the first being %v", len(pairs), pairs[0])
	}
}
