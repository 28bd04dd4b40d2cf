package checks

import (
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// lacking has one landing for each path, which is also the name of its epic.
func lacking(paths ...string) Lacked {
	lacked := Lacked{Count: len(paths)}
	for _, path := range paths {
		lacked.Newest = append(lacked.Newest, LackedLanding{Landing{Epic: protocol.EpicID(path)}, []object.Change{edited(path)}})
	}
	return lacked
}

func TestFailedGateNamesTheNearestLandings(t *testing.T) {
	for name, row := range map[string]struct {
		lacked       Lacked
		output, want string
	}{
		"none is lacked":                     {lacking(), "", ""},
		"evidence cannot clash":              {lacking("handoff/wc-1.json", "runs/run-0.json"), "", ""},
		"the only one":                       {lacking("README"), "", "README, which your branch lacks."},
		"the same kind of file":              {lacking("README", "lib/b.go"), "", "lib/b.go: of the 2 landings that your branch lacks, the nearest"},
		"the same file, then its folder":     {lacking("lib/b.go", "src/b.go", "src/a.go"), "", "src/a.go and src/b.go: of the 3"},
		"a file that the failure names":      {lacking("lib/b.go", "db/q.sql"), "at /tmp/x/db/q.sql.", "db/q.sql: of"},
		"or names without its folder":        {lacking("lib/b.go", "db/q_test.go"), "q_test.go:4: wrong", "db/q_test.go: of"},
		"a word is no file's name":           {lacking("lib/b.go", "bin/wrong"), "wrong", "lib/b.go: of"},
		"a neighbour of the file that fails": {lacking("lib/b.go", "db/q.py"), "db/test_q.py:4", "db/q.py: of"},
		"no more than five":                  {lacking("a", "b", "c", "d", "e", "f"), "", "a, b, c, d and e: of the 6"},
	} {
		f := passing()
		changes(&f, edited("src/a.go"))
		got := GateClashed(f, GateRun{Output: row.output}, row.lacked)
		_, named, _ := strings.Cut(got[0].Message, " It may clash with ")
		if len(got) != 1 || got[0].Check != Gate || !strings.HasPrefix(named, row.want) || row.want == "" && named != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRecordedRunSaysWhatWasLacked(t *testing.T) {
	findings{refuses(Gate, "", "src/b, which your recorded check ran without.")}.match(t, GateClashed(passingWithEvidence(), GateRun{}, lacking("src/b")))
}

func TestFailedResolutionIsReturnedAsItsConflicts(t *testing.T) {
	f := passing()
	f.Merge.Resolved = []string{"src/a", "src/b"}
	f.Merge.Clashes = map[string]Clash{"src/a": {With: []Landing{{Epic: "src/a"}}, Lines: []Lines{{2, 3}}}}
	run := GateRun{URL: "https://ci.example/1", Output: "redeclared"}

	got := GateClashed(f, run, lacking("src/a"))
	findings{refuses(Merge, "src/a", "lines 2-3", "from src/a", "kept the lines of both sides", "git merge origin/main"), refuses(Merge, "src/b")}.match(t, got)
	if got[0].URL != run.URL || got[0].Output != run.Output || strings.Contains(got[0].Message, "may clash") {
		t.Errorf("got %+v", got[0])
	}
	findings{refuses(Merge, "src/a", "It may clash with src/c"), refuses(Merge, "src/b")}.match(t, GateClashed(f, run, lacking("src/c")))
}
