package protocol

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

const (
	goodHandoff = `{"epic": "WC-3", "profile": "backend", "session": "s", "branch": "b", "status": "ready", "extra": 1,
"children": [{"id": "wc-3.1", "outcome": "done"}], "questions": [{"text": "q", "blocking": false}], "runs": ["run-1"],
"lane": {"verdict": "passed", "seconds": 1.5, "head": "` + sha + `", "gates": []}}`
	goodRun = `{"id": "run-1", "gates": {"status": "passed", "head": "` + sha + `", "results": [
{"id": "a", "outcome": "passed", "severity": null}, {"id": "b", "outcome": "failed", "severity": "Blocking"}]}}`
)

func TestHandoffAsWindowsSavesIt(t *testing.T) {
	want, problems := ParseHandoff([]byte(goodHandoff))
	got, _ := ParseHandoff([]byte("\ufeff" + strings.NewReplacer("\n", "\r\n", sha, strings.ToUpper(sha)).Replace(goodHandoff)))
	if problems != nil || want.Lane.Head != sha || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s; %v", asJSON(got), asJSON(want), problems)
	}
}

func TestHandoffProblemsComeAllAtOnce(t *testing.T) {
	_, problems := ParseHandoff([]byte(strings.NewReplacer(
		`"session": "s"`, `"session": 7`, `"done"`, `"open"`, `false`, `true`, `run-1`, `run-../../x`, `1.5`, `-1`,
		`"extra": 1`, `"branch": "c", "Status": "working", "shared_change_requests": [{"text": "t", "paths": []}], "base": null`,
	).Replace(goodHandoff)))
	var places []string
	for _, problem := range problems {
		places = append(places, strings.Fields(problem)[0])
	}
	want := "session branch status base children[0] questions[0] shared_change_requests[0].paths runs[0] lane.seconds"
	if strings.Join(places, " ") != want {
		t.Errorf("got %q", problems)
	}
}

func TestUnreadableHandoff(t *testing.T) {
	for data, want := range map[string]string{
		"{\n \"a\": 1,\n}": "line 3, column 1", "": "line 1", "[]": "object", "{} {}": "column 4",
		strings.Repeat("[", 20000): "depth", strings.Repeat(" ", MaxHandoffBytes+1): "1 MiB",
	} {
		if handoff, problems := ParseHandoff([]byte(data)); handoff != nil || !strings.Contains(problems[0], want) {
			t.Errorf("%.20q gave %q, want %q", data, problems, want)
		}
	}
}

func TestRealHandoffs(t *testing.T) {
	valid := []string{"working-open-child", "other-prefix", "misnamed", "ready-failed-lane", "uppercase-lane-head", "handoff"}
	root := testkit.OutsideData(t, "control-room")
	cases, _ := filepath.Glob(root + "/handoffs/*/*.json")
	examples, _ := filepath.Glob(root + "/example/*/handoff/*.json")
	if len(cases) == 0 || len(examples) == 0 {
		t.Fatal("no handoffs under", root)
	}
	for _, file := range append(cases, examples...) {
		data, err := os.ReadFile(file)
		testkit.Must(t, err)
		if _, problems := ParseHandoff(data); (problems == nil) != slices.Contains(valid, filepath.Base(filepath.Dir(file))) {
			t.Errorf("%s: %q", file, problems)
		}
	}
}

func TestRun(t *testing.T) {
	run, err := ParseRun([]byte(goodRun))
	testkit.Must(t, err)
	if run.Head != sha || run.Status != "passed" || run.Results[0].Severity != nil || *run.Results[1].Severity != "blocking" {
		t.Errorf("got %s", asJSON(run))
	}
	for old, replacement := range map[string]string{
		`"status": "passed"`: `"status": "failed", "status": "passed"`, `"failed"`: `"error"`, sha: "bc20c17", `"Blocking"`: `false`, `"results"`: `"Results"`,
	} {
		if _, err := ParseRun([]byte(strings.Replace(goodRun, old, replacement, 1))); err == nil {
			t.Errorf("a run with %s was accepted", replacement)
		}
	}
}

func TestOnlyAFinishedRunNeedsItsGates(t *testing.T) {
	for _, data := range []string{`{}`, `{"gates": null}`, `{"gates": {"head": null}}`} {
		_, problems := ParseFinishedRun([]byte(data))
		if _, err := ParseRun([]byte(data)); err != nil || !slices.Equal(problems, []string{"gates.status is missing", "gates.head is missing", "gates.results is missing"}) {
			t.Errorf("%s gave %v, and as a finished run %q", data, err, problems)
		}
	}
}
