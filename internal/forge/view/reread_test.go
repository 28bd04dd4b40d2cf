package view

import (
	"errors"
	"testing"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/test/testkit"
)

var first = []Landing{{Number: 1, SHA: "one"}}

func reread(t *testing.T, v *View, landing []Landing) bool {
	t.Helper()
	moved, err := v.Reread(t.Context(), "main", landing)
	testkit.Must(t, err)
	return moved
}

func TestRereadFindsWhatChangedWithNoWebhook(t *testing.T) {
	for name, row := range map[string]struct {
		change func(*remote)
		want   facts
		moved  bool
	}{
		"nothing":               {func(*remote) {}, good, false},
		"a dismissed approval":  {func(r *remote) { r.reviews[1] = nil }, facts{true, 1, 0, ci.Success}, false},
		"a check that is red":   {func(r *remote) { r.checks["one"][0].State = ci.Failure }, facts{true, 1, 1, ci.Failure}, false},
		"a check that vanished": {func(r *remote) { r.checks["one"] = nil }, facts{true, 1, 1, ci.Missing}, false},
		"stricter protection":   {func(r *remote) { r.protection.Approvals = 2 }, facts{true, 2, 1, ci.Success}, false},
		"a close":               {func(r *remote) { r.edit(1, func(p *forge.Pull) { p.Open = false }) }, facts{false, 1, 1, ci.Success}, false},
		"a push":                {func(r *remote) { r.edit(1, func(p *forge.Pull) { p.Head = "new" }) }, good, true},
		"another one's push":    {func(r *remote) { r.edit(2, func(p *forge.Pull) { p.Head = "new" }) }, good, false},
		"a deletion": {
			func(r *remote) {
				delete(r.pulls, 1)
				delete(r.reviews, 1)
			},
			facts{false, 1, 0, ci.Success}, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, v := judged(t)
			row.change(r)
			wantFacts(t, v, good)
			if reread(t, v, first) != row.moved {
				t.Errorf("want moved to be %t", row.moved)
			}
			r.reads = nil
			wantFacts(t, v, row.want)
			r.wantReads()
		})
	}
}

func TestRereadReadsWhatItMustAndNoMore(t *testing.T) {
	t.Run("all that an earlier pass read", func(t *testing.T) {
		r, v := judged(t)
		reread(t, v, first)
		r.wantReads("protection", "changed pulls", "reviews 1", "checks one")
	})
	t.Run("no pull request for a sha without one, and no checks that nobody asked for", func(t *testing.T) {
		r, v := judged(t)
		reread(t, v, []Landing{{SHA: "two"}})
		r.wantReads("protection")
	})
	for name, row := range map[string]struct {
		then func(*remote, *View)
		want []string
	}{
		"nothing that was just read": {func(*remote, *View) {}, nil},
		"what was read a second ago": {func(r *remote, _ *View) { r.wait(justRead) }, []string{"changed pulls", "reviews 1"}},
		"what was read before the green that lets the push go": {
			func(r *remote, v *View) { _, _ = v.Checks(r.t.Context(), "candidate", unit) }, []string{"checks candidate", "changed pulls", "reviews 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, v := newRemote(t)
			testkit.Must(t, v.SyncPulls(t.Context()))
			v.Prefetch(t.Context(), []int{1})
			r.reads = nil
			row.then(r, v)
			reread(t, v, first)
			r.wantReads(append(row.want, "protection")...)
		})
	}
}

func TestARereadThatFailsConfirmsNothing(t *testing.T) {
	for _, read := range []string{"protection", "changed pulls", "reviews 1", "checks one"} {
		r, v := judged(t)
		r.failing = read
		for range 2 {
			if _, err := v.Reread(t.Context(), "main", first); !errors.Is(err, errDown) {
				t.Errorf("without %s it gave %v", read, err)
			}
		}
		wantFacts(t, v, good)
	}
}
