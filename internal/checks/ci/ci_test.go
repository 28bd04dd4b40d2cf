package ci

import (
	"reflect"
	"testing"
)

func TestWhichReportsFitARequiredCheck(t *testing.T) {
	for name, row := range map[string]struct {
		required Required
		reported Check
		fits     bool
	}{
		"its name, from anyone":           {Required{Name: "unit"}, Check{Name: "unit", From: "bob", AppID: 7}, true},
		"its name without the event":      {Required{Name: "ci / unit"}, Check{Name: "ci / unit (push)", Job: "ci / unit"}, true},
		"its name for another event":      {Required{Name: "ci / unit (push)"}, Check{Name: "ci / unit (pull_request)", Job: "ci / unit"}, false},
		"another name":                    {Required{Name: "unit"}, Check{Name: "unit-2"}, false},
		"its producer, in any case":       {Required{Name: "unit", From: "Travis"}, Check{Name: "unit", From: "travis"}, true},
		"another producer":                {Required{Name: "unit", From: "travis"}, Check{Name: "unit", From: "bob"}, false},
		"no producer":                     {Required{Name: "unit", From: "travis"}, Check{Name: "unit"}, false},
		"an App's status, by its slug":    {Required{Name: "unit", From: "travis"}, Check{Name: "unit", From: "travis[bot]"}, true},
		"an App's run, by its login":      {Required{Name: "unit", From: "travis[bot]"}, Check{Name: "unit", From: "travis"}, true},
		"its App":                         {Required{Name: "unit", AppID: 7}, Check{Name: "unit", AppID: 7}, true},
		"another App":                     {Required{Name: "unit", AppID: 7}, Check{Name: "unit", AppID: 8}, false},
		"no App":                          {Required{Name: "unit", AppID: 7}, Check{Name: "unit"}, false},
		"a star is a letter":              {Required{Name: "ci/*"}, Check{Name: "ci/unit"}, false},
		"in a pattern it spans slashes":   {Required{Name: "ci/*", Glob: true}, Check{Name: "ci/e2e/web"}, true},
		"a name outside the pattern":      {Required{Name: "ci/*", Glob: true}, Check{Name: "lint"}, false},
		"a pattern also matches verbatim": {Required{Name: "unit [go]", Glob: true}, Check{Name: "unit [go]"}, true},
	} {
		row.reported.State = Success
		want := Missing
		if row.fits {
			want = Success
		}
		if got := Evaluate([]Required{row.required}, []Check{row.reported}); len(got) != 1 || got[0].State != want {
			t.Errorf("%s: %+v, want %s", name, got, want)
		}
	}
}

func TestEachRequiredCheckGetsItsWorstReport(t *testing.T) {
	reported := []Check{
		{Name: "twins", From: "a", State: Success, URL: "a/1"}, {Name: "twins", From: "b", State: Failure, URL: "b/1"},
		{Name: "ci/unit", State: Success}, {Name: "ci/e2e", State: Pending},
	}
	for name, row := range map[string]struct {
		required []Required
		want     []Result
	}{
		"nothing is required":             {nil, nil},
		"the worse twin counts":           {[]Required{{Name: "twins"}}, []Result{{"twins", Failure, "b/1", nil}}},
		"unless the producer is named":    {[]Required{{Name: "twins", From: "a"}}, []Result{{"twins", Success, "a/1", nil}}},
		"a pattern names its worst match": {[]Required{{Name: "ci/*", Glob: true}}, []Result{{"ci/e2e", Pending, "", nil}}},
		"one required twice shows once": {
			[]Required{{Name: "lint"}, {Name: "ci/unit"}, {Name: "lint"}},
			[]Result{{"lint", Missing, "", reported}, {"ci/unit", Success, "", nil}},
		},
	} {
		if got := Evaluate(row.required, reported); !reflect.DeepEqual(got, row.want) {
			t.Errorf("%s: %+v, want %+v", name, got, row.want)
		}
	}
}

func TestWorstStateDecidesInAnyOrder(t *testing.T) {
	ranked := []State{Failure, Pending, Missing, Errored, Skipped, Success}
	for i, worse := range ranked {
		for _, better := range ranked[i+1:] {
			for _, results := range [][]Result{{{State: worse}, {State: better}}, {{State: better}, {State: worse}}} {
				if got := Worst(results).State; got != worse {
					t.Errorf("of %+v, %s decides", results, got)
				}
			}
		}
	}
	if got := Worst(nil).State; got != Success {
		t.Errorf("no results amount to %s", got)
	}
}

func TestOnlyACheckThatExistsAndHasNotEndedIsUnderway(t *testing.T) {
	for _, state := range worstFirst {
		if got, want := state.Underway(), state == "queued" || state == "pending"; got != want {
			t.Errorf("%s: underway is %t", state, got)
		}
	}
}

func TestWhenASkippedCheckPasses(t *testing.T) {
	skipped := Check{Name: "unit", From: "ci", Suite: "1", State: Skipped}
	for name, row := range map[string]struct {
		skippable bool
		beside    Check
		want      State
	}{
		"the config asks for it":               {false, Check{Name: "lint", From: "ci", Suite: "1", State: Success}, Skipped},
		"the forge's rules ask for it":         {true, Check{Name: "lint", From: "ci", Suite: "1", State: Success}, Success},
		"its suite holds a failure":            {true, Check{Name: "build", Suite: "1", State: Failure}, Skipped},
		"its suite holds a cancelled job":      {true, Check{Name: "build", Suite: "1", State: Errored}, Skipped},
		"its suite holds a job that timed out": {true, Check{Name: "build", Suite: "1", State: TimedOut}, Skipped},
		"another suite holds a failure":        {true, Check{Name: "build", Suite: "2", State: Failure}, Success},
		"it passed for another event":          {false, Check{Name: "unit", From: "ci", Suite: "2", State: Success}, Success},
		"it failed for another event":          {false, Check{Name: "unit", From: "ci", Suite: "2", State: Failure}, Failure},
		"it was skipped for both":              {false, Check{Name: "unit", From: "ci", Suite: "2", State: Skipped}, Skipped},
		"somebody else says that it passed":    {false, Check{Name: "unit", From: "bob", State: Success}, Skipped},
	} {
		if got := Evaluate([]Required{{Name: "unit", Skippable: row.skippable}}, []Check{skipped, row.beside})[0].State; got != row.want {
			t.Errorf("%s: %s, want %s", name, got, row.want)
		}
	}
	suiteless := []Check{{Name: "unit", State: Skipped}, {Name: "lint", State: Failure}}
	if got := Evaluate([]Required{{Name: "unit", Skippable: true}}, suiteless)[0].State; got != Success {
		t.Errorf("beside a failure, and in no suite: %s", got)
	}
}
