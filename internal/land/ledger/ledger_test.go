package ledger

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"landbot/internal/git"
	"landbot/internal/life"
	"landbot/internal/record"
	"landbot/test/testkit"
)

func TestALandingHasItsRecordsFactsAndGitsDates(t *testing.T) {
	landed, reverted := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), time.Date(2021, 1, 2, 3, 4, 5, 0, time.UTC)
	t.Setenv("GIT_COMMITTER_DATE", landed.Format(time.RFC3339))
	h := newHistory(t)
	h.landA()
	t.Setenv("GIT_COMMITTER_DATE", reverted.Format(time.RFC3339))
	h.Git = testkit.GitAt(t, h.Dir)
	h.pushRevert("R", "A")
	h.land("F", "WC-1", func() { h.commit("fix", files{"c": "new\n"}) })

	l := h.read()
	got, _ := l.ByMerge(h.ids["A"])
	got.Time, got.TurnedTime = got.Time.UTC(), got.TurnedTime.UTC()
	want := life.Landing{
		Epic: "wc-1", Ready: h.ids["a2"], Merge: h.ids["A"], Brief: "brief-of-A", Time: landed,
		Revert: life.Revert{Commit: h.ids["R"]}, Turned: h.ids["R"], TurnedTime: reverted,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if h.merges(l.Of("Wc-1")) != "A F" || h.merges(l.Turned()) != "A" {
		t.Errorf("the epic's landings are %q, and %q turned", h.merges(l.Of("Wc-1")), h.merges(l.Turned()))
	}
}

func TestALandingNamesThoseThatCameAfterItAndStand(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	h.landA()
	for i, name := range []string{"B", "C"} {
		entry := record.Record{Kind: record.Epic, Epic: "next-" + name, After: []string{"WC-1"}, Pull: fmt.Sprint("https://git.example.com/acme/toy/pulls/", 7+i)}
		h.merge(name, message(entry), func() { h.commit("work of "+name, files{name: "new\n"}) })
	}
	h.watchReverts("R", "B")
	l := h.read()
	first, _ := l.ByReady(h.ids["a2"])
	last, _ := l.ByPull(8)
	if fmt.Sprint(first.Followers) != "[next-C]" || last.Merge != h.ids["C"] {
		t.Errorf("%q came after A, and #8 landed as %s", first.Followers, h.names[last.Merge])
	}
}

func TestWorkIsRestoredOnlyWhenAllOfItIsBack(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	h.landA()
	h.watchReverts("R", "A")
	l := h.read()
	for _, step := range []struct {
		changed  files
		restored bool
	}{
		{files{"a": "new\n"}, false},
		{files{"b": "something else\n"}, false},
		{files{"b": "new\n", "handoff/wc-1": "another\n"}, true},
	} {
		h.Commit("By hand", step.changed)
		restored, err := l.Restored(t.Context(), git.Open(h.Dir), l.Outstanding()[0], h.ID("HEAD^{tree}"))
		if err != nil || restored != step.restored {
			t.Errorf("after %q, restored is %t (%v)", step.changed, restored, err)
		}
	}
}

func TestAFailedReadLosesNothing(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	h.landA()
	h.pushRevert("R", "A")
	repo, l := git.Open(h.Dir), empty()
	testkit.Must(t, l.Advance(t.Context(), repo, h.ids["A"]))
	ended, end := context.WithCancel(t.Context())
	end()
	if l.Advance(ended, repo, h.ids["R"]) == nil {
		t.Fatal("a read that was cancelled gave no error")
	}
	testkit.Must(t, l.Advance(t.Context(), repo, h.ids["R"]))
	if h.fates(l) != "A reverted by R" {
		t.Errorf("got %q", h.fates(l))
	}
}

func TestLandingsThatStandCostNoGitProcess(t *testing.T) {
	h := newHistory(t)
	h.landA()
	h.pushRevert("R", "A")
	processes := func(l *Ledger) int {
		trace := filepath.Join(t.TempDir(), "trace")
		t.Setenv("GIT_TRACE", trace)
		testkit.Must(t, os.WriteFile(trace, nil, 0o600))
		testkit.Must(t, l.Advance(t.Context(), git.Open(h.Dir), h.tips[len(h.tips)-1]))
		traced, err := os.ReadFile(trace)
		testkit.Must(t, err)
		return strings.Count(string(traced), "built-in: git ")
	}
	few := processes(empty())
	for i := range 3 {
		epic := fmt.Sprintf("more-%d", i)
		h.land(epic, epic, func() {
			h.commit("try", files{epic: "new\n"})
			h.revert("think again", "try")
		})
	}
	l := empty()
	many, unchanged := processes(l), processes(l)
	if few == 0 || many != few || unchanged != 0 {
		t.Errorf("%d processes for one landing, %d for four, and %d for no news", few, many, unchanged)
	}
}
