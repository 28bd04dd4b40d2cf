package evidence

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

var run = Run{Epic: "WC-3", Head: object.ID(strings.Repeat("a", 40)), Command: "make", Results: []string{"unit", "lint"}}

func TestShownCommandHoldsNothingThatMayBeASecret(t *testing.T) {
	exists := func(path string) bool { return path == "." || path == "ci/run" }
	for command, want := range map[string]string{
		"go test -race ./...":           "go test -race ./...",
		"/usr/bin/npm run test:unit":    "npm run test:unit",
		"ci/run --token=abc --key abc":  "ci/run --token=… --key …",
		"env TOKEN=abc make":            "env … …",
		"make correcthorse":             "make …",
		"mysql -pHunter2 one two three": "mysql … … … …",
	} {
		if got := Shown(strings.Fields(command), []string{"PASSWORD=correcthorse", "MODE=test"}, exists); got != want {
			t.Errorf("%s is shown as %s", command, got)
		}
	}
}

func TestHandoffKeepsWhatTheWorkerWrote(t *testing.T) {
	old := `{"zeta": "<a>", "Status": "working", "epic": "wc-3", "session": "s1", "branch": "old", "runs": ["gone"]}`
	content, err := Handoff([]byte(old), Claim{Epic: run.Epic, Branch: "new", Runs: []string{"run-1"}, Run: run})
	handoff, problems := protocol.ParseHandoff(content)
	if err != nil || len(problems) > 0 || !strings.HasPrefix(string(content), "{\n  \"zeta\": \"<a>\",\n  \"status\": \"ready\"") {
		t.Fatalf("%v, %q in %s", err, problems, content)
	}
	if handoff.Epic != "wc-3" || handoff.Session != "s1" || handoff.Branch != "new" || handoff.Lane.Head != run.Head || !slices.Equal(handoff.Runs, []string{"run-1"}) {
		t.Errorf("got %s", content)
	}
}

func TestHandoffWithAnOpenChildIsNotMadeReady(t *testing.T) {
	_, err := Handoff([]byte(`{"children": [{"id": "wc-3.1", "outcome": "open"}]}`), Claim{Epic: run.Epic, Branch: "new", Runs: []string{"run-1"}, Run: run})
	if err == nil || !strings.Contains(err.Error(), "open") {
		t.Errorf("got %v", err)
	}
}

func TestRunIsOnlyInItsOwnFile(t *testing.T) {
	id := run.NewID(func(id string) bool { return !strings.HasSuffix(id, "-3") })
	content, err := run.File(id)
	if err != nil || id != "run-wc-3-aaaaaaaaaaaa-3" || !run.IsIn(content) {
		t.Fatalf("%v: %s", err, content)
	}
	for _, change := range []func(*Run){
		func(r *Run) { r.Command = "true" }, func(r *Run) { r.Folder = "src" }, func(r *Run) { r.Epic = "wc-4" },
		func(r *Run) { r.Head = object.ID(strings.Repeat("b", 40)) }, func(r *Run) { r.Results = r.Results[:1] },
	} {
		other := run
		change(&other)
		if other.IsIn(content) {
			t.Errorf("%+v passes for %+v", other, run)
		}
	}
}
