package status_test

import (
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

func TestPruningDropsOnlyOldOutputAndDeliveriesThatNobodyTook(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, h *statustest.History) {
		ctx := t.Context()
		answered := func(state life.State, output string) {
			request := h.Move(h.Ready("wc-1"), state, checks.Finding{Check: checks.Gate, Message: "red", Output: output})
			testkit.Must(t, h.EditRequest(ctx, h.Repo, request.Key, func(r *life.Request) { r.Unanswered = false }))
		}
		prune := func() { testkit.Must(t, h.Prune(ctx, h.Clock.Add(-24*time.Hour))) }
		answered(life.Refused, "old")
		answered(life.Waiting, "open")
		h.Move(h.Ready("wc-1"), life.Refused, checks.Finding{Check: checks.Gate, Message: "red", Output: "untold"})
		testkit.Must(t, h.Deliver(ctx, h.Repo, forge.Event{Delivery: "old"}))
		prune()
		h.Pass(25 * time.Hour)
		answered(life.Refused, "recent")
		testkit.Must(t, h.Deliver(ctx, h.Repo, forge.Event{Delivery: "recent"}))
		prune()
		prune()

		requests, err := h.EpicRequests(ctx, h.Repo, "wc-1")
		testkit.Must(t, err)
		want(t, requests, func(r life.Request) string { return r.Findings[0].Message + ":" + r.Findings[0].Output }, "red:, red:open, red:untold, red:recent")
		deliveries, err := h.Deliveries(ctx, h.Repo, 0, 10)
		testkit.Must(t, err)
		want(t, deliveries, func(d store.Delivery) string { return d.Delivery }, "recent")
	})
}
