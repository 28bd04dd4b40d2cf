package life_test

import (
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
	"landbot/internal/protocol"
)

const (
	afterOne  = "EPIC wc-3 AFTER wc-1"
	afterTwo  = "EPIC wc-3 AFTER wc-2"
	afterNone = "EPIC wc-3 AFTER none"
	garbled   = "EPIC wc-3 AFTER #1"
)

func TestWhatAnEpicComesAfter(t *testing.T) {
	landedNow := func(s *scene, undone object.ID) {
		s.landings = append(s.landings, Landing{Time: s.now.Add(time.Second), Revert: Revert{Commit: undone}})
	}
	for rule, row := range map[string]struct {
		play func(*scene)
		want string
	}{
		"the newest line counts":              {func(s *scene) { s.say(author, afterOne); s.say(author, afterTwo) }, "wc-2"},
		"none lifts it":                       {func(s *scene) { s.say(author, afterOne); s.say(author, afterNone) }, ""},
		"a READY beside it changes nothing":   {func(s *scene) { s.say(author, afterOne+"\n"+readyA) }, "wc-1"},
		"deleting it does not":                {func(s *scene) { s.edit(author, s.say(author, afterOne), "") }, "wc-1"},
		"a worker adds to a coordinator's":    {func(s *scene) { s.say(coordinator, afterOne); s.say(author, afterTwo+", WC-1") }, "wc-1, wc-2"},
		"and cannot lift it":                  {func(s *scene) { s.say(coordinator, afterOne, onIssue); s.say(author, afterNone) }, "wc-1"},
		"a coordinator lifts a worker's":      {func(s *scene) { s.say(author, afterOne); s.say(coordinator, afterNone) }, ""},
		"another worker's is not heard":       {func(s *scene) { s.say(colleague, afterOne) }, ""},
		"nor does it count from elsewhere":    {func(s *scene) { s.say(colleague, afterOne, onIssue) }, ""},
		"an unknown editor lifts nothing":     {func(s *scene) { s.say(author, afterOne); s.say(author, afterNone, unknownEditor) }, "wc-1"},
		"an unreadable line is not forgotten": {func(s *scene) { s.say(author, afterOne); s.say(author, garbled+"\n"+readyA) }, "wc-1 unreadable"},
		"until a newer one":                   {func(s *scene) { s.say(author, garbled); s.say(author, afterTwo) }, "wc-2"},
		"or until it is deleted":              {func(s *scene) { s.edit(author, s.say(author, garbled), "") }, ""},
		"a landing uses it up":                {func(s *scene) { s.say(author, afterOne); landedNow(s, "") }, ""},
		"unless that is reverted":             {func(s *scene) { s.say(author, afterOne); landedNow(s, revert) }, "wc-1"},
		"a line after a landing counts":       {func(s *scene) { landedNow(s, ""); s.say(author, afterOne) }, "wc-1"},
	} {
		s := newScene()
		row.play(s)
		precedents := After(s.LinesOf(epicID), author.Account, s.landings)
		got := protocol.JoinIDs(precedents.Epics)
		if precedents.Fault != nil {
			got += " unreadable"
		}
		equal(t, rule, strings.TrimSpace(got), row.want)
	}
	given := After([]Line{{Line: parse(afterOne)}}, author.Account, []Landing{{Time: noon}})
	equal(t, "a line from the command line has neither writer nor date", given.Epics, []protocol.EpicID{"wc-1"})
}

func TestEachAfterLineGetsOneAnswer(t *testing.T) {
	s := newScene()
	s.say(coordinator, "EPIC wc-1: branch one, scope src/, grants none", onIssue)
	s.say(author, afterOne+", wc-9")
	equal(t, "unheard", s.Responses[1].Unheard, []protocol.EpicID{"wc-9"})
	equal(t, "understood", s.Responses[1].Precedents.Epics, []protocol.EpicID{"wc-1", "wc-9"})
	s.say(author, garbled)
	s.say(colleague, afterOne)
	s.say(author, "EPIC wc3 AFTER wc-1")
	equal(t, "objections", checks.Deciding(s.objections()), []checks.ID{checks.Line, checks.Author})
	equal(t, "answers and lines", []int{len(s.Responses), len(s.Lines)}, []int{5, 3})
}

func TestAStackRestsOnItsRoot(t *testing.T) {
	stacks := NewStacks([]Pull{
		{Branch: "b", Base: "a"}, {Branch: "b", Base: "other"}, {Branch: "a", Base: "main"}, {Branch: "main", Base: "stable"},
		{Branch: "fork", Base: "main", Fork: true}, {Branch: "x", Base: "y"}, {Branch: "y", Base: "x"},
	})
	root := func(branch string) string {
		return stacks.Root(branch, func(name string) bool { return name == "main" })
	}
	equal(t, "roots", []string{root("b"), root("main"), root("fork")}, []string{"main", "main", "fork"})
	equal(t, "a ring rests on nothing", root("x") == "main", false)
}
