package testreport

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var (
	errDeep     = fmt.Errorf("nests elements over the limit of %d deep", MaxNesting)
	errEncoding = errors.New("declares an encoding other than UTF-8")
)

// junitStream reads one file of JUnit XML. Totals in it are ignored: only test cases count.
type junitStream struct {
	tally   *tally
	source  *tokenSource
	decoder *xml.Decoder
	depth   int
}

// tokenSource stops the decoder, which holds a whole token in memory, when one grows too long.
type tokenSource struct {
	*bufio.Reader
	taken int // since the last token
}

func (s *tokenSource) ReadByte() (byte, error) {
	s.taken++
	if s.taken > MaxLineBytes {
		return 0, errLongLine
	}
	return s.Reader.ReadByte()
}

func readJUnit(file *bufio.Reader, into *tally) error {
	s := junitStream{tally: into, source: &tokenSource{Reader: file}}
	s.decoder = xml.NewDecoder(s.source)
	s.decoder.CharsetReader = func(string, io.Reader) (io.Reader, error) { return nil, errEncoding }
	known := false
	err := s.children(nil, func(root xml.StartElement) error {
		if root.Name.Local != "testsuites" && root.Name.Local != "testsuite" {
			return errUnknown
		}
		known = true
		return s.suite(root)
	})
	if err == nil && !known {
		return errUnknown
	}
	return err
}

// children reads to the end of the current element, or of the file. It adds the element's own text
// to text, unless that is nil, and hands each child to visit, which must read all of it.
func (s *junitStream) children(text *excerpt, visit func(xml.StartElement) error) error {
	if s.depth > MaxNesting {
		return errDeep
	}
	s.depth++
	defer func() { s.depth-- }()
	for {
		s.source.taken = 0
		token, err := s.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil // within an element, the decoder gives a syntax error instead
		}
		if err != nil {
			return explain(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := visit(token); err != nil {
				return err
			}
		case xml.CharData:
			if text != nil {
				text.add(string(token))
			}
		case xml.EndElement:
			return nil
		}
	}
}

func explain(err error) error {
	if syntax, broken := errors.AsType[*xml.SyntaxError](err); broken {
		return fmt.Errorf("is broken or cut short (line %d of its XML: %.100q)", syntax.Line, syntax.Msg)
	}
	for _, ours := range []error{errLongLine, errEncoding} {
		if errors.Is(err, ours) {
			return ours
		}
	}
	return fmt.Errorf("could not be read (%.100q)", err.Error())
}

func (s *junitStream) skip(xml.StartElement) error { return s.children(nil, s.skip) }

func (s *junitStream) suite(start xml.StartElement) error {
	suite := junitSuite{name: cleanName(attribute(start, "name")), tally: s.tally}
	err := s.children(nil, func(child xml.StartElement) error {
		switch child.Name.Local {
		case "testsuites", "testsuite":
			return s.suite(child)
		case "testcase":
			test, err := s.testCase(child)
			if err != nil {
				return err
			}
			return suite.add(test)
		case "error", "failure":
			output, err := s.problem(child)
			if err != nil {
				return err
			}
			return s.tally.addBreakage(suite.name, output)
		}
		return s.skip(child)
	})
	if err != nil {
		return err
	}
	return suite.end()
}

func (s *junitStream) testCase(start xml.StartElement) (junitCase, error) {
	test := junitCase{class: attribute(start, "classname"), name: attribute(start, "name"), status: Passed}
	if slices.Contains([]string{"notrun", "disabled", "skipped"}, attribute(start, "status")) {
		test.status = Skipped
	}
	var problems, printed excerpt
	err := s.children(nil, func(child xml.StartElement) error {
		switch child.Name.Local {
		case "failure", "error":
			test.status, test.message = Failed, attribute(child, "message")
			problem, err := s.problem(child)
			problems.addLines(problem)
			return err
		case "skipped":
			if test.status != Failed {
				test.status, test.message = Skipped, attribute(child, "message")
			}
		case "system-out", "system-err":
			var text excerpt
			err := s.children(&text, s.skip)
			printed.addLines(text.String())
			return err
		}
		return s.skip(child)
	})
	if test.status == Failed {
		test.output = problems.String() + printed.String()
	}
	return test, err
}

// problem reads a failure or an error. Its text repeats its message, where it has any.
func (s *junitStream) problem(start xml.StartElement) (string, error) {
	var text excerpt
	err := s.children(&text, s.skip)
	if strings.TrimSpace(text.String()) == "" {
		return attribute(start, "message"), err
	}
	return text.String(), err
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
