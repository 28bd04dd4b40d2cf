package land

import (
	"context"

	"landbot/internal/checks"
)

// blame words the refusal of a merge that failed the gate. It gives findings also with an error.
func (l *Lander) blame(_ context.Context, _ *chain, _ string, run checks.GateRun) ([]checks.Finding, error) {
	return []checks.Finding{checks.GateFailed(l.Branch, run)}, nil
}
