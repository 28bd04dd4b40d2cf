package gate

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/land/sandbox"
)

// keepTime bounds the storing of a log or a report, which no pass's deadline covers.
const keepTime = 2 * time.Minute

// keepLog says where a log can be read. One that cannot be stored has no place, and changes no verdict.
func keepLog(ctx context.Context, archive Archive, log *sandbox.Log) string {
	ctx, cancel := context.WithTimeout(ctx, keepTime)
	defer cancel()
	where, err := archive.KeepLog(ctx, []byte(log.String()))
	if err != nil {
		return ""
	}
	return where
}

func keepReport(ctx context.Context, archive Archive, candidate object.ID, report *testreport.Report) error {
	ctx, cancel := context.WithTimeout(ctx, keepTime)
	defer cancel()
	return archive.KeepReport(ctx, candidate, report)
}

// noArchive is the archive of a gate that was given none. Its reports last as long as the gate does.
type noArchive struct{}

func (noArchive) KeepLog(context.Context, []byte) (string, error)                 { return "", nil }
func (noArchive) KeepReport(context.Context, object.ID, *testreport.Report) error { return nil }
func (noArchive) Report(context.Context, object.ID) (*testreport.Report, error)   { return nil, nil }

// heldReports holds the reports of the runs in a gate's state, which is stored without them.
type heldReports struct {
	archive Archive
	held    map[object.ID]*testreport.Report // by candidate
}

// restore gives each run its report back, and forgets the runs whose report is no longer kept.
func (h *heldReports) restore(ctx context.Context, state *State) error {
	var runs []*Run
	for i := range state.Runs {
		runs = append(runs, &state.Runs[i])
	}
	for i := range state.Suspects {
		runs = append(runs, &state.Suspects[i].Run)
	}
	if state.RedMain != nil {
		state.RedMain = new(*state.RedMain) // clones of the state share it
		runs = append(runs, state.RedMain)
	}
	wanted := map[object.ID]*testreport.Report{}
	for _, run := range slices.DeleteFunc(runs, func(run *Run) bool { return !run.Reported }) {
		if h.held[run.Candidate] == nil {
			stored, err := h.archive.Report(ctx, run.Candidate)
			if err != nil {
				return err
			}
			h.hold(run.Candidate, stored)
		}
		run.Report = h.held[run.Candidate]
		wanted[run.Candidate] = run.Report
	}
	h.held = wanted
	lost := func(run Run) bool { return run.Reported && run.Report == nil }
	state.Drop(lost)
	state.Suspects = slices.DeleteFunc(state.Suspects, func(suspect gatestate.Suspect) bool { return lost(suspect.Run) })
	if state.RedMain != nil && lost(*state.RedMain) {
		state.RedMain = nil
	}
	return nil
}

// hold takes a report in, and returns the copy to use. A gate remembers dozens of green runs, whose
// reports are much alike, so they share all that they can.
func (h *heldReports) hold(candidate object.ID, report *testreport.Report) *testreport.Report {
	if report == nil {
		return nil
	}
	if h.held == nil {
		h.held = map[object.ID]*testreport.Report{}
	}
	like := &testreport.Report{}
	for _, other := range h.held {
		switch {
		case other == nil:
		case slices.Equal(other.Tests, report.Tests) && slices.Equal(other.Broken, report.Broken):
			h.held[candidate] = other
			return other
		case len(other.Tests) > len(like.Tests):
			like = other
		}
	}
	h.held[candidate] = sharingStrings(report, like)
	return h.held[candidate]
}

// sharingStrings copies a report. Each test that the other has too takes its strings from there.
func sharingStrings(report, other *testreport.Report) *testreport.Report {
	known := make(map[testreport.Test]int, len(other.Tests))
	for i, test := range other.Tests {
		known[test] = i
	}
	shared := *report
	shared.Tests = slices.Clone(report.Tests)
	for i, test := range shared.Tests {
		if at, found := known[test]; found {
			shared.Tests[i] = other.Tests[at]
		}
	}
	return &shared
}
