package protocol

import (
	"errors"
	"strings"

	"landbot/internal/git/object"
)

// MaxRunBytes limits a run file.
const MaxRunBytes = 8 << 20

// Run is a worker's record of one run of the project's checks. An unfinished run has no Status.
type Run struct {
	ID      string    `json:"id,omitempty"`
	Epic    EpicID    `json:"epic,omitempty"`
	Status  string    `json:"status"` // gates.status
	Head    object.ID `json:"head"`   // gates.head
	Results []Result  `json:"results"`
}

// Result is the outcome of one check in a run.
type Result struct {
	ID       string  `json:"id"`
	Outcome  string  `json:"outcome"`            // passed, failed, skipped or unavailable
	Severity *string `json:"severity,omitempty"` // in lower case; nil if absent, null or blank
}

// ParseRun reads a run file. The error lists all its problems.
func ParseRun(data []byte) (*Run, error) {
	top, err := readDocument(data, MaxRunBytes)
	if err != nil {
		return nil, err
	}
	run := &Run{ID: top.optional("id").nullable().text(), Epic: top.optional("epic").nullable().epic()}
	if gates, ok := top.optional("gates").nullable().record(); ok {
		run.Status = gates.optional("status").nullable().text()
		run.Head = gates.optional("head").nullable().sha()
		run.Results = eachRecord(gates.optional("results").nullable(), func(r record) Result {
			result := readResult(r)
			if severity := strings.ToLower(strings.TrimSpace(r.optional("severity").nullable().text())); severity != "" {
				result.Severity = &severity
			}
			return result
		})
	}
	if len(*top.problems) > 0 {
		return nil, errors.New(strings.Join(*top.problems, "; "))
	}
	return run, nil
}

// readResult refuses an outcome that it does not know, lest "error" pass for "not failed".
func readResult(r record) Result {
	return Result{
		ID:      r.required("id").filledText(),
		Outcome: r.required("outcome").oneOf("passed", "failed", "skipped", "unavailable"),
	}
}
