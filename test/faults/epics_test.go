//go:build linux

package faults

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/testkit"
	"landbot/test/world"
)

// fate is what an epic changes, and so what must become of its READY.
type fate struct {
	path    string // ID stands for the epic's id
	state   life.State
	refuser checks.ID
}

var (
	lands      = fate{path: "src/ID", state: life.Landed}
	outOfScope = fate{path: "vault/ID", state: life.Refused, refuser: checks.Scope}
	breaksGate = fate{path: "src/broken", state: life.Refused, refuser: checks.Gate}
	// It waits at the fence, so its CANCEL cannot lose a fair race against its landing.
	cancelled = fate{path: "src/fenced/ID", state: life.Withdrawn}
)

type epic struct {
	world.Epic
	fate
}

func (e *epic) file() string    { return strings.ReplaceAll(e.path, "ID", e.ID) }
func (e *epic) handoff() string { return "handoff/" + e.ID + ".json" }
func (e *epic) run() string     { return "run-" + e.ID }
func (e *epic) runFile() string { return "runs/" + e.run() + ".json" }

// pushBranches does the work of all the epics in two imports and one push.
func (s *stage) pushBranches(epics []*epic) {
	s.commitOnEach(epics, "refs/heads/main", func(e *epic) testkit.Files { return testkit.Files{e.file(): "work\n"} })
	s.commitOnEach(epics, "", s.evidence)
	s.Work.Run("push", "-q", "origin", "refs/heads/claude/*")
}

func (s *stage) evidence(e *epic) testkit.Files {
	results := []protocol.Result{{ID: "check.sh", Outcome: "passed"}}
	run := world.RunFile{Epic: e.ID}
	run.Gates.Status, run.Gates.Head, run.Gates.Results = "passed", e.SHA, results
	runJSON, err := json.Marshal(run)
	testkit.Must(s.t, err)
	handoffJSON, err := json.Marshal(protocol.Handoff{
		Epic: protocol.EpicID(e.ID), Profile: "backend", Session: "s1", Branch: e.Branch, Status: "ready", Runs: []string{e.run()},
		Lane: &protocol.Lane{Verdict: "passed", Seconds: 1, Head: e.SHA, Gates: results},
	})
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
