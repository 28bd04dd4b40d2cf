package checks

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

var (
	readySHA = object.ID(strings.Repeat("a", 40))
	laneSHA  = object.ID(strings.Repeat("b", 40))
	otherSHA = object.ID(strings.Repeat("c", 40))
)

const (
	handoffFile = "handoff/wc-3.json"
	runFile     = "runs/run-1.json"
)

// passing is a READY that needs no evidence and passes: wc-3 may change src/, and edits src/count.
func passing() Facts {
	f := Facts{
		Epic: "wc-3", SHA: readySHA, Base: "main",
		Pull:   Pull{Base: "main", Branch: "claude/wc-3"},
		Head:   HeadFacts{Known: true, Live: readySHA},
		Policy: Policy{Layout: Layout{HandoffDir: "handoff", RunsDir: "runs"}, Rule: paths("src/")},
	}
	changes(&f, edited("src/count"))
	return f
}

// passingWithEvidence is the same READY where evidence is required, with a good handoff and run.
func passingWithEvidence() Facts {
	f := passing()
	f.Policy.EvidenceRequired = true
	changes(&f, edited("src/count"), added(handoffFile), added(runFile))
	f.Work.Handoff = HandoffFile{Path: handoffFile, Content: &protocol.Handoff{
		Epic: "wc-3", Branch: "claude/wc-3", Status: "ready", Lane: &protocol.Lane{Verdict: "passed", Head: laneSHA},
	}}
	f.Work.Runs = []RunFile{recordedRun("run-1", laneSHA, "passed")}
	f.Work.LaneReached = true
	f.Work.SinceLane = []object.Change{added(handoffFile), added(runFile)}
	return f
}

func recordedRun(id string, head object.ID, status string) RunFile {
	return RunFile{ID: id, Path: "runs/" + id + ".json", Content: &protocol.Run{
		Epic: "wc-3", Head: head, Status: status, Results: []protocol.Result{{ID: "unit", Outcome: "passed"}},
	}}
}

func paths(patterns ...string) *scope.Scope { return &scope.Scope{Paths: scope.MustSet(patterns...)} }

// changes sets what both the work and its merge change.
func changes(f *Facts, all ...object.Change) {
	f.Work.Changes, f.Merge.Changes = slices.Clone(all), slices.Clone(all)
}

// changing is a row's facts when only the changed paths matter.
func changing(all ...object.Change) func(*Facts) { return func(f *Facts) { changes(f, all...) } }

func added(path string) object.Change {
	return object.Change{Path: path, OldMode: object.ModeAbsent, NewMode: object.ModeFile}
}

func edited(path string) object.Change {
	return object.Change{Path: path, OldMode: object.ModeFile, NewMode: object.ModeFile}
}

func deleted(path string) object.Change {
	return object.Change{Path: path, OldMode: object.ModeFile, NewMode: object.ModeAbsent}
}

func symlinked(path string) object.Change {
	return object.Change{Path: path, OldMode: object.ModeAbsent, NewMode: "120000"}
}

// wanted is a finding as a table states it. Its words stand in the message or the fix.
type wanted struct {
	check   ID
	path    string
	waiting bool
	words   []string
}

// findings are all that a row expects, in order. A row with none passes.
type findings []wanted

func refuses(check ID, path string, words ...string) wanted {
	return wanted{check: check, path: path, words: words}
}

func waits(check ID, path string, words ...string) wanted {
	return wanted{check: check, path: path, waiting: true, words: words}
}

// table maps each sentence of a rule to the facts that show it.
type table map[string]row

type row struct {
	given func(f *Facts)
	want  findings
}

// judge runs every check on each row, so a row also shows that no other check speaks up.
func (rows table) judge(t *testing.T, start func() Facts) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			facts := start()
			row.given(&facts)
			row.want.match(t, Judge(facts))
		})
	}
}

func (all findings) match(t *testing.T, got []Finding) {
	t.Helper()
	if len(got) != len(all) {
		t.Fatalf("got  %+v\nwant %+v", got, all)
	}
	for i, want := range all {
		finding := got[i]
		if finding.Check != want.check || finding.Path != want.path || finding.Waiting != want.waiting {
			t.Errorf("got  %+v\nwant %+v", finding, want)
		}
		if finding.Message == "" || finding.Fix == "" {
			t.Errorf("%+v lacks its message or its fix", finding)
		}
		text := finding.Message + " " + finding.Fix
		for _, words := range want.words {
			if !strings.Contains(text, words) {
				t.Errorf("%q is missing from: %s", words, text)
			}
		}
	}
}
