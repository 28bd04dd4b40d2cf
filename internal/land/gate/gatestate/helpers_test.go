package gatestate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
)

// In these tests main's tree is "m", a request's key is one letter, and a tree is named by what it
// holds: "mab" is main with a and b merged. Times are in seconds.

func at(seconds int) time.Time { return time.Unix(1_000_000+int64(seconds), 0) }

var outcomes = map[string]Outcome{
	"underway": {Result: Running, Underway: true},
	"misnamed": {Result: Running, Misnamed: true},
	"running":  {Result: Running}, "green": {Result: Green}, "waived": {Result: Green}, "red": {Result: Red},
	"hung": {Result: Red, TimedOut: true}, "silent": {Result: Inconclusive}, "stalled": {Result: Inconclusive, Unstarted: true},
	"unreported": {Result: Red, Unreported: true},
}

// A proof's trees are "own", the merge; "old", the merge with main's tests; and "new", main with the merge's tests.
var (
	asksNeither = Trees{Main: "m", Base: "m", Own: "own"}
	asksOld     = Trees{Main: "m", Base: "m", Own: "own", Old: "old"}
	asksRed     = Trees{Main: "m", Base: "m", Own: "own", Red: "new"}
	asksBoth    = Trees{Main: "m", Base: "m", Own: "own", Old: "old", Red: "new"}
)

// reportOf reads "Add !Sub ~Mul #toy": a test that passed, failed and was skipped, and a group that does not build.
func reportOf(tests string) *testreport.Report {
	report := &testreport.Report{}
	for word := range strings.FieldsSeq(tests) {
		if group, broken := strings.CutPrefix(word, "#"); broken {
			report.Broken = append(report.Broken, testreport.Breakage{Group: group})
			continue
		}
		status := cmp.Or(map[byte]testreport.Status{'!': testreport.Failed, '~': testreport.Skipped}[word[0]], testreport.Passed)
		report.Tests = append(report.Tests, testreport.Test{Name: strings.TrimLeft(word, "!~"), Status: status})
	}
	slices.SortFunc(report.Tests, func(a, b testreport.Test) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

// runOf reads "tree:outcome@start=Add,!Sub", where the tests are those of reportOf. The run ends when it starts.
func runOf(text string) Run {
	text, tests, reported := strings.Cut(text, "=")
	tree, rest, _ := strings.Cut(text, ":")
	name, start, _ := strings.Cut(rest, "@")
	seconds, _ := strconv.Atoi(start)
	run := Run{
		Tree: object.ID(tree), Tested: object.ID(tree), Candidate: object.ID(text), Waived: name == "waived",
		Started: at(seconds), Ended: at(seconds), Outcome: outcomes[name],
	}
	if reported {
		run.Report, run.Reported = reportOf(strings.ReplaceAll(tests, ",", " ")), true
	}
	return run
}

func stateOf(runs string) *State {
	s := &State{}
	for text := range strings.FieldsSeq(runs) {
		s.Runs = append(s.Runs, runOf(text))
	}
	return s
}

// suspecting makes a suspect of each key, for the newest red run of its merge onto main.
func (s *State) suspecting(keys string) *State {
	for _, key := range keys {
		run, _ := s.last(object.ID("m"+string(key)), Red)
		s.Suspects = append(s.Suspects, Suspect{Key: string(key), Base: "m", Run: run})
	}
	return s
}

func (s *State) shown() string {
	var runs []string
	for _, run := range s.Runs {
		runs = append(runs, string(run.Candidate))
	}
	return strings.Join(runs, " ")
}

// chainOf merges the keys in order. A capital letter is a waived merge.
func chainOf(keys, suspects string) Chain {
	chain, tree := Chain{Tips: []Tip{{Tree: "m"}}}, "m"
	for _, letter := range keys {
		key := strings.ToLower(string(letter))
		tree += key
		chain.Tips = append(chain.Tips, Tip{Key: key, Tree: object.ID(tree), Waived: key != string(letter)})
	}
	for _, key := range suspects {
		chain.Suspects = append(chain.Suspects, Tip{Key: string(key), Tree: object.ID("m" + string(key))})
	}
	return chain
}

// told puts a decision, and who is left under suspicion, into words.
func told(d Decision, s *State) string {
	var parts []string
	say := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	for _, culprit := range d.Culprits {
		say(true, "refuse %s for %s", culprit.Key, culprit.Run.Candidate)
	}
	for _, suspect := range s.Suspects {
		say(true, "suspect %s", suspect.Key)
	}
	say(d.Land != 0, "land %d on %s", d.Land, d.Run.Candidate)
	say(d.Stuck != 0, "set %d aside for %s", d.Stuck, d.Run.Candidate)
	say(d.MainRed, "main is red by %s", d.Run.Candidate)
	say(d.Rebuild, "rebuild")
	say(d.Delayed, "wait")
	for _, tip := range d.Start {
		say(!tip.Waived, "test %s", tip.Tree)
		say(tip.Waived, "waive %s", tip.Tree)
	}
	return strings.Join(parts, ", ")
}
