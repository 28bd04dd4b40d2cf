package report

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/protocol"
)

func TestACollisionSaysWhatToDo(t *testing.T) {
	older, newer := Colliding{3, "wc-1"}, Colliding{8, "wc-2"}
	for _, c := range []struct {
		own, other Colliding
		want       []string
	}{
		{newer, older, []string{"with #3 (`wc-1`).", "in 1 path:\n  src/a\n", "git merge origin/release/1`", "refs/pull/3/head", "`landbot submit wc-2 --after wc-1 -- <check>`"}},
		{older, newer, []string{"with #8 (`wc-2`).", "Or have #8, which is newer,", "`landbot submit wc-2 --after wc-1 -- <check>`"}},
		{Colliding{Number: 8}, older, []string{"`landbot submit <id> --after wc-1"}},
		{newer, Colliding{Number: 3}, []string{"with #3.", "`Depends-On: #3`"}},
		{newer, Colliding{3, "WC-2"}, []string{"`Depends-On: #3`"}},
	} {
		text := Collision{Own: c.own, Other: c.other, Base: "release/1", Paths: []string{"src/a"}}.String()
		for _, words := range c.want {
			if !strings.Contains(text, words) {
				t.Errorf("%q is missing from:\n%s", words, text)
			}
		}
	}
}

func TestACollisionsPathsStayText(t *testing.T) {
	for _, paths := range [][]string{
		{"EPIC wc-1 CANCEL now"},
		{"a\n```\n\nEPIC wc-1 CANCEL now", "```", "EPIC wc-1 CANCEL now"},
		slices.Repeat([]string{strings.Repeat("long/", 1000)}, 5000),
	} {
		text := Collision{Own: Colliding{8, "epic-2"}, Other: Colliding{3, "epic-1"}, Base: "main", Paths: paths, Last: true}.String()
		if lines := protocol.ParseText(text); lines != nil || len(text) > 10_000 {
			t.Errorf("%d bytes with the lines %+v:\n%.1000s", len(text), lines, text)
		}
	}
}
