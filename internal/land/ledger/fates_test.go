package ledger

import (
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/record"
)

// stories maps a rule to what happens after A has landed, and to what the ledger must then say.
type stories map[string]struct {
	then        func(h *history)
	fates       string
	outstanding string
	lastRevert  string
}

func (all stories) check(t *testing.T) {
	t.Parallel()
	for name, story := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHistory(t)
			h.landA()
			story.then(h)
			l := h.read()
			got := [...]string{h.fates(l), h.merges(l.Outstanding()), h.names[l.LastRevert()]}
			want := [...]string{story.fates, story.outstanding, story.lastRevert}
			if got != want {
				t.Errorf("fates, outstanding and last revert:\ngot  %q\nwant %q", got, want)
			}
		})
	}
}

func TestWorkThatLeavesTheBranchIsReverted(t *testing.T) {
	stories{
		"by the watch": {func(h *history) { h.watchReverts("R", "A") }, "A reverted by the watch's R", "A", "R"},
		"by a push":    {func(h *history) { h.pushRevert("R", "A") }, "A reverted by R", "A", "R"},
		"named by a short sha": {
			func(h *history) {
				h.Run("revert", "--no-commit", "-m", "1", string(h.ids["A"]))
				h.push("R", "Undo\n\nThis reverts commit "+h.ids["A"].Short()+" (Merge wc-1, 2030-01-01).", nil)
			},
			"A reverted by R", "A", "R",
		},
		"by another epic": {
			func(h *history) { h.land("B", "wc-2", func() { h.revert("r", "A") }) },
			"A reverted by r in B, B stands", "A", "B",
		},
		"commit by commit, once the last is gone": {
			func(h *history) {
				h.pushRevert("R2", "a2")
				h.pushRevert("R1", "a1")
			},
			"A reverted by R1", "A", "R1",
		},
		"although its handoff stays": {
			func(h *history) { h.push("R", h.saysItReverts("A"), files{"a": "old\n", "b": "old\n"}) },
			"A reverted by R", "A", "R",
		},
		"with a conflict that a person resolved": {
			func(h *history) {
				h.push("later", "Build on it", files{"a": "new, and more\n"})
				h.push("R", h.saysItReverts("A"), files{"a": "old, and more\n", "b": "old\n"})
			},
			"A reverted by R", "A", "R",
		},
		"an override too, for which no epic owes a fix": {
			func(h *history) {
				h.merge("O", message(record.Record{Kind: record.Override}), func() { h.commit("o", files{"c": "new\n"}) })
				h.pushRevert("R", "O")
			},
			"A stands, O reverted by R", "", "R",
		},
	}.check(t)
}

func TestOnlyTheNetEffectCounts(t *testing.T) {
	stories{
		"a revert that its branch undoes": {
			func(h *history) {
				h.land("B", "wc-2", func() {
					h.revert("r", "A")
					h.revert("rr", "r")
				})
			},
			"A stands, B stands", "", "",
		},
		"a revert whose files its branch restores": {
			func(h *history) {
				h.land("B", "wc-2", func() {
					h.revert("r", "A")
					h.commit("restore", files{"a": "new\n", "b": "new\n"})
				})
			},
			"A stands, B stands", "", "",
		},
		"a partial revert": {func(h *history) { h.pushRevert("R", "a2") }, "A stands", "", ""},
		"a commit that only says so": {
			func(h *history) { h.push("R", h.saysItReverts("A"), files{"c": "new\n"}) }, "A stands", "", "",
		},
		"one that says so and edits the work": {
			func(h *history) { h.push("R", h.saysItReverts("A"), files{"a": "newer\n", "b": "newer\n"}) }, "A stands", "", "",
		},
		"one that leaves alone a file in which the work was built on": {
			func(h *history) {
				h.push("later", "Build on it", files{"a": "new, and more\n"})
				h.push("R", h.saysItReverts("A"), files{"b": "old\n"})
			},
			"A stands", "", "",
		},
		"a target that does not exist": {
			func(h *history) {
				h.ids["nothing"] = object.ID(strings.Repeat("1", 40))
				h.push("R", h.saysItReverts("nothing"), files{"c": "new\n"})
			},
			"A stands", "", "",
		},
		"a revert that comes before its target lands": {
			func(h *history) {
				h.Run("checkout", "-q", "--detach")
				h.commit("c", files{"c": "new\n"})
				h.Run("checkout", "-q", "main")
				h.push("picked", "Pick it early", files{"c": "new\n"})
				h.pushRevert("R", "c")
				h.land("C", "wc-3", func() { h.Run("reset", "-q", "--hard", string(h.ids["c"])) })
			},
			"A stands, C stands", "", "",
		},
		"a record on a worker's branch": {
			func(h *history) {
				h.land("B", "wc-2", func() { h.Commit(message(record.Record{Kind: record.Revert, Reverts: h.ids["A"]}), nil) })
			},
			"A stands, B stands", "", "",
		},
		"an epic's record on a commit that is no merge": {
			func(h *history) { h.push("B", message(record.Record{Kind: record.Epic, Epic: "wc-2"}), nil) }, "A stands", "", "",
		},
	}.check(t)
}

func TestRevertedWorkCanComeBack(t *testing.T) {
	stories{
		"with a revert of the revert": {
			func(h *history) {
				h.watchReverts("R", "A")
				h.pushRevert("RR", "R")
			},
			"A back by RR", "", "R",
		},
		"and leave with a revert of that": {
			func(h *history) {
				h.pushRevert("R", "A")
				h.pushRevert("RR", "R")
				h.pushRevert("RRR", "RR")
			},
			"A reverted by RRR", "A", "RRR",
		},
		"and leave with the epic that brought it back": {
			func(h *history) {
				h.pushRevert("R", "A")
				h.land("B", "wc-2", func() { h.revert("rr", "R") })
				h.watchReverts("RB", "B")
			},
			"A reverted by the watch's RB, B reverted by the watch's RB", "A B", "RB",
		},
		"with the epic's own fix, whose work it then is": {
			func(h *history) {
				h.watchReverts("R", "A")
				h.land("F", "WC-1", func() { h.revert("rr", "R") })
			},
			"A reverted by the watch's R, F stands", "", "R",
		},
		"but not by saying so": {
			func(h *history) {
				h.watchReverts("R", "A")
				h.push("RR", h.saysItReverts("R"), files{"c": "new\n"})
			},
			"A reverted by the watch's R", "A", "R",
		},
	}.check(t)
}

func TestARewrittenBranchIsReadAgain(t *testing.T) {
	rewind := func(h *history, name string) {
		h.Run("reset", "-q", "--hard", string(h.ids[name]))
		h.moved(name, h.ids[name])
	}
	stories{
		"a rewind drops a landing": {func(h *history) { rewind(h, "base") }, "", "", ""},
		"a rewind drops a revert": {
			func(h *history) {
				h.watchReverts("R", "A")
				rewind(h, "A")
				h.push("later", "Go on", nil)
			},
			"A stands", "", "",
		},
		"a merge made the wrong way round takes a landing off the first parents": {
			func(h *history) {
				h.Run("reset", "-q", "--hard", string(h.ids["base"]))
				h.commit("local", files{"c": "new\n"})
				h.Run("merge", "-q", "--no-edit", string(h.ids["A"]))
				h.moved("pulled", h.ID("HEAD"))
			},
			"", "", "",
		},
	}.check(t)
}
