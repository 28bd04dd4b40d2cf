package git

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyProgressIsShownAndTheRestIsKeptForTheError(t *testing.T) {
	const rest = "remote: Counting objects: 1\x1b]0;title\a\n * [new branch] main -> main\nfatal: early EOF"
	var shown []string
	var kept strings.Builder
	filter := progressFilter{show: func(line string) { shown = append(shown, line) }, rest: &kept}
	for piece := range slices.Chunk([]byte("remote: Counting objects:   3% (1/28)     \rReceiving objects: 100% (28/28), done.\n"+rest), 7) {
		_, _ = filter.Write(piece)
	}
	filter.flush()
	if want := []string{"Counting objects:   3% (1/28)", "Receiving objects: 100% (28/28), done."}; !slices.Equal(shown, want) || kept.String() != rest {
		t.Errorf("shown %q, kept %q", shown, &kept)
	}
}
