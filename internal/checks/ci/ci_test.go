package ci

import (
	"slices"
	"testing"
)

func TestWhichReportsFitARequiredCheck(t *testing.T) {
	for name, row := range map[string]struct {
		required Required
		reported Check
		fits     bool
	}{
		"its name, from anyone":           {Required{Name: "unit"}, Check{Name: "unit", From: "bob", AppID: 7}, true},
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
		"the worse twin counts":           {[]Required{{Name: "twins"}}, []Result{{"twins", Failure, "b/1"}}},
		"unless the producer is named":    {[]Required{{Name: "twins", From: "a"}}, []Result{{"twins", Success, "a/1"}}},
		"a pattern names its worst match": {[]Required{{Name: "ci/*", Glob: true}}, []Result{{"ci/e2e", Pending, ""}}},
		"one required twice shows once": {
			[]Required{{Name: "lint"}, {Name: "ci/unit"}, {Name: "lint"}},
			[]Result{{"lint", Missing, ""}, {"ci/unit", Success, ""}},
		},
	} {
		if got := Evaluate(row.required, reported); !slices.Equal(got, row.want) {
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
