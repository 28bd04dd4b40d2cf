package status_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/queue"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/postgres"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

var served = []status.Repo{{Name: statustest.Repo, Forge: "gitea"}, {Name: "acme/site", Forge: "gitea", SignedApprovals: true}}

func load(t *testing.T, h *statustest.History, query status.Query) status.Status {
	t.Helper()
	s, err := status.Load(t.Context(), h.Reader, served, query, h.Clock)
	testkit.Must(t, err)
	return s
}

func want[T any](t *testing.T, items []T, word func(T) string, wanted string) {
	t.Helper()
	var words []string
	for _, item := range items {
		words = append(words, word(item))
	}
	if got := strings.Join(words, ", "); got != wanted {
		t.Errorf("got  %s\nwant %s", got, wanted)
	}
}

func epicState(e status.Epic) string { return fmt.Sprint(e.ID, " ", e.State) }
func epicID(e status.Epic) string    { return string(e.ID) }
func needKind(n status.Need) string  { return string(n.Kind) }

func TestEpicsInsideARunningPrefixAreTesting(t *testing.T) {
	h := statustest.New(t, "")
	var keys []string
	for _, epic := range []string{"wc-1", "wc-2", "wc-3", "wc-4"} {
		keys = append(keys, h.Move(h.Ready(epic), life.Queued).Key)
	}
	// wc-3 has priority, and wc-4 came after the pass.
	h.Show(life.Queue{Chain: []string{keys[2], keys[0], keys[1]}, Trials: []queue.Trial{{Green: true}, {}, {Running: true}, {Failures: 1}}})

	s := load(t, h, status.Query{})
	want(t, s.Epics, epicState, "wc-3 testing, wc-1 testing, wc-2 queued, wc-4 queued")
	want(t, s.Repos[0].Branches[0].Queue, func(e status.Entry) string { return fmt.Sprint(e.Epic, ":", e.Trial) }, "wc-3:, wc-1:running, wc-2:red, wc-4:")
	want(t, load(t, h, status.Query{State: "Testing"}).Epics, epicID, "wc-3, wc-1")
	if s.Counts[status.Testing] != 2 || s.Epics[3].Position != 4 {
		t.Errorf("counts %v, last position %d", s.Counts, s.Epics[3].Position)
	}
}

func TestAnAdminsTaskIsListedOnce(t *testing.T) {
	h := statustest.New(t, "")
	noBranch, silent := checks.NoBranch([]string{"main"}).Finding, checks.GateUndecided(checks.GateRun{Unstarted: true})
	for i, finding := range []checks.Finding{checks.PushDeclined("main", "GH013"), checks.PushDeclined("main", "GH013"), noBranch, silent} {
		h.Move(h.Ready(fmt.Sprint("wc-", i)), life.Waiting, finding)
	}
	needs := load(t, h, status.Query{}).Needs
	want(t, needs, func(n status.Need) string { return fmt.Sprint(n.Kind, " ", n.Epic) }, "admin wc-0, admin wc-2, admin wc-3")
	if !strings.HasSuffix(needs[0].Message, "GH013") || !strings.Contains(needs[0].Fix, "Let landbot push") {
		t.Errorf("got %+v", needs[0])
	}

	h.Show(life.Queue{Stalled: "The check ci did not start."})
	testkit.Must(t, store.Healths.Save(t.Context(), h.Store, h.Repo, store.Health{Error: noBranch.Message, Fix: noBranch.Admin}))
	want(t, load(t, h, status.Query{}).Needs, needKind, "failing, gate-stalled, admin")
}

func TestNeedsComeMostUrgentFirstAndGoWhenDealtWith(t *testing.T) {
	h, ctx := statustest.New(t, ""), t.Context()
	h.Edit("wc-1", func(e *life.Epic) { e.State, e.Reason = life.EpicBlocked, "which format?" })
	refused := h.Move(h.Ready("wc-2"), life.Refused, checks.Finding{Check: checks.Scope})
	h.Do(func(tx *store.Tx) error { return statustest.StopAfter(ctx, tx, 1, *refused) })
	fenced := h.Move(h.Ready("wc-3"), life.Waiting, checks.Finding{Check: checks.Fence, Path: "ci/run", Waiting: true})
	h.Move(h.Ready("wc-4"), life.Waiting, checks.Finding{Check: checks.CI, Waiting: true})
	h.Log(life.Event{Kind: life.EventUnrecorded, Message: "abc has no record"})
	h.Do(func(tx *store.Tx) error { return tx.Pause(ctx, h.Repo, "release day", time.Time{}) })
	h.Show(life.Queue{Tip: "abc", MainRed: true})
	testkit.Must(t, store.Healths.Save(ctx, h.Store, h.Repo, store.Health{Code: "fetch", Error: "no route"}))

	needs := load(t, h, status.Query{}).Needs
	want(t, needs, needKind, "failing, unrecorded, main-red, paused, fence, stopped, blocked")
	if needs[3].Message != "release day" || needs[4].Command != "EPIC wc-3 APPROVE "+string(fenced.SHA) {
		t.Errorf("the pause and the fence read %+v", needs[3:5])
	}

	h.Do(func(tx *store.Tx) error { return tx.Resume(ctx, h.Repo) })
	h.Show(life.Queue{Tip: "def"})
	h.Move(fenced, life.Queued)
	h.Edit("wc-2", func(e *life.Epic) { e.State = life.EpicCancelled })
	testkit.Must(t, store.Healths.Save(ctx, h.Store, h.Repo, store.Health{LastGood: h.Clock}))
	want(t, load(t, h, status.Query{}).Needs, needKind, "blocked")
}

func TestAlertsAndTimedPausesLapse(t *testing.T) {
	h := statustest.New(t, "")
	h.Show(life.Queue{Tip: "abc"})
	h.Log(life.Event{Kind: life.EventMainRed, Branch: "main", Commit: "abc"})
	h.Log(life.Event{Kind: life.EventUnrecorded})
	h.Do(func(tx *store.Tx) error { return tx.Pause(t.Context(), h.Repo, "", h.Clock.Add(time.Hour)) })
	want(t, load(t, h, status.Query{}).Needs, needKind, "unrecorded, main-red, paused")
	h.Pass(2 * time.Hour)
	h.Show(life.Queue{Tip: "def"})
	want(t, load(t, h, status.Query{}).Needs, needKind, "unrecorded")
	h.Pass(status.AlertWindow)
	want(t, load(t, h, status.Query{}).Needs, needKind, "")
}

func TestWhereApprovalsAreSignedTheNeedGivesTheCommand(t *testing.T) {
	h := statustest.New(t, "")
	h.Repo = "acme/site"
	fenced := h.Move(h.Ready("s-1"), life.Waiting, checks.Finding{Check: checks.Fence, Path: "ci/run", Waiting: true})
	want(t, load(t, h, status.Query{}).Needs, func(n status.Need) string { return n.Command }, "landbot approve --key FILE --repo acme/site s-1 "+string(fenced.SHA))
}

func TestAWaitOnTestsNeedsAnOwner(t *testing.T) {
	h := statustest.New(t, "")
	gone := checks.Finding{Check: checks.Tests, Message: "TestWords is gone.", Waiting: true}
	plain := h.Move(h.Ready("wc-1"), life.Waiting, gone, gone)
	h.Move(h.Ready("wc-2"), life.Refused, checks.Finding{Check: checks.Tests})
	h.Repo = "acme/site"
	signed := h.Move(h.Ready("s-1"), life.Waiting, gone)
	needs := load(t, h, status.Query{}).Needs
	want(t, needs, needKind, "tests, tests")
	want(t, needs, func(n status.Need) string { return n.Message }, "TestWords is gone. The reply has 1 more finding., TestWords is gone.")
	want(t, needs, func(n status.Need) string { return n.Command },
		"EPIC wc-1 APPROVE "+string(plain.SHA)+", landbot approve --tests --key FILE --repo acme/site s-1 "+string(signed.SHA))
}

func onBothDatabases(t *testing.T, test func(*testing.T, *statustest.History)) {
	t.Run("sqlite", func(t *testing.T) { test(t, statustest.New(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, statustest.New(t, postgres.URL(t))) })
}

func TestPagesRunFromTheActiveIntoTheFinished(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, h *statustest.History) {
		for _, epic := range []string{"wc-1", "wc-2", "wc-3"} {
			h.Move(h.Ready(epic), life.Queued)
		}
		for _, epic := range []string{"wc-4", "wc-5"} {
			h.Move(h.Ready(epic), life.Landed)
		}
		h.Repo = "acme/site"
		h.Move(h.Ready("s-1"), life.Passed)
		h.Repo = "acme/no-longer-served"
		h.Move(h.Ready("x-1"), life.Landed)
		h.Move(h.Ready("x-2"), life.Queued)

		for i, wanted := range []string{"wc-3, wc-2", "wc-1, s-1", "wc-5, wc-4", ""} {
			s := load(t, h, status.Query{Page: i + 1, PerPage: 2})
			want(t, s.Epics, epicID, wanted)
			if s.More != (i < 2) {
				t.Errorf("page %d: more is %v", i+1, s.More)
			}
		}
		want(t, load(t, h, status.Query{State: "landed"}).Epics, epicID, "wc-5, wc-4")
		want(t, load(t, h, status.Query{Repo: "Acme/Site"}).Epics, epicID, "s-1")
		detail, err := status.LoadEpic(t.Context(), h.Reader, served[0], "WC-4", h.Clock)
		if err != nil || detail.Answers[0].State != status.Landed || len(detail.Earlier) != 0 || len(detail.Events) != 1 {
			t.Errorf("wc-4 reads %+v, %v", detail, err)
		}
	})
}

func TestABadQueryIsTheCallersFault(t *testing.T) {
	h := statustest.New(t, "")
	for query, wanted := range map[status.Query]error{
		{Repo: "acme/other"}: status.ErrUnknownRepo, {State: "lost"}: status.ErrBadQuery, {Search: strings.Repeat("é", status.MaxSearch+1)}: status.ErrBadQuery,
		{Page: -1}:                 status.ErrBadQuery,
		{Page: status.MaxPage + 1}: status.ErrBadQuery, {PerPage: status.MaxPerPage + 1}: status.ErrBadQuery,
	} {
		if _, err := status.Load(t.Context(), h.Reader, served, query, h.Clock); !errors.Is(err, wanted) {
			t.Errorf("%+v: got %v, want %v", query, err, wanted)
		}
	}
}

func TestNoListIsNull(t *testing.T) {
	h := statustest.New(t, "")
	h.Show(life.Queue{Tip: "abc"})
	for _, repos := range [][]status.Repo{nil, served} {
		s, err := status.Load(t.Context(), h.Reader, repos, status.Query{}, h.Clock)
		testkit.Must(t, err)
		if data, err := json.Marshal(s); err != nil || strings.Contains(string(data), "null") {
			t.Errorf("%s %v", data, err)
		}
	}
}

func TestTrendsCountEachLandingOnceAndForgetOldDays(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, h *statustest.History) {
		land := func(epic string, after time.Duration) {
			request := h.Ready(epic)
			h.Pass(after)
			h.Move(request, life.Landed)
		}
		h.Move(h.Ready("wc-1"), life.Refused, checks.Finding{Check: checks.Secrets})
		land("wc-1", time.Minute)
		h.Pass(store.TallyDays * 24 * time.Hour)
		h.Move(h.Ready("wc-2"), life.Refused, checks.Finding{Check: checks.Lane}, checks.Finding{Check: checks.Scope, Path: "a"}, checks.Finding{Check: checks.Scope, Path: "b"})
		h.Move(h.Ready("wc-2"), life.Refused, checks.Finding{Check: checks.Scope})
		land("wc-2", 9*time.Minute)
		land("wc-3", 2*time.Minute)
		again := h.Ready("wc-3")
		again.Earlier = true
		h.Move(again, life.Landed)
		h.Pass(24 * time.Hour)

		trends, err := status.LoadTrends(t.Context(), h.Reader, load(t, h, status.Query{}).Repos, h.Clock)
		testkit.Must(t, err)
		want(t, trends.Waits, func(w status.Wait) string { return w.Took.String() }, "1m0s, 9m0s, 2m0s")
		want(t, trends.Days, func(d status.DayCount) string { return fmt.Sprint(d.Landed) }, "0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0")
		want(t, trends.Refusals, func(r status.Refusals) string { return fmt.Sprint(r.Check, " ", r.Count) }, "scope 2, lane 1")
		if kept, _ := store.Tallies.Load(t.Context(), h.Reader, h.Repo); trends.Median() != 2*time.Minute || len(kept) != 1 {
			t.Errorf("median %s, kept %v", trends.Median(), kept)
		}
	})
}
