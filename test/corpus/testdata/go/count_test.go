package words

import "testing"

func TestCount(t *testing.T) {
	for text, want := range map[string]int{
		"one":       1,
		"one two":   2,
		"far   off": 2,
	} {
		t.Run(text, func(t *testing.T) {
			if got := Count(text); got != want {
				t.Errorf("got %d, want %d", got, want)
			}
		})
	}
}
