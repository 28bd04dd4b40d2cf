package testreport

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The files in testdata are what the real tools wrote. testdata/regenerate writes them again.
func written(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func readAll[T string | []byte](files ...T) (*Report, error) {
	var reader Reader
	for _, file := range files {
		if err := reader.Add(bytes.NewReader([]byte(file))); err != nil {
			return nil, err
		}
	}
	return reader.Report(), nil
}

func mustRead[T string | []byte](tb testing.TB, files ...T) *Report {
	tb.Helper()
	report, err := readAll(files...)
	if err != nil {
		tb.Fatalf("the file %v", err)
	}
	return report
}

// endings gives each test's status by its ID, and "broken" for each breakage.
type endings map[string]Status

const broken Status = "broken"

func wantEndings(t *testing.T, report *Report, want endings) {
	t.Helper()
	got := endings{}
	for _, test := range report.Tests {
		got[test.ID()] = test.Status
	}
	for _, breakage := range report.Broken {
		got[breakage.Group] = broken
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func outputOf(report *Report, id string) string {
	if i := slices.IndexFunc(report.Tests, func(test Test) bool { return test.ID() == id }); i >= 0 {
		return report.Tests[i].Output
	}
	if i := slices.IndexFunc(report.Broken, func(b Breakage) bool { return b.Group == id }); i >= 0 {
		return report.Broken[i].Output
	}
	return ""
}

func goEndings(exits Status) endings {
	return endings{
		"toy.TestPasses": Passed, "toy.TestFails": Failed, "toy.TestSkips": Skipped, "toy.TestTable": Failed,
		"toy.TestEverySubtestSkips": Passed, "toy.TestSkipsAfterASubtest": Skipped, "toy.TestParallel": Passed,
		"toy.TestFlaky": Failed, "toy.Example": Passed, "toy.FuzzSeeds": Passed,
		"toy/badmain": broken, "toy/badmain.TestPasses": Passed, "toy/exits.TestExits": exits, "toy/hangs.TestHangs": Failed,
		"toy/importer": broken, "toy/nobuild": broken, "toy/vetted": broken,
		"toy/panics.TestBefore": Passed, "toy/panics.TestPanics": Failed,
	}
}

var toolEndings = map[string]endings{
	"go.json": goEndings(Failed),
	// gotestsum's XML keeps no sign that a test ended the process with status 0.
	"gotestsum.xml":        goEndings(Passed),
	"go-bench.json":        {"toy.TestPasses": Passed},
	"go-text-builds.json":  {"toy/nobuild": broken, "toy/badmain": broken, "toy/badmain.TestPasses": Passed},
	"gotestsum-rerun.xml":  {"toy.TestPasses": Passed, "toy.TestFlaky": Failed},
	"gotestsum-rerun.json": {"toy.TestPasses": Passed, "toy.TestFlaky": Failed},
	"pytest.xml": {
		"tests.test_toy.test_passes": Passed, "tests.test_toy.test_fails": Failed, "tests.test_toy.test_skips": Skipped,
		"tests.test_toy.test_xfails": Skipped, "tests.test_toy.test_parameters": Failed, "tests.test_toy.test_one_parameter_skips": Passed,
		"tests.test_toy.test_teardown_errs": Failed, "tests.test_toy.TestGroup.test_method": Passed, "tests.test_unloadable": broken,
	},
	"vitest.xml": {
		"toy.test.js.passes": Passed, "toy.test.js.fails": Failed, "toy.test.js.skips": Skipped, "toy.test.js.is to do": Skipped,
		"toy.test.js.TestLike/go": Passed, "toy.test.js.test_like[pytest]": Passed, "toy.test.js.twice": Failed,
		"toy.test.js.GET /users > reads a[0] > b": Passed, "toy.test.js.GET /users > counts to 1": Passed, "toy.test.js.GET /users > counts to 2": Passed,
		"hooks.test.js.with a database": Failed, "hooks.test.js.with a database > never runs": Skipped, "unloadable.test.js": broken,
	},
}

func TestWhatTheToolsWrite(t *testing.T) {
	for name, want := range toolEndings {
		t.Run(name, func(t *testing.T) {
			report := mustRead(t, written(t, name))
			wantEndings(t, report, want)
			wantWellFormed(t, report)
		})
	}
}

func TestAFailureKeepsItsOwnOutput(t *testing.T) {
	for _, c := range []struct{ files, id, holds, lacks string }{
		{"go.json gotestsum.xml", "toy.TestFails", "got 3, want 4", "=== RUN"},
		{"go.json gotestsum.xml", "toy.TestTable", "the bad case", "a subtest that passes"},
		{"go.json gotestsum.xml", "toy/panics.TestPanics", "panic: out of the blue", "TestBefore"},
		{"go.json gotestsum.xml", "toy/hangs.TestHangs", "panic: test timed out", "=== RUN"},
		{"go.json gotestsum.xml", "toy/badmain", "a goroutine leaked", "TestPasses"},
		{"go.json go-text-builds.json", "toy/nobuild", "undefined: missing", "leaked"},
		{"go.json", "toy/importer", "undefined: missing", "wrong type"},
		{"go.json", "toy/vetted", "wrong type", "undefined"},
		{"go.json", "toy/exits.TestExits", "never ended", "TestHangs"},
		{"pytest.xml", "tests.test_toy.test_fails", "Captured Out ---------------------------------\nsaid by a test that fails", "test that passes"},
		{"pytest.xml", "tests.test_toy.test_parameters", "text = 'a/b'", "text = '1-2'"},
		{"pytest.xml", "tests.test_unloadable", "No module named 'missing_module'", "Skipped"},
		{"vitest.xml", "toy.test.js.fails", "expected 3 to be 4", "test that passes"},
		{"vitest.xml", "unloadable.test.js", "Cannot find module", "no database"},
	} {
		for name := range strings.FieldsSeq(c.files) {
			output := outputOf(mustRead(t, written(t, name)), c.id)
			if !strings.Contains(output, c.holds) || strings.Contains(output, c.lacks) {
				t.Errorf("%s: %s should say %q and not %q:\n%s", name, c.id, c.holds, c.lacks, output)
			}
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	for name := range toolEndings {
		clean := string(written(t, name))
		want := mustRead(t, clean)
		for way, saved := range map[string]string{"a BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "a blank line": "\n" + clean} {
			if got := mustRead(t, saved); !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s: got %v, want %v", name, way, got, want)
			}
		}
	}
}

func TestNoTruncatedFileIsReadAsWhole(t *testing.T) {
	for _, name := range []string{"go-bench.json", "gotestsum-rerun.xml"} {
		whole := bytes.TrimSpace(written(t, name))
		for size := range whole {
			if report, err := readAll(whole[:size]); err == nil {
				t.Fatalf("%d bytes of %s were read as %v", size, name, report)
			}
		}
	}
}

func TestFilesOfEveryFormatFoldIntoOneReport(t *testing.T) {
	want := endings{}
	var files [][]byte
	for _, name := range []string{"vitest.xml", "go.json", "gotestsum-rerun.xml", "pytest.xml"} {
		files = append(files, written(t, name))
		maps.Copy(want, toolEndings[name])
	}
	report := mustRead(t, files...)
	wantEndings(t, report, want)
	wantWellFormed(t, report)
}
