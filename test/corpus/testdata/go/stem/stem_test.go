package stem

import "testing"

func TestOf(t *testing.T) {
	if got := Of("cats"); got != "cat" {
		t.Errorf("got %q", got)
	}
}
