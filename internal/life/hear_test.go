package life_test

import (
	"testing"

	"landbot/internal/checks"
	. "landbot/internal/life"
)

func TestNothingLandsOnWordsThatAreGone(t *testing.T) {
	stories{
		"a deleted READY is withdrawn": {
			func(s *scene) { s.edit(author, s.judged(passes), "") }, "withdrawn | working | ready queued withdrawn",
		},
		"whoever took it out": {
			func(s *scene) { s.edit(stranger, s.say(author, readyA), "", unheeded, unknownEditor) }, "withdrawn | working | ready withdrawn",
		},
		"words around it may change": {
			func(s *scene) { s.edit(stranger, s.judged(passes), "Done.\n\n"+readyA) }, "queued | queued | ready queued",
		},
		"another sha in its place is a new request": {
			func(s *scene) { s.edit(author, s.say(author, readyA), readyB) }, "withdrawn new | queued | ready withdrawn ready",
		},
		"a refusal stays": {func(s *scene) { s.edit(author, s.judged(refusal), "") }, "refused | returned | ready refused"},
		"a landing stays, and is not asked for again": {
			func(s *scene) { text := s.judged(lands); s.edit(author, text, ""); s.edit(author, text, readyA) }, "landed | landed | ready landed",
		},
		"an open request is not begun again when its text was forgotten": {
			func(s *scene) { text := s.judged(passes); clear(s.heard); s.hear(author, text) }, "queued | queued | ready queued",
		},
		"deleting a CANCEL revives nothing": {
			func(s *scene) {
				late := s.write(author, readyA)
				s.edit(author, s.say(author, cancel), "")
				s.hear(author, late)
			},
			"withdrawn | cancelled | cancelled withdrawn",
		},
	}.run(t)
}

func TestOnlyGrantsAndApprovalsEndWithTheirText(t *testing.T) {
	for line, left := range map[string]int{grant: 2, approveA: 2, brief: 3, cancel: 3} {
		s := newScene()
		s.say(owner, grant)
		s.say(owner, approveA)
		s.edit(owner, s.say(owner, line), "")
		equal(t, "lines left after deleting "+line, len(s.Lines), left)
	}
}

func TestHowManyAnswersATextGets(t *testing.T) {
	const two = grant + "\n\nEPIC wc-9 GRANT ci/"
	for rule, row := range map[string]struct {
		by     Speaker
		body   string
		twists []twist
		want   []string
	}{
		"one for each line of someone with a role": {author, two, nil, []string{"wc-3", "wc-9"}},
		"one for a stranger's last line":           {stranger, two, nil, []string{"wc-9"}},
		"none once a stranger has had theirs":      {stranger, two, []twist{unheeded}, nil},
		"none for a stranger's prose":              {stranger, "Nice.", nil, nil},
		"none for an old text":                     {author, two, []twist{old}, nil},
		"none for a withdrawal that counts":        {author, cancel, nil, nil},
	} {
		s := newScene()
		s.say(row.by, row.body, row.twists...)
		var got []string
		for _, response := range s.Responses {
			got = append(got, string(response.Line.Epic))
		}
		equal(t, rule, got, row.want)
	}
}

func TestAMalformedApprovalIsAnsweredAndNotKept(t *testing.T) {
	s := newScene()
	s.say(owner, "EPIC wc-3 APPROVE abc1234")
	equal(t, "the checks", checks.Deciding(s.objections()), []checks.ID{checks.Line})
	equal(t, "lines kept", len(s.Lines), 0)
}

func TestLandbotsOwnAnswerVouchesForAnEditedGrant(t *testing.T) {
	for answer, kept := range map[OwnComment]int{{Accepted: true, Unedited: true}: 1, {Accepted: true}: 0, {Unedited: true}: 0} {
		s := newScene()
		text := s.write(owner, grant)
		s.answered = map[string]OwnComment{LineKey(text, parse(grant)): answer}
		s.hear(owner, text, unknownEditor)
		if len(s.Lines) != kept || len(s.Responses) != 0 {
			t.Errorf("after %+v: %d lines and %d new answers, want %d and none", answer, len(s.Lines), len(s.Responses), kept)
		}
	}
}

// These values come from the first release, whose databases and replies hold keys like them.
func TestKeysOfEveryKindOfLine(t *testing.T) {
	comment := Text{Kind: TextComment, ID: 7, Number: 4}
	for line, want := range map[string]string{
		"EPIC wc-3 READY " + string(shaA) + " pending":                        "d5640476a39120976296",
		"EPIC wc-3 READY " + string(shaA) + " https://example.com/a/b/pull/5": "c4777d77200777764e02",
		"EPIC wc-3 READY abc1234 pending":                                     "6d1c030aeef54b6f5262",
		"EPIC wc-3 BLOCKED no disk":                                           "c94a4a4d5974f9b5568f",
		"PAUSED wc-3 " + string(shaA):                                         "1b0d63503f1ceb165dd7",
		"EPIC wc-3 CANCEL":                                                    "9d6015e520a3851a5df6",
		"EPIC wc-3 APPROVE " + string(shaA):                                   "0d6d39fc8ebfc734dd90",
		"EPIC wc-3 GRANT docs/":                                               "6b72c7e8580a0cb7efc6",
		"EPIC wc-3: branch work, scope src/, news/ (new files), grants none":  "cbd60f306c81f0afe986",
	} {
		equal(t, line, LineKey(comment, parse(line)), want)
	}
	equal(t, "in a body", LineKey(Text{Kind: TextBody, ID: 4, Number: 4}, parse(cancel)), "47b5df75fbfb7edb9fb4")
	equal(t, "in a review", LineKey(Text{Kind: TextReview, ID: 7, Number: 4}, parse(cancel)), "33535c3e507cebf68f6a")
	equal(t, "of parts", Key("a", "b"), "59b271ae1bbcb1d31d41")
	s := newScene()
	s.imply(Cause{Review: 9})
	equal(t, "of an implied READY", s.last().Key, "c8300ce4efa754593859")
}
