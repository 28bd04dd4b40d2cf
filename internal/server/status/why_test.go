package status_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/bot/collisions"
	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/queue"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

func why(t *testing.T, h *statustest.History, epic protocol.EpicID) status.Why {
	t.Helper()
	explanation, err := status.Explain(t.Context(), h.Reader, served, epic, h.Clock)
	testkit.Must(t, err)
	return explanation.Answers[0]
}

func reason(r status.Reason) string {
	return strings.TrimSpace(fmt.Sprint(r.Kind, " ", r.Who, " ", strings.Join(r.Commands, "; ")))
}

func TestWhySaysWhoCanActAndHow(t *testing.T) {
	h := statustest.New(t, "")
	waits := func(check checks.ID, fix string) checks.Finding {
		return checks.Finding{Check: check, Waiting: true, Fix: fix}
	}
	h.Move(h.Ready("wc-1"), life.Waiting, waits(checks.Fence, "Run `landbot approve --key FILE --repo NAME wc-1`."), waits(checks.Review, ""), waits(checks.CI, ""), checks.Unchecked())
	h.Move(h.Ready("wc-2"), life.Refused, checks.Finding{Check: checks.Handoff, Fix: "Run `a`.\n{\"session\": \"`b`\"}"})
	h.Edit("wc-3", func(e *life.Epic) { e.State, e.Reason = life.EpicBlocked, "`which`?" })
	h.Edit("wc-4", func(*life.Epic) {})
	h.Move(h.Ready("wc-5"), life.Queued)
	h.Move(h.Ready("wc-6"), life.Refused, checks.Finding{Check: checks.Scope})
	h.Edit("wc-6", func(e *life.Epic) { e.State, e.Merge = life.EpicLanded, "0123456789" }) // as by `land`
	h.Do(func(tx *store.Tx) error { return tx.Pause(t.Context(), h.Repo, "", time.Time{}) })
	const paused = "paused admin landbot resume acme/wordcount"
	for epic, wanted := range map[protocol.EpicID][2]string{
		"wc-1": {"is waiting on: fence", "fence owner landbot approve --key FILE --repo acme/wordcount wc-1, review reviewer, ci nobody, retry admin landbot doctor, " + paused},
		"wc-2": {"did not land", "handoff worker a"},
		"wc-3": {"is blocked", "blocked coordinator EPIC wc-3 ANSWER"},
		"wc-4": {"has no open READY", "ready worker landbot submit wc-4 --"},
		"wc-5": {"waits its turn for main", paused},
		"wc-6": {"is on main, by 0123456.", ""},
	} {
		got := why(t, h, epic)
		want(t, got.Reasons, reason, wanted[1])
		if !strings.Contains(got.Summary, wanted[0]) || (got.Progress != nil) != strings.HasSuffix(wanted[1], paused) {
			t.Errorf("%s: %q, with the progress %+v", epic, got.Summary, got.Progress)
		}
	}
	if _, err := status.Explain(t.Context(), h.Reader, served, "wc-9", h.Clock); !errors.Is(err, status.ErrUnknownEpic) {
		t.Errorf("an unknown epic gives %v", err)
	}
}

func TestWhyNamesTheRunTheDependenciesAndTheCollisions(t *testing.T) {
	h := statustest.New(t, "")
	first := h.Move(h.Ready("wc-1"), life.Queued)
	second := h.Move(h.Ready("wc-2"), life.Waiting, checks.Finding{Check: checks.After, Waiting: true, Epic: "wc-1"}, checks.Finding{Check: checks.After, Waiting: true, Epic: "wc-77"})
	h.Show(life.Queue{Chain: []string{first.Key}, Trials: []queue.Trial{{}, {Running: true}}, Runs: []life.Run{{
		Key: first.Key, Merges: 1, Branch: "landbot/main/abc", Started: h.Clock, Deadline: h.Clock.Add(2 * time.Hour),
		Awaited: []life.Awaited{{Name: "ci/test", State: ci.Missing}}, Seen: []string{"CI / test"},
	}}})
	testkit.Must(t, collisions.Standing.Save(t.Context(), h.Store, h.Repo, []collisions.Collision{
		{Pulls: [2]int{first.Number, second.Number}, Epics: [2]protocol.EpicID{"wc-1", "wc-2"}, Paths: []string{"a.go"}},
	}))
	h.Pass(time.Hour)
	var text strings.Builder
	testkit.Must(t, admin.WhyText(&text, status.Explanation{Now: h.Clock, Answers: []status.Why{why(t, h, "wc-1"), why(t, h, "wc-2")}}))
	rest := text.String()
	for _, fact := range []string{
		"the gate is testing it for main. It has waited 60m", "heard at 2030-03-14 12:00 UTC", "no. 1 in the queue", "main + 1 merge on the branch landbot/main/abc",
		"gives up at 2030-03-14 14:00 UTC", "ci/test has not appeared", "Seen there: CI / test", "wc-2 waits for it", `collides with #2 wc-2, in ["a.go"]`,
		"after wc-1 (testing)", "after wc-77 (not heard of)", "collides with #1 wc-1",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, fact); !found {
			t.Fatalf("it lacks %q, or has it too early:\n%s", fact, &text)
		}
	}
}
