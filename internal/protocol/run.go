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

// ParseRun reads a run file, finished or not. The error lists all its problems.
func ParseRun(data []byte) (*Run, error) {
	run, problems := readRun(data, false)
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return run, nil
}

// ParseFinishedRun reads a run file that must have a verdict, and lists all its problems. The run is
// nil only if the file is no JSON object; a field whose value was not valid is empty.
func ParseFinishedRun(data []byte) (*Run, []string) { return readRun(data, true) }

func readRun(data []byte, finished bool) (*Run, []string) {
	top, err := readDocument(data, MaxRunBytes)
	if err != nil {
		return nil, []string{err.Error()}
	}
	run := &Run{ID: top.optional("id").nullable().text(), Epic: top.optional("epic").nullable().epic()}
	gates, _ := top.optional("gates").nullable().record()
	field := func(key string) value {
		v := gates.optional(key).nullable()
		if finished && !v.present() {
			v.fail("is missing")
		}
		return v
	}
	run.Status = field("status").text()
	run.Head = field("head").sha()
	run.Results = eachRecord(field("results"), func(r record) Result {
		result := readResult(r)
		if severity := strings.ToLower(strings.TrimSpace(r.optional("severity").nullable().text())); severity != "" {
			result.Severity = &severity
		}
		return result
	})
	return run, *top.problems
}

// readResult refuses an outcome that it does not know, lest "error" pass for "not failed".
func readResult(r record) Result {
	return Result{
		ID:      r.required("id").filledText(),
		Outcome: r.required("outcome").oneOf("passed", "failed", "skipped", "unavailable"),
	}
}
