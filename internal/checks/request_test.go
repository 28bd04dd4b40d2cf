package checks

import (
	"testing"

	"landbot/internal/protocol"
)

// answers maps a sentence to a finding that stands alone, and to what it must be.
type answers map[string]struct {
	got  Finding
	want wanted
}

func (all answers) match(t *testing.T) {
	t.Helper()
	for name, answer := range all {
		t.Run(name, func(t *testing.T) { findings{answer.want}.match(t, []Finding{answer.got}) })
	}
}

func TestALineMustBeWellFormedAndNameItsPullRequest(t *testing.T) {
	const here, there = "https://git.example.com/acme/toy/pulls/4", "https://git.example.com/acme/toy/pulls/5"
	nearMiss := protocol.Line{Verb: protocol.Ready, URL: there, Fault: &protocol.Fault{Cause: "Too short.", Fix: "Write it whole."}}
	for name, row := range map[string]struct {
		line protocol.Line
		on   string
		want findings
	}{
		"it names this one":           {protocol.Line{Verb: protocol.Ready, URL: here}, here, nil},
		"it names none":               {protocol.Line{Verb: protocol.Ready}, here, nil},
		"it names another":            {protocol.Line{Verb: protocol.Ready, URL: there}, here, findings{refuses(Line, "", "names "+there, "ends in "+here)}},
		"the command line takes any":  {protocol.Line{Verb: protocol.Ready, URL: there}, "", nil},
		"only a READY has to":         {protocol.Line{Verb: protocol.Blocked, URL: there}, here, nil},
		"a near miss hears its fault": {nearMiss, here, findings{refuses(Line, "", "Too short. Write it whole.")}},
	} {
		t.Run(name, func(t *testing.T) { row.want.match(t, Misspoken(row.line, row.on)) })
	}
}

func TestALineThatDoesNotCountIsToldWhyAndWhatToDo(t *testing.T) {
	approval := protocol.Line{Verb: protocol.Approve, Epic: "wc-3", SHA: readySHA}
	answers{
		"a stranger":         {NotAWorker("eve"), refuses(Author, "", "eve is not among", "under workers")},
		"another worker":     {NotTheAuthor("bob", "alice"), refuses(Author, "", "edited by bob", "Have alice,")},
		"a taken name":       {NameTaken("dave"), refuses(Author, "", "dave has passed to another account", "landbot status")},
		"an unseen edit":     {UnknownEditor(), refuses(Author, "", "may have been edited", "fresh comment")},
		"the wrong role":     {NotTheirs("bob", "an owner"), refuses(Author, "", "edited by bob", "only from an owner")},
		"one's own approval": {OwnApproval(), refuses(Author, "", "their own pull request", "another owner")},
		"one's own brief":    {OwnBrief(), refuses(Author, "", "own author", "another account")},
		"no signature":       {Unsigned("acme/toy", approval), refuses(Author, "", "--repo acme/toy wc-3 "+string(readySHA))},
		"on an issue":        {NotOnPull(), refuses(Line, "", "only on a pull request")},
		"no READY":           {NotReady(), refuses(Line, "", "not a READY line", "one quoted argument")},
	}.match(t)
}

func TestAnApprovalClearsOnlySecretsAndTheGuards(t *testing.T) {
	leak, fenced := Finding{Check: Secrets}, Finding{Check: Fence, Waiting: true}
	for name, row := range map[string]struct {
		found []Finding
		want  bool
	}{
		"all three":              {[]Finding{leak, leak, {Check: Undo}, {Check: Files}}, true},
		"beside one that waits":  {[]Finding{fenced, {Check: Undo}}, true},
		"beside another refusal": {[]Finding{leak, {Check: Scope}}, false},
		"another check":          {[]Finding{{Check: Merge}}, false},
		"a guard that waits":     {[]Finding{{Check: Undo, Waiting: true}}, false},
		"nothing":                {nil, false},
	} {
		if Clearable(row.found) != row.want {
			t.Errorf("%s: want %t", name, row.want)
		}
	}
}
