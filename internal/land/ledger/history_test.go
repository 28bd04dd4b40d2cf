package ledger

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/test/testkit"
)

type files = testkit.Files

// history builds a branch with real git. Its commits have names, in which tests state what they expect.
type history struct {
	*testkit.Git
	t     *testing.T
	ids   map[string]object.ID
	names map[object.ID]string
	tips  []object.ID // where main has stood, in order
}

func newHistory(t *testing.T) *history {
	h := &history{Git: testkit.NewGit(t, "--template="), t: t, ids: map[string]object.ID{}, names: map[object.ID]string{}}
	h.Run("config", "maintenance.auto", "false")
	h.push("base", "Start", files{"a": "old\n", "b": "old\n"})
	return h
}

func empty() *Ledger {
	return &Ledger{IsEvidence: func(path string, epic protocol.EpicID) bool { return path == "handoff/"+epic.Key() }}
}

func (h *history) name(name string, id object.ID) { h.ids[name], h.names[id] = id, name }

func (h *history) moved(name string, id object.ID) {
	h.name(name, id)
	h.tips = append(h.tips, id)
}

func (h *history) commit(name string, changed files) { h.name(name, h.Commit(name, changed)) }

// push commits straight to main.
func (h *history) push(name, message string, changed files) {
	h.moved(name, h.Commit(message, changed))
}

// revert runs `git revert` on whatever is checked out.
func (h *history) revert(name, target string) {
	h.Run("revert", "--no-edit", "-m", "1", string(h.ids[target]))
	h.name(name, h.ID("HEAD"))
}

func (h *history) pushRevert(name, target string) {
	h.revert(name, target)
	h.moved(name, h.ids[name])
}

func (h *history) watchReverts(name, target string) {
	h.Run("revert", "--no-commit", "-m", "1", string(h.ids[target]))
	h.push(name, message(record.Record{Kind: record.Revert, Reverts: h.ids[target]}), nil)
}

// merge does some work on a branch, and merges that into main.
func (h *history) merge(name, message string, work func()) {
	h.Run("checkout", "-q", "-B", "side")
	work()
	h.Run("checkout", "-q", "main")
	h.Run("merge", "-q", "--no-ff", "-m", message, "side")
	h.moved(name, h.ID("HEAD"))
}

func (h *history) land(name, epic string, work func()) {
	h.merge(name, message(record.Record{Kind: record.Epic, Epic: epic, Brief: "brief-of-" + name}), work)
}

// landA lands wc-1 as A: commit a1 edits a, and a2 edits b and adds the handoff.
func (h *history) landA() {
	h.land("A", "wc-1", func() {
		h.commit("a1", files{"a": "new\n"})
		h.commit("a2", files{"b": "new\n", "handoff/wc-1": "ready\n"})
	})
}

// saysItReverts is a message as `git revert` writes it.
func (h *history) saysItReverts(target string) string {
	return fmt.Sprintf("Revert\n\nThis reverts commit %s.", h.ids[target])
}

func message(entry record.Record) string {
	entry.Repo, entry.Branch = "acme/toy", "refs/heads/main"
	return entry.Message("Land")
}

// read follows main through each place where it has stood, and also reads its tip at once. Both must agree.
func (h *history) read() *Ledger {
	h.t.Helper()
	repo, stepwise, atOnce := git.Open(h.Dir), empty(), empty()
	for _, tip := range h.tips {
		testkit.Must(h.t, stepwise.Advance(h.t.Context(), repo, tip))
	}
	testkit.Must(h.t, atOnce.Advance(h.t.Context(), repo, h.tips[len(h.tips)-1]))
	stepwise.IsEvidence, atOnce.IsEvidence = nil, nil // functions never compare equal
	if !reflect.DeepEqual(stepwise, atOnce) {
		h.t.Errorf("step by step: %s\nat once:      %s", h.fates(stepwise), h.fates(atOnce))
	}
	atOnce.IsEvidence = empty().IsEvidence
	return atOnce
}

// fates says what has become of each landing, in the order in which they were made.
func (h *history) fates(l *Ledger) string {
	var fates []string
	told := map[object.ID]bool{}
	for _, tip := range h.tips {
		landing, found := l.ByMerge(tip)
		if found && !told[tip] {
			fates, told[tip] = append(fates, h.names[tip]+" "+h.fate(landing)), true
		}
	}
	return strings.Join(fates, ", ")
}

func (h *history) fate(landing life.Landing) string {
	turned := h.names[landing.Turned]
	switch {
	case landing.Turned == "":
		return "stands"
	case !landing.Reverted():
		return "back by " + turned
	case landing.Revert.Recorded:
		return "reverted by the watch's " + turned
	case landing.Revert.Commit != landing.Turned:
		return "reverted by " + h.names[landing.Revert.Commit] + " in " + turned
	}
	return "reverted by " + turned
}

func (h *history) merges(landings []life.Landing) string {
	var names []string
	for _, landing := range landings {
		names = append(names, h.names[landing.Merge])
	}
	return strings.Join(names, " ")
}
