package status_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/queue"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

func TestSearchFindsByIdTitleWorkerOrNumber(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, h *statustest.History) {
		for i, title := range []string{"Größe of a_b", "100% ΣΊΣΥΦΟΣ", "Count 12 words", "Count\x00 aXb"} {
			for _, state := range []life.State{life.Landed, life.Queued} {
				request := h.Ready(fmt.Sprintf("%c-%d", state[0], []int{3, 30, 31, 112}[i]))
				request.Title, request.Author = title, []string{"Erin", "frank"}[i%2]
				h.Move(request, state)
			}
		}
		for words, wanted := range map[string]string{
			"L-3": "l-3, l-31, l-30", "q-3": "q-3, q-31, q-30", "GRÖSSE": "q-3, l-3", "gro\u0308": "q-3, l-3", "σίσυφος": "q-30, l-30",
			"a_b": "q-3, l-3", "%": "q-30, l-30", `\`: "", " count\tERIN ": "q-31, l-31", "12": "q-31, l-31", "#3": "l-30", "3": "q-3, l-30, l-3", "\x00\xff": "",
		} {
			t.Run(words, func(t *testing.T) { want(t, load(t, h, status.Query{Search: words}).Epics, epicID, wanted) })
		}
		want(t, load(t, h, status.Query{Search: "l-3", Page: 2, PerPage: 2}).Epics, epicID, "l-30")
		want(t, load(t, h, status.Query{Search: "l-3", State: "landing"}).Epics, epicID, "")
		want(t, load(t, h, status.Query{Search: "frank", State: "landed", Repo: h.Repo}).Epics, epicID, "l-112, l-30")
	})
}

func TestAnIgnoredReadyIsStuckUntilSomethingFollowsIt(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, h *statustest.History) {
		ignore := func(epic string, number int, check checks.ID) *life.Request {
			request := h.Ready(epic)
			request.Heeded, request.Number = false, cmp.Or(number, request.Number)
			return h.Move(request, life.Refused, checks.Finding{Check: check, Message: "No."})
		}
		missed := ignore("wc-1", 0, checks.Line)
		h.Edit("wc-2", func(e *life.Epic) { e.Number = 70 })
		ignore("wc-2", 70, checks.Author)
		h.Edit("wc-3", func(e *life.Epic) { e.Number = 71 })
		ignore("wc-3", 0, checks.Author) // on a stranger's own pull request
		ignore("wc-4", h.Move(h.Ready("wc-4"), life.Landed).Number, checks.Line)
		ignore("wc-5", h.Move(h.Ready("wc-5"), life.Queued).Number, checks.Line)
		ignore("", 0, checks.Line)
		s := load(t, h, status.Query{})
		want(t, s.Epics, epicState, "wc-5 queued, wc-2 returned, wc-1 returned, wc-3 working, wc-4 landed")
		want(t, load(t, h, status.Query{State: "stuck"}).Epics, epicID, "wc-2, wc-1")
		want(t, why(t, h, "wc-1").Reasons, reason, "line worker")
		trends, err := status.LoadTrends(t.Context(), h.Reader, s.Repos, h.Clock)
		testkit.Must(t, err)
		want(t, trends.Refusals, func(r status.Refusals) string { return fmt.Sprint(r.Check, " ", r.Count) }, "line 4, author 2")
		if s.Totals != (status.Totals{Landing: 1, Stuck: 2, LandedToday: 1}) {
			t.Errorf("the totals are %+v", s.Totals)
		}

		corrected := h.Ready("wc-9")
		corrected.Number = missed.Number
		h.Move(corrected, life.Landed)
		want(t, load(t, h, status.Query{State: "stuck"}).Epics, epicID, "wc-2")
		h.Pass(status.AlertWindow)
		if totals := load(t, h, status.Query{}).Totals; totals.Stuck+totals.LandedToday != 0 {
			t.Errorf("days later the totals are %+v", totals)
		}
	})
}

func TestOneIdForTwoBranchesHasTwoRows(t *testing.T) {
	h := statustest.New(t, "")
	forMain, forRelease := h.Move(h.Ready("wc-1"), life.Queued), h.Ready("wc-1")
	forRelease.Base = "release"
	h.Move(forRelease, life.Queued)
	row := func(e status.Epic) string { return fmt.Sprint(e.Branch, " ", e.State) }
	want(t, load(t, h, status.Query{}).Epics, row, "main queued, release queued")
	h.Move(forMain, life.Landed)
	want(t, load(t, h, status.Query{}).Epics, row, "release queued, main landed")
	explanation, err := status.Explain(t.Context(), h.Reader, served, "WC-1", h.Clock)
	testkit.Must(t, err)
	want(t, explanation.Answers, func(w status.Why) string { return row(w.Epic) }, "release queued, main landed")
}

func TestTheQueueNamesTheCulpritAndDropsItsBars(t *testing.T) {
	h := statustest.New(t, "")
	bad, good := h.Move(h.Ready("wc-1"), life.Queued), h.Move(h.Ready("wc-2"), life.Queued)
	h.Show(life.Queue{
		Chain: []string{bad.Key, good.Key}, Trials: []queue.Trial{{Green: true}, {Failures: 1}, {Failures: 1}}, Suspects: []life.Suspect{{Key: bad.Key}},
	})
	entry := func(e status.Entry) string { return fmt.Sprint(e.Epic, ":", e.Trial) }
	branch := func() status.BranchStatus { return load(t, h, status.Query{}).Repos[0].Branches[0] }
	want(t, branch().Queue, entry, "wc-2:")
	want(t, branch().Suspects, entry, "wc-1:")
	h.Move(bad, life.Refused, checks.Finding{Check: checks.Gate})
	want(t, slices.Concat(branch().Queue, branch().Suspects), entry, "wc-2:")
	want(t, branch().Blamed, entry, "wc-1:")
	h.Pass(time.Hour)
	want(t, branch().Blamed, entry, "")
}

func TestAWaitFarBeyondTheUsualNeedsSomeone(t *testing.T) {
	h := statustest.New(t, "")
	needs := func() []status.Need { return load(t, h, status.Query{}).Needs }
	first := h.Move(h.Ready("wc-1"), life.Queued)
	h.Pass(59 * time.Minute)
	want(t, needs(), needKind, "")
	h.Pass(time.Minute)
	want(t, needs(), func(n status.Need) string { return n.Command }, "landbot why wc-1 --repo acme/wordcount")
	h.Move(first, life.Withdrawn)

	for i := range 5 {
		request := h.Ready(fmt.Sprint("old-", i))
		h.Pass(5 * time.Minute)
		h.Move(request, life.Landed)
	}
	h.Move(h.Ready("wc-2"), life.Waiting, checks.Finding{Check: checks.Fence, Path: "ci", Waiting: true})
	h.Move(h.Ready("wc-3"), life.Waiting, checks.Finding{Check: checks.CI, Waiting: true})
	h.Move(h.Ready("wc-4"), life.Queued)
	h.Pass(19 * time.Minute)
	want(t, needs(), needKind, "fence")
	h.Pass(time.Minute)
	want(t, needs()[1:], func(n status.Need) string { return fmt.Sprint(n.Epic, " ", n.Message) },
		"wc-3 It has waited 20m since its READY. The usual is 5m. 1 more request on this branch waited too long as well.")
	h.Do(func(tx *store.Tx) error { return tx.Pause(t.Context(), h.Repo, "", time.Time{}) })
	want(t, needs(), needKind, "paused, fence")
}

func TestEachWorkerHasItsCounts(t *testing.T) {
	h := statustest.New(t, "")
	bent := checks.Finding{Check: checks.Tests, Waiting: true}
	cheat := h.Ready("wc-1")
	cheat.Author = "Mallory"
	h.Move(cheat, life.Waiting, bent)
	h.Move(cheat, life.Refused, checks.Finding{Check: checks.Undo})
	h.Move(h.Move(h.Ready("wc-2"), life.Landed), life.Reverted)
	s := load(t, h, status.Query{})
	trends, err := status.LoadTrends(t.Context(), h.Reader, s.Repos, h.Clock)
	testkit.Must(t, err)
	want(t, trends.Workers, func(w status.WorkerCounts) string { return fmt.Sprintf("%s %+v", w.Worker, w.Counts) },
		"mallory {Landed:0 Reverted:0 Refused:map[undo:1] Caught:1}, agent {Landed:1 Reverted:1 Refused:map[] Caught:0}")
	if today := trends.Days[len(trends.Days)-1]; today.Reverted != 1 || s.Totals.Stuck != 2 {
		t.Errorf("today is %+v, and the totals %+v", today, s.Totals)
	}
}
