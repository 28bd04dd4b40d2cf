package life_test

import (
	"fmt"
	"testing"

	. "landbot/internal/life"
)

func TestWhatALandingRestsOn(t *testing.T) {
	s := newScene()
	used, _ := s.say(owner, grant), s.say(owner, brief)
	granted, approved, ready := s.say(owner, grant, onIssue), s.say(owner, approveA), s.say(author, readyA)
	consent := func(text Text, number int) Consent {
		return Consent{Key: LineKey(text, parse(text.Body)), Number: number, Said: text.Moment(0), Pull: 4}
	}
	admission, landings := Admit(s.snapshot(), Policy{}, s.now), []Landing{{Brief: consent(used, 4).Key}}
	want := []Consent{consent(ready, 4), consent(granted, 2), consent(approved, 4)}
	equal(t, "the READY, the grants in force and the approval", admission.Consents(s.last(), landings), want)
	s.imply(Cause{})
	equal(t, "an implied READY has no text", admission.Consents(s.last(), landings), want[1:])
}

func TestWhatHappensDuringAPassStopsItsPush(t *testing.T) {
	type texts struct{ ready, grant, approval Text }
	for rule, row := range map[string]struct {
		meanwhile func(*scene, texts)
		stands    bool
	}{
		"nothing":                {func(*scene, texts) {}, true},
		"a stranger's CANCEL":    {func(s *scene, _ texts) { s.say(stranger, cancel) }, true},
		"an edit around a line":  {func(s *scene, on texts) { s.edit(owner, on.approval, "Fine.\n\n"+approveA) }, true},
		"a CANCEL":               {func(s *scene, _ texts) { s.say(author, cancel) }, false},
		"an admin's cancel":      {func(s *scene, _ texts) { s.adminCancels() }, false},
		"a newer READY":          {func(s *scene, _ texts) { s.say(author, readyB) }, false},
		"a new brief":            {func(s *scene, _ texts) { s.say(owner, brief) }, false},
		"a deleted READY":        {func(s *scene, on texts) { s.edit(author, on.ready, "") }, false},
		"a deleted APPROVE":      {func(s *scene, on texts) { s.edit(owner, on.approval, "") }, false},
		"a deleted GRANT":        {func(s *scene, on texts) { s.edit(owner, on.grant, "") }, false},
		"a GRANT that is traded": {func(s *scene, on texts) { s.edit(owner, on.grant, "EPIC wc-3 GRANT ci/") }, false},
	} {
		s := newScene()
		said := texts{s.say(author, readyA), s.say(owner, grant), s.say(owner, approveA)}
		admission := Admit(s.snapshot(), Policy{}, s.now)
		row.meanwhile(s, said)
		equal(t, rule, admission.Stands(s.snapshot(), Policy{}, s.now), row.stands)
	}
}

func TestNothingStandsOnAFactThatIsUnknownOrHasChanged(t *testing.T) {
	for rule, change := range map[string]func(*Snapshot){
		"an unheard text":      func(s *Snapshot) { s.Unheard = noon },
		"a forge's error":      func(s *Snapshot) { s.Pull.Unknown = errForge },
		"a role that was lost": func(s *Snapshot) { demote(s, author) },
	} {
		s := newScene()
		s.say(author, readyA)
		again := s.snapshot()
		change(&again)
		equal(t, rule, Admit(s.snapshot(), Policy{}, s.now).Stands(again, Policy{}, s.now), false)
	}
}

func TestALineIsHeldOnlyByItsOwnText(t *testing.T) {
	for _, line := range []string{readyA, approveA, grant} {
		for rule, row := range map[string]struct {
			change func(*Text)
			held   bool
		}{
			"untouched":            {func(*Text) {}, true},
			"with words around it": {func(text *Text) { text.Body, text.Updated = "So.\n\n"+text.Body, noon.Add(Lag*9) }, true},
			"edited away":          {func(text *Text) { text.Body = "No." }, false},
			"quoted":               {func(text *Text) { text.Body = "> " + text.Body }, false},
			"in another comment":   {func(text *Text) { text.ID++ }, false},
			"by a deleted account": {func(text *Text) { text.AuthorID = Ghost }, false},
		} {
			text := newScene().write(owner, line)
			consent := Consent{Key: LineKey(text, parse(line)), Said: text.Moment(0)}
			row.change(&text)
			equal(t, line+", "+rule, consent.HeldBy([]Text{{}, text}), row.held)
		}
	}
}

func TestAConsentNamesTheTextsThatItMayStandIn(t *testing.T) {
	equal(t, "in a body", fmt.Sprint(Consent{Number: 4}.Sources()), "[body/4]")
	equal(t, "elsewhere", fmt.Sprint(Consent{Number: 4, Said: Moment{Text: 7}}.Sources()), "[comment/7 review/7]")
}
