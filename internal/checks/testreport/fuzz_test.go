package testreport

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func isPlain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsAny(text, "\x00\x1b\r")
}

// wantWellFormed checks what every report promises, whatever it was read from.
func wantWellFormed(t *testing.T, report *Report) {
	t.Helper()
	for i := 1; i < len(report.Tests); i++ {
		a, b := report.Tests[i-1], report.Tests[i]
		if cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name)) >= 0 {
			t.Errorf("%q stands before %q", a.ID(), b.ID())
		}
	}
	all := slices.Clone(report.Tests)
	for _, breakage := range report.Broken {
		all = append(all, Test{Group: breakage.Group, Name: "-", Status: Failed, Output: breakage.Output})
	}
	total := 0
	for _, test := range all {
		total += len(test.Output)
		switch {
		case test.Name == "" || max(len(test.Group), len(test.Name)) > MaxNameBytes || !isPlain(test.ID()) || strings.Contains(test.ID(), "\n"):
			t.Errorf("%q is no fit name", test.ID())
		case !slices.Contains([]Status{Passed, Failed, Skipped}, test.Status):
			t.Errorf("%s has the status %q", test.ID(), test.Status)
		case len(test.Output) > MaxOutputBytes || !isPlain(test.Output) || test.Status != Failed && test.Output != "":
			t.Errorf("%s %s and has the output %q", test.ID(), test.Status, test.Output)
		}
	}
	if total > MaxAllOutputBytes {
		t.Errorf("the report holds %d bytes of output", total)
	}
}

func fuzzFrom(f *testing.F, ending string, seeds ...string) {
	for name := range toolEndings {
		if strings.HasSuffix(name, ending) {
			f.Add(written(f, name))
		}
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		report, err := readAll(file)
		if err != nil {
			if text := err.Error(); !isPlain(text) || strings.Contains(text, "\n") || len(text) > 2500 {
				t.Errorf("the error %q is not fit for a sentence", text)
			}
			return
		}
		wantWellFormed(t, report)
		twice := mustRead(t, file, file)
		if !reflect.DeepEqual(withoutOutput(twice), withoutOutput(report)) {
			t.Errorf("read once it says %v, and twice %v", report, twice)
		}
	})
}

func withoutOutput(report *Report) *Report {
	for i := range report.Tests {
		report.Tests[i].Output = ""
	}
	for i := range report.Broken {
		report.Broken[i].Output = ""
	}
	return report
}

func FuzzGoJSON(f *testing.F) {
	fuzzFrom(f, ".json", "# p\nx.go:1: no\nFAIL\tp [setup failed]\n",
		`{"Action":"run","Test":"T\u0000/a"}`+"\n"+`{"Action":"output","Test":"T\u0000/a","Output":"\u001b[1m"}`+"\n"+`{"Action":"fail"}`)
}

func FuzzJUnit(f *testing.F) {
	fuzzFrom(f, ".xml", `<testsuite name="s"><testsuite><testcase name="a[1]"><error><![CDATA[x]]></error></testcase></testsuite><error/></testsuite>`,
		`<?xml version="1.0" encoding="x"?><!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>`)
}
