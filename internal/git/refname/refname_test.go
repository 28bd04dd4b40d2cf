package refname

import "testing"

func TestOnlyStarsAreSpecial(t *testing.T) {
	for _, c := range []struct {
		pattern, ref string
		want         bool
	}{
		{"main", "refs/heads/main", true},
		{"refs/heads/main", "refs/heads/main", true},
		{"main", "refs/tags/main", false},
		{"main", "refs/heads/main/x", false},
		{"release/*", "refs/heads/release/1", true},
		{"release/*", "refs/heads/release/1/fix", false},
		{"release/**", "refs/heads/release/1/fix", true},
		{"{a,b}", "refs/heads/a", false},
		{"{a,b}", "refs/heads/{a,b}", true},
	} {
		if got := Matches(Heads, []string{c.pattern}, c.ref); got != c.want {
			t.Errorf("%s against %s: %v", c.pattern, c.ref, got)
		}
	}
}
