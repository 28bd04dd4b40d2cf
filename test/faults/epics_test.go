//go:build linux

package faults

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/test/testkit"
	"landbot/test/world"
)

// fate is what an epic changes, and so how its READY must end.
type fate struct {
	path  string // ID stands for the epic's id
	state state
	check string // the one that the reply must name
}

var (
	lands      = fate{path: "src/ID", state: landed}
	outOfScope = fate{path: "vault/ID", state: refused, check: "scope"}
	breaksGate = fate{path: "src/broken", state: refused, check: "gate"}
	breaksMain = fate{path: "src/breaks-main/ID", state: reverted}
	// It waits at the fence, so its CANCEL cannot lose a fair race against its landing.
	cancelled = fate{path: "src/fenced/ID", state: withdrawn}
	// Nothing but the gate's answer stands between these two and main.
	takenBack     = fate{path: "src/ID", state: withdrawn}
	losesApproval = fate{path: "src/fenced/ID", state: waiting, check: "fence"}
)

type epic struct {
	world.Epic
	fate
	asks bool // its handoff has a finding and a question for the desk
}

func (s *stage) newEpic(f fate) *epic {
	s.epics++
	id := fmt.Sprintf("f-%d", s.epics)
	return &epic{Epic: world.Epic{ID: id, Branch: "claude/" + id}, fate: f}
}

// prepare gives a blow an epic of its own, with an open pull request.
func (s *stage) prepare(f fate) *epic {
	e := s.newEpic(f)
	s.pushBranches([]*epic{e})
	s.Open(&e.Epic)
	return e
}

func (e *epic) finding() string  { return "This is what " + e.ID + " found on its way." }
func (e *epic) question() string { return "What should follow " + e.ID + " next?" }
func (e *epic) file() string     { return strings.ReplaceAll(e.path, "ID", e.ID) }
func (e *epic) handoff() string  { return "handoff/" + e.ID + ".json" }
func (e *epic) run() string      { return "run-" + e.ID }
func (e *epic) runFile() string  { return "runs/" + e.run() + ".json" }

// pushBranches does the work of all the epics in two imports and one push.
func (s *stage) pushBranches(epics []*epic) {
	s.commitOnEach(epics, "refs/heads/main", func(e *epic) testkit.Files { return testkit.Files{e.file(): "work\n"} })
	s.commitOnEach(epics, "", s.evidence)
	push := []string{"push", "-q", "origin"}
	for _, e := range epics {
		push = append(push, e.Branch)
	}
	s.Work.Run(push...)
}

func (s *stage) evidence(e *epic) testkit.Files {
	results := []protocol.Result{{ID: "check.sh", Outcome: "passed"}}
	run := world.RunFile{Epic: e.ID}
	run.Gates.Status, run.Gates.Head, run.Gates.Results = "passed", e.SHA, results
	runJSON, err := json.Marshal(run)
	testkit.Must(s.t, err)
	handoff := protocol.Handoff{
		Epic: protocol.EpicID(e.ID), Profile: "backend", Session: "s1", Branch: e.Branch, Status: "ready", Runs: []string{e.run()},
		Lane: &protocol.Lane{Verdict: "passed", Seconds: 1, Head: e.SHA, Gates: results},
	}
	if e.asks {
		handoff.Discovered, handoff.Questions = []protocol.Item{{Text: e.finding()}}, []protocol.Question{{Text: e.question()}}
	}
	handoffJSON, err := json.Marshal(handoff)
	testkit.Must(s.t, err)
	return testkit.Files{e.handoff(): string(handoffJSON), e.runFile(): string(runJSON)}
}

// commitOnEach adds a commit to each epic's branch, on top of base if that is given.
func (s *stage) commitOnEach(epics []*epic, base object.ID, files func(*epic) testkit.Files) {
	var stream strings.Builder
	var branches []string
	for _, e := range epics {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter worker <worker@example.invalid> now\ndata %d\n%s\nfrom %s\n",
			e.Branch, len(e.ID), e.ID, cmp.Or(base, e.SHA))
		for path, content := range files(e) {
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
		branches = append(branches, e.Branch)
	}
	importer := s.Work.Command("fast-import", "--quiet", "--date-format=now")
	importer.Stdin = strings.NewReader(stream.String())
	if out, err := importer.CombinedOutput(); err != nil {
		s.t.Fatalf("git fast-import: %v\n%s", err, out)
	}
	for i, sha := range strings.Fields(s.Work.Run(append([]string{"rev-parse"}, branches...)...)) {
		epics[i].SHA = object.ID(sha)
	}
}
