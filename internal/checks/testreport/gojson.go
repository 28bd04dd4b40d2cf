package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// event is one line of go test -json; see go doc test2json.
type event struct {
	Action, Package, Test, Output string
	ImportPath                    string // of the build that a build-output event is about
	FailedBuild                   string // the ImportPath of the build that failed this package
}

var (
	goStatuses = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}
	// Before 1.24, Go said this outside the JSON.
	plainFailure = regexp.MustCompile(`^FAIL\s+(\S+) \[(build|setup) failed\]`)
)

// goPackage is a package whose tests are under way.
type goPackage struct {
	running    map[string]*excerpt // by the full name of a test or subtest
	output     excerpt             // what belongs to no test
	testFailed bool
	summedUp   bool // its last output was the "ok" line that go writes when the process has ended
}

// goStream reads the events of packages that run side by side.
type goStream struct {
	tally    *tally
	known    bool // something in it came from go test
	packages map[string]*goPackage
	builds   map[string]*excerpt // the compiler's words, by import path
	building *excerpt            // the one that plain lines go to
	open     int                 // packages, builds and tests that are held in memory
}

func readGo(file io.Reader, into *tally) error {
	s := goStream{tally: into, packages: map[string]*goPackage{}, builds: map[string]*excerpt{}}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, MaxLineBytes)
	for number := 1; lines.Scan(); number++ {
		if err := s.line(number, lines.Bytes()); err != nil {
			return err
		}
		if s.open > MaxTests {
			return errManyTests
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errLongLine
	case err != nil:
		return unreadable(err)
	case !s.known:
		return errUnknown
	case len(s.packages) > 0:
		return cutShort(slices.Min(slices.Collect(maps.Keys(s.packages))))
	}
	return nil
}

func cutShort(name string) error {
	return fmt.Errorf("is cut short (package %.200q never ends)", name)
}

func (s *goStream) line(number int, line []byte) error {
	if !bytes.HasPrefix(line, []byte(`{"`)) && string(line) != "{" {
		return s.plain(string(line))
	}
	var e event
	if err := json.Unmarshal(line, &e); err != nil {
		return fmt.Errorf("is broken or cut short (line %d is no event of go test -json)", number)
	}
	switch e.Action {
	case "build-output":
		s.known = true
		s.build(e.ImportPath).add(e.Output)
	case "start", "run", "output", "pass", "fail", "skip":
		s.known = true
		return s.event(e)
	}
	return nil
}

// plain reads a line that is not JSON, such as go's standard error.
func (s *goStream) plain(line string) error {
	if failure := plainFailure.FindStringSubmatch(line); failure != nil {
		s.known = true
		return s.tally.addBreakage(failure[1], s.build(failure[1]).String()+line)
	}
	if path, heading := strings.CutPrefix(line, "# "); heading {
		path, _, _ = strings.Cut(strings.TrimPrefix(path, "["), " ")
		s.building = s.build(strings.TrimSuffix(strings.TrimSuffix(path, "]"), "_test"))
	}
	if s.building != nil {
		s.building.addLines(line)
	}
	return nil
}

func (s *goStream) build(path string) *excerpt {
	if s.builds[path] == nil {
		s.builds[path] = &excerpt{}
		s.open++
	}
	return s.builds[path]
}

func (s *goStream) event(e event) error {
	p := s.packages[e.Package]
	if p == nil {
		p = &goPackage{running: map[string]*excerpt{}}
		s.packages[e.Package] = p
		s.open++
	}
	status, ends := goStatuses[e.Action]
	switch {
	// When a test ends the process with status 0, go books the package's pass to that test.
	case ends && (e.Test == "" || p.summedUp):
		return s.endPackage(p, e)
	case ends:
		return s.endTest(p, e.Package, e.Test, status)
	case e.Action == "run" && e.Test != "" && p.running[e.Test] == nil:
		p.running[e.Test] = &excerpt{}
		s.open++
	case e.Action == "output":
		p.summedUp = strings.HasPrefix(e.Output, "ok  \t"+e.Package+"\t")
		if test := p.running[e.Test]; test != nil {
			test.add(e.Output)
		} else {
			p.output.add(e.Output)
		}
	}
	return nil
}

func (s *goStream) endTest(p *goPackage, group, fullName string, status Status) error {
	name, _, subtest := strings.Cut(fullName, "/")
	result := part{group: group, name: name, subtest: subtest, status: status}
	if output := p.running[fullName]; output != nil {
		result.output = output.String()
		delete(p.running, fullName)
		s.open--
	}
	p.testFailed = p.testFailed || status == Failed
	return s.tally.add(result)
}

func (s *goStream) endPackage(p *goPackage, e event) error {
	delete(s.packages, e.Package)
	s.open--
	for _, name := range slices.Sorted(maps.Keys(p.running)) {
		// A benchmark that passes has no event for its end.
		if strings.HasPrefix(name, "Benchmark") {
			s.open--
			continue
		}
		p.running[name].add(name + " began and never ended.\n")
		if err := s.endTest(p, e.Package, name, Failed); err != nil {
			return err
		}
	}
	if e.Action != "fail" || p.testFailed {
		return nil
	}
	output := p.output.String()
	if build := cmp.Or(s.builds[e.FailedBuild], s.builds[e.Package]); build != nil {
		output = build.String() + output
	}
	return s.tally.addBreakage(e.Package, output)
}
