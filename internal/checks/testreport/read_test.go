package testreport

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// events writes go test -json for the package p from lines such as "run TestA" or "fail".
func events(lines ...string) string {
	var file strings.Builder
	for _, line := range lines {
		action, test, _ := strings.Cut(line, " ")
		fmt.Fprintf(&file, `{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	return file.String()
}

func suite(cases string) string { return `<testsuite name="s">` + cases + `</testsuite>` }

func TestHowResultsFold(t *testing.T) {
	for name, c := range map[string]struct {
		files []string
		want  endings
	}{
		"a pass outweighs a skip in another file": {
			[]string{events("skip TestA", "pass"), events("pass TestA", "pass")}, endings{"p.TestA": Passed}},
		"a failure outweighs a pass in another file": {
			[]string{events("fail TestA", "fail"), events("pass TestA", "pass")}, endings{"p.TestA": Failed}},
		"a subtest that never ends fails its parent": {
			[]string{events("run TestA", "run TestA/x", "pass TestA", "fail")}, endings{"p.TestA": Failed}},
		"a benchmark that fails is a test": {
			[]string{events("run BenchmarkA", "fail BenchmarkA", "fail")}, endings{"p.BenchmarkA": Failed}},
		"other lines and actions are passed over": {
			[]string{"go: downloading x\n{ a shell; }\n" + `{"level":"info"}` + "\n" + events("pass TestA", "pass", "attr TestA") + "make: done"},
			endings{"p.TestA": Passed}},
		"older Go fails a build outside the JSON": {
			[]string{"FAIL\tq [build failed]\nFAIL\tr [setup failed]\n"}, endings{"q": broken, "r": broken}},
		"subtests speak for a parent that is not listed": {
			[]string{suite(`<testcase name="TestA/x"/><testcase name="TestA/y"><skipped/></testcase>`)}, endings{"s.TestA": Passed}},
		"a name that is prose is left whole": {
			[]string{suite(`<testcase name="reads a[0]"/><testcase name="GET /a"/><testcase name="a[0] is first"/>`)},
			endings{"s.reads a[0]": Passed, "s.GET /a": Passed, "s.a[0] is first": Passed}},
		"a name is one trimmed line": {
			[]string{suite(`<testcase name=" a&#xA;b "/>`)}, endings{"s.a b": Passed}},
		"suites nest": {
			[]string{`<testsuites>` + suite(`<testsuite name="t"><testcase name="a"/></testsuite><testcase name="b"/>`) + `</testsuites>`},
			endings{"t.a": Passed, "s.b": Passed}},
		"a case that did not run is skipped": {
			[]string{suite(`<testcase name="a" status="notrun"/><testcase name="b" status="run"/>`)}, endings{"s.a": Skipped, "s.b": Passed}},
		"a skip does not hide a failure": {
			[]string{suite(`<testcase name="a"><error/><skipped/></testcase>`)}, endings{"s.a": Failed}},
		"a suite's own error is a breakage": {[]string{suite(`<error>no database</error>`)}, endings{"s": broken}},
		"pytest's internal error is a breakage": {
			[]string{suite(`<testcase classname="pytest" name="internal"><error message="internal error"/></testcase>`)},
			endings{"pytest.internal": broken}},
		"a test may fail with those words, or in that class": {
			[]string{suite(`<testcase name="a"><error message="internal error"/></testcase><testcase classname="pytest" name="b"><error/></testcase>`)},
			endings{"s.a": Failed, "pytest.b": Failed}},
		"a benchmark that passes hides no unfinished test": {
			[]string{events("run BenchmarkA", "run TestA", "fail")}, endings{"p.TestA": Failed}},
		"a case with no name is no test": {[]string{suite(`<testcase time="0.000"/>`)}, endings{}},
		"totals alone name no test":      {[]string{`<testsuite tests="412" failures="0"/>`}, endings{}},
	} {
		t.Run(name, func(t *testing.T) { wantEndings(t, mustRead(t, c.files...), c.want) })
	}
}

func TestAnUnreadableFileIsExplained(t *testing.T) {
	long := strings.Repeat("x", MaxLineBytes+1)
	for name, c := range map[string]struct{ file, want string }{
		"nothing":             {" \r\n", "is empty"},
		"plain go test":       {"ok  \ttoy\t0.1s\n", "is neither JUnit XML nor"},
		"other JSON":          {`{"numPassedTests":3}`, "is neither JUnit XML nor"},
		"other XML":           {`<project/>`, "is neither JUnit XML nor"},
		"a declaration alone": {`<?xml version="1.0"?>`, "is neither JUnit XML nor"},
		"half a line":         {events("start") + `{"Action":"pa`, "is broken or cut short (line 2 is"},
		"half a package":      {events("start", "pass TestA"), `is cut short (package "p" never ends)`},
		"half a suite":        {"<testsuite>\n<testcase name='a'/>", "is broken or cut short (line 2 of its XML"},
		"an entity":           {`<!DOCTYPE a [<!ENTITY b "c">]>` + suite("&b;"), "is broken or cut short"},
		"another encoding":    {`<?xml version="1.0" encoding="ISO-8859-1"?><testsuite/>`, "declares an encoding other than UTF-8"},
		"deep nesting":        {"<testsuite>" + strings.Repeat("<a>", MaxNesting), "nests elements over the limit of 64"},
		"a long line":         {long, "holds a line or text over the limit of 8 MiB"},
		"a long text":         {suite(long), "holds a line or text over the limit of 8 MiB"},
	} {
		if _, err := readAll(c.file); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAFailedReadIsNoReport(t *testing.T) {
	for _, whole := range []string{events("pass TestA", "pass"), suite(`<testcase name="a"/>`)} {
		file := io.MultiReader(strings.NewReader(whole+strings.Repeat("\n", 5000)), iotest.ErrReader(errors.New("bad disk")))
		if err := new(Reader).Add(file); err == nil || !strings.Contains(err.Error(), "bad disk") {
			t.Errorf("got %v", err)
		}
	}
}

// Each Reader starts one short of a limit, which is quicker than reading up to it.
func TestLimitsCountAllFiles(t *testing.T) {
	first, second := events("pass TestA", "pass"), events("pass TestB", "pass")
	crowd := make(map[key]*folded, MaxTests)
	for i := range MaxTests - 1 {
		crowd[key{name: fmt.Sprint(i)}] = nil
	}
	for want, reader := range map[error]*Reader{
		errTooMuch:   {bytes: MaxBytes - int64(len(first))},
		errTooMany:   {files: MaxFiles - 1},
		errManyTests: {tally: tally{entries: crowd}},
		errLongIDs:   {tally: tally{idBytes: MaxIDBytes - len("pTestA")}},
	} {
		if err := reader.Add(strings.NewReader(first)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := reader.Add(strings.NewReader(second)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	var cases strings.Builder
	for i := range MaxAllOutputBytes/MaxOutputBytes + 5 {
		fmt.Fprintf(&cases, `<testcase name="t%03d"><failure>first #x1B[31m%s last</failure></testcase>`, i, strings.Repeat("é", MaxOutputBytes/2))
	}
	report := mustRead(t, suite(cases.String()))
	wantWellFormed(t, report)
	if output := report.Tests[0].Output; !strings.HasPrefix(output, "first é") || !strings.Contains(output, gap) || !strings.HasSuffix(output, "é last") {
		t.Errorf("got %q", output)
	}
	if last := report.Tests[len(report.Tests)-1]; last.Status != Failed || last.Output != "" {
		t.Errorf("past the limit on output, got %v", last)
	}
}

func TestLongNamesStayApart(t *testing.T) {
	long := strings.Repeat("é", MaxNameBytes)
	report := mustRead(t, suite(`<testcase name="`+long+`1"/><testcase name="`+long+`2"/>`))
	wantWellFormed(t, report)
	if len(report.Tests) != 2 {
		t.Errorf("got %v", report.Tests)
	}
}

func TestInputAtALimitIsRead(t *testing.T) {
	deepest := strings.Repeat("<a>", MaxNesting-2) + strings.Repeat("</a>", MaxNesting-2)
	longest := strings.Repeat("x", MaxNameBytes)
	wantEndings(t, mustRead(t, suite(`<testcase name="`+longest+`">`+deepest+`</testcase>`)), endings{"s." + longest: Passed})
	if err := new(Reader).Fits(MaxBytes); err != nil {
		t.Errorf("a file of the largest size: %v", err)
	}
}

func TestALimitOnSizeIsNamedWithItsFigure(t *testing.T) {
	if err := new(Reader).Fits(MaxBytes + 1); err == nil || err.Error() != "is over the limit of 64 MiB" {
		t.Errorf("one file: %v", err)
	}
	if err := (&Reader{bytes: 1}).Fits(MaxBytes); err == nil || !strings.HasSuffix(err.Error(), "of 64 MiB in all") {
		t.Errorf("two files: %v", err)
	}
	crowded := Reader{tally: tally{idBytes: MaxIDBytes}}
	if err := crowded.Add(strings.NewReader(suite(`<testcase name="a"/>`))); err == nil || !strings.HasSuffix(err.Error(), "of 32 MiB in all") {
		t.Errorf("names: %v", err)
	}
}

// What has begun and not ended is held in memory, so it counts against the limit on tests.
func TestWhatHasEndedIsNoLongerHeld(t *testing.T) {
	for want, file := range []string{
		0: events("start", "run TestA", "run TestB", "run BenchmarkA", "pass TestA", "fail"),
		1: "# q\n# q\n",
		2: events("start", "run TestA", "run TestA", "run"),
	} {
		s := goStream{tally: &tally{}, packages: map[string]*goPackage{}, builds: map[string]*excerpt{}}
		for line := range strings.Lines(file) {
			if err := s.line(1, []byte(line)); err != nil {
				t.Fatal(err)
			}
		}
		if s.open != want {
			t.Errorf("%d are held, want %d, after %s", s.open, want, file)
		}
	}
}

func TestOutputIsCutOnlyPastItsLimit(t *testing.T) {
	var e excerpt
	whole := strings.Repeat("x", 2*endBytes)
	e.add(whole)
	if e.String() != whole || e.size() != len(whole) {
		t.Errorf("at the limit, %d of %d bytes are kept, and %d counted", len(e.String()), len(whole), e.size())
	}
	e.add("y")
	if want := whole[:endBytes] + gap + whole[:endBytes-1] + "y"; e.String() != want {
		t.Errorf("past it, got %q", e.String())
	}
}
