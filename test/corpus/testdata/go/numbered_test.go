package words

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNumbered(t *testing.T) {
	inputs, _ := filepath.Glob("testdata/*.txt")
	for _, input := range inputs {
		text, _ := os.ReadFile(input)
		want, _ := os.ReadFile(input + ".golden")
		if got := Numbered(string(text)); got != string(want) {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}
