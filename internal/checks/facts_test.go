package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func TestLayoutKnowsEvidenceByItsPath(t *testing.T) {
	layout := Layout{HandoffDir: "ops/handoff", RunsDir: "ops/runs"}
	for file, want := range map[string]struct {
		handoffOf protocol.EpicID
		run       bool
	}{
		layout.HandoffPath("wc-3"):   {handoffOf: "wc-3"},
		layout.RunPath("run-1"):      {run: true},
		"ops/handoff/wc-4.json":      {handoffOf: "wc-4"},
		"ops/runs/run-2.json":        {run: true},
		"ops/handoff/wc-3.txt":       {},
		"ops/handoff/no epic.json":   {},
		"ops/handoff/old/wc-3.json":  {},
		"src/ops/runs/run-1.json":    {},
		"ops/runs/run-1.json.backup": {},
	} {
		epic, isHandoff := layout.HandoffOf(file)
		if isHandoff != (want.handoffOf != "") || isHandoff && epic != want.handoffOf || layout.IsRun(file) != want.run {
			t.Errorf("%s: handoff %t of %q, run %t; want %+v", file, isHandoff, epic, layout.IsRun(file), want)
		}
	}
}
