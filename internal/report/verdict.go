package report

import (
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/record"
)

// Verdict is what check, land and wait print for one line.
type Verdict struct {
	Epic     protocol.EpicID  `json:"epic"`
	SHA      object.ID        `json:"sha"`
	Verdict  checks.Verdict   `json:"verdict"`
	Merge    *object.ID       `json:"merge"`
	Findings []checks.Finding `json:"findings"`
	Proof    *record.Proof    `json:"proof,omitempty"`    // of a landing to which the tests check applied
	Resolved []string         `json:"resolved,omitempty"` // the paths whose conflicts landbot settled
	// Error says why the line could not be checked. Its verdict is then waiting.
	Error string `json:"error,omitempty"`
}

// VerdictOf puts an answer in the command line's terms.
func VerdictOf(a life.Answer) Verdict {
	verdict := Verdict{Epic: a.Epic, SHA: a.SHA, Verdict: checks.Waiting, Findings: append([]checks.Finding{}, a.Findings...)}
	switch a.State {
	case life.Passed:
		verdict.Verdict = checks.Pass
	case life.Refused, life.Withdrawn, life.Reverted:
		verdict.Verdict = checks.Refused
	case life.Landed:
		verdict.Verdict, verdict.Merge, verdict.Proof, verdict.Resolved = checks.Landed, &a.Merge, a.Proof, a.Resolved
		if a.Earlier {
			verdict.Verdict = checks.AlreadyLanded
		}
	}
	return verdict
}

// Plain is an answer for a terminal.
func Plain(a life.Answer) string {
	parts := opening(a, quote.OneLine)
	if len(a.Findings) > 0 {
		parts = append(parts, strings.TrimSuffix(Findings(a.Findings), "\n"))
	}
	parts = append(parts, progress(a, quote.OneLine)...)
	if a.Note != "" {
		parts = append(parts, quote.OneLine(a.Note))
	}
	if a.State != life.Passed {
		parts = append(parts, MachineLine(a))
	}
	return strings.Join(parts, "\n\n") + "\n"
}
