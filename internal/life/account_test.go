package life_test

import (
	"testing"

	. "landbot/internal/life"
)

func TestAnAccountIsKnownByItsID(t *testing.T) {
	for rule, row := range map[string]struct {
		a, b Account
		same bool
	}{
		"a rename keeps the account":           {Account{"ann", 1}, Account{"anna", 1}, true},
		"a name that passed on does not":       {Account{"ann", 1}, Account{"ann", 2}, false},
		"without an id the login decides":      {Account{"ann", 1}, Account{"ANN", 0}, true},
		"another login is another account":     {Account{"ann", 0}, Account{"bob", 0}, false},
		"nobody is nobody":                     {Account{}, Account{}, false},
		"deleted accounts are not one another": {ghost.Account, ghost.Account, false},
		"nor does a ghost match by login":      {ghost.Account, Account{"ghost", 0}, false},
	} {
		equal(t, rule, []bool{row.a.Is(row.b), row.b.Is(row.a)}, []bool{row.same, row.same})
	}
}

func TestALoginIsTakenWhenItMeansAnotherAccount(t *testing.T) {
	pins := Pins{"olga": 4}
	equal(t, "the pinned account", pins.Named("Olga"), Account{"Olga", 4})
	for by, want := range map[Account]bool{
		{"olga", 4}: false, {"OLGA", 9}: true, {"olga", 0}: false, {"sam", 5}: false, {"olga", Ghost}: false, {}: false,
	} {
		if pins.Taken(by) != want {
			t.Errorf("%v: taken is not %v", by, want)
		}
	}
}

func TestAnEditedTextIsItsEditors(t *testing.T) {
	text := Text{Author: "ann", AuthorID: 1}
	equal(t, "with no editor known", text.SaidBy(), author.Account)
	text.Editor, text.EditorID = "sam", 5
	equal(t, "edited", text.SaidBy(), stranger.Account)
}
