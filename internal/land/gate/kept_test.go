package gate

import (
	"strings"
	"testing"
	"unsafe"

	"landbot/internal/checks/testreport"
	"landbot/internal/land/gate/gatestate"
)

func reportOf(names ...string) *testreport.Report {
	report := &testreport.Report{}
	for _, name := range names {
		report.Tests = append(report.Tests, testreport.Test{Name: strings.Clone(name), Status: testreport.Passed})
	}
	return report
}

func TestHeldReportsShareWhatIsAlike(t *testing.T) {
	var reports heldReports
	first, same, grown := reports.hold("1", reportOf("add")), reports.hold("2", reportOf("add")), reports.hold("3", reportOf("add", "sub"))
	if same != first || len(grown.Tests) != 2 || unsafe.StringData(grown.Tests[0].Name) != unsafe.StringData(first.Tests[0].Name) {
		t.Errorf("%p and %p, and %+v", first, same, grown)
	}
}

func TestReportsAreHeldOnlyForTheStatesRuns(t *testing.T) {
	reports := heldReports{archive: noArchive{}}
	reports.hold("forgotten", reportOf("add"))
	reports.hold("kept", reportOf("sub"))
	kept, lost := Run{Candidate: "kept", Outcome: Outcome{Reported: true}}, Run{Candidate: "lost", Outcome: Outcome{Reported: true}}
	state := State{Suspects: []gatestate.Suspect{{Run: lost}, {Run: kept}}, RedMain: &lost}
	if err := reports.restore(t.Context(), &state); err != nil {
		t.Fatal(err)
	}
	if len(state.Suspects) != 1 || state.Suspects[0].Run.Report == nil || state.RedMain != nil || reports.held["forgotten"] != nil {
		t.Errorf("the state is %+v, and held are %v", state, reports.held)
	}
}
