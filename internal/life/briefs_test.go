package life_test

import (
	"testing"
	"time"

	. "landbot/internal/life"
)

func TestABriefLapsesWithTheLandingThatUsedIt(t *testing.T) {
	hour := func(n int) time.Time { return noon.Add(time.Duration(n) * time.Hour) }
	briefs := []Line{
		{Line: parse(brief), Key: "first", Said: Moment{At: hour(0)}},
		{Line: parse(grant), Key: "grant", Said: Moment{At: hour(2)}},
		{Line: parse(brief), Key: "second", Said: Moment{At: hour(4)}},
	}
	gone := Revert{Commit: revert}
	for rule, row := range map[string]struct {
		landings []Landing
		lapsed   int
	}{
		"none before a landing":                       {nil, 0},
		"the one that the record names":               {[]Landing{{Brief: "first", Time: hour(9)}}, 1},
		"and all before it, whatever the clocks say":  {[]Landing{{Brief: "second", Time: hour(-1)}}, 3},
		"those from before a landing that names none": {[]Landing{{Time: hour(3)}}, 2},
		"or that names one which is gone":             {[]Landing{{Brief: "deleted", Time: hour(1)}}, 1},
		"each landing uses its own":                   {[]Landing{{Brief: "first"}, {Brief: "grant"}}, 2},
		"none after a revert":                         {[]Landing{{Brief: "first", Revert: gone}}, 0},
		"a landing after a revert uses it again":      {[]Landing{{Brief: "first", Revert: gone}, {Brief: "first"}}, 1},
		"restored work falls with its fix":            {[]Landing{{Brief: "first"}, {Brief: "first", Revert: gone}}, 0},
		"other work does not":                         {[]Landing{{Brief: "first"}, {Brief: "second", Revert: gone}}, 1},
		"nor does work without a brief":               {[]Landing{{Time: hour(1)}, {Time: hour(5), Revert: gone}}, 1},
	} {
		assigned := Assign(briefs, row.landings)
		equal(t, rule, assigned.InForce, briefs[row.lapsed:])
		equal(t, rule+": briefed", assigned.Briefed, row.lapsed < len(briefs))
	}
	given := []Line{{Line: parse(brief)}}
	equal(t, "a brief from the command line never lapses", Assign(given, []Landing{{Time: noon}}).Branch, "words")
}
