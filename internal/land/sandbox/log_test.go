package sandbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"landbot/internal/land/sandbox"
)

func TestLogKeepsBothEndsOfAFlood(t *testing.T) {
	const half = sandbox.MaxLog / 2
	flood := strings.Repeat("0123456789\n", 3*half/10) // no part of the log is a multiple of its lines
	for _, c := range []struct{ size, piece int }{
		{0, 1}, {30, 7}, {half + 10, 32 << 10}, {sandbox.MaxLog, 50_000}, {sandbox.MaxLog + 1, 50_000}, {len(flood), 50_000}, {len(flood), len(flood)},
	} {
		var log sandbox.Log
		output := flood[:c.size]
		for piece := range slices.Chunk([]byte(output), c.piece) {
			_, _ = log.Write(piece)
		}
		want := output
		if over := c.size - sandbox.MaxLog; over > 0 {
			want = fmt.Sprintf("%s\n[landbot: %d bytes are left out here; a log keeps its first and last 8 MiB]\n%s", output[:half], over, output[c.size-half:])
		}
		if got := log.String(); got != want {
			t.Errorf("%+v: got %d bytes that differ from the %d wanted", c, len(got), len(want))
		}
		if got := log.Tail(100); got != output[max(0, c.size-100):] {
			t.Errorf("%+v: the tail is %q", c, got)
		}
	}
}

func TestLogIsTextThatADatabaseTakes(t *testing.T) {
	var log sandbox.Log
	fmt.Fprint(&log, "a\xff\x00é!")
	if whole, tail := log.String(), log.Tail(2); whole != "a??é!" || tail != "?!" {
		t.Errorf("got %q, ending %q", whole, tail)
	}
}
