package mcp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSilentStepIsToldAgainUntilTheCallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []string
		s := &steps{send: func(count int, text string) { told = append(told, fmt.Sprint(count, " ", text)) }}
		stop := s.repeatEvery(heartbeat)
		fmt.Fprintln(s, "Running.")
		time.Sleep(2*heartbeat + time.Second)
		stop()
		time.Sleep(2 * heartbeat)
		if !slices.Equal(told, []string{"1 Running.", "2 Running.", "3 Running."}) {
			t.Errorf("got %q", told)
		}
	})
}

func TestTailKeepsTheEndAsValidText(t *testing.T) {
	var output tail
	fmt.Fprint(&output, "start", strings.Repeat("é", tailBytes))
	fmt.Fprint(&output, "end")
	if got := output.String(); !strings.HasPrefix(got, "\ufffdé") || !strings.HasSuffix(got, "éend") || len(got) > tailBytes+3 {
		t.Errorf("got %d bytes: %.10q", len(got), got)
	}
}
