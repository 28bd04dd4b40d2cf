package words

import "testing"

func TestLongest(t *testing.T) {
	if Language != "en" {
		t.Skip("only for English")
	}
	if got := Longest("a cat sat"); got != "cat" {
		t.Errorf("got %q", got)
	}
}

func TestLongestOfNothing(t *testing.T) {
	if got := Longest(""); got != "" {
		t.Errorf("got %q", got)
	}
}
