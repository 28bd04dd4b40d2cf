package view

import (
	"errors"
	"slices"
	"testing"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestAFailedReadLeavesAFactUnknown(t *testing.T) {
	for _, read := range []string{"open pulls", "protection", "checks one", "reviews 1"} {
		r, v := newRemote(t)
		r.failing = read
		v.Prefetch(t.Context(), []int{1, 2})
		for range 2 {
			if got, err := gather(t.Context(), v); !errors.Is(err, errDown) {
				t.Errorf("without %s it gave %+v, %v", read, got, err)
			}
		}
		r.failing = ""
		wantFacts(t, v, good)
	}
}

func TestOnlyThePullRequestItselfCanSayThatItIsGone(t *testing.T) {
	r, v := newRemote(t)
	testkit.Must(t, v.SyncPulls(t.Context()))
	delete(r.reviews, 1)
	if _, err := v.ReviewsOf(t.Context(), 1); err == nil || len(v.OpenPulls()) != 2 {
		t.Errorf("a 404 for its reviews gave %v, and left %+v", err, v.OpenPulls())
	}
	pull, err := v.Pull(t.Context(), 9)
	if err != nil || pull.Open || pull.Number != 9 {
		t.Errorf("a deleted one reads as %+v, %v", pull, err)
	}
}

func TestAWebhookHasOnlyItsOwnFactReadAgain(t *testing.T) {
	for _, row := range []struct {
		event forge.Event
		want  []string
	}{
		{forge.Event{Kind: forge.EventCheck, Commit: "one"}, []string{"checks one"}},
		{forge.Event{Kind: forge.EventCheck, Commit: "two"}, nil},
		{forge.Event{Kind: forge.EventReview, Number: 1}, []string{"reviews 1"}},
		{forge.Event{Kind: forge.EventPull, Number: 1}, nil},
	} {
		r, v := judged(t)
		v.Notice(row.event)
		wantFacts(t, v, good)
		r.wantReads(row.want...)
		if v.Stirred() != (row.event.Kind == forge.EventPull) {
			t.Errorf("after %+v, stirred is %t", row.event, v.Stirred())
		}
	}
}

func TestChecksAreAskedForAgainWhileTheyAreNotGreen(t *testing.T) {
	for _, row := range []struct {
		state          ci.State
		polling, again bool
	}{{ci.Success, true, false}, {ci.Pending, true, true}, {ci.Pending, false, false}, {ci.Failure, false, true}} {
		r, v := newRemote(t)
		r.checks["one"] = []ci.Check{{Name: "unit", State: row.state}, {Name: forge.StatusName, State: ci.Pending}}
		for range 2 {
			v.Begin(row.polling)
			for range 2 {
				results, err := v.Checks(t.Context(), "one", []ci.Required{{Name: "*", Glob: true}})
				if err != nil || len(results) != 1 || results[0].State != row.state {
					t.Errorf("%+v gave %+v, %v", row, results, err)
				}
			}
		}
		if (len(r.reads) == 2) != row.again || len(r.reads) > 2 {
			t.Errorf("%+v read %q in two passes", row, r.reads)
		}
	}
}

func TestRecheckBelievesOnlyWhatWasJustRead(t *testing.T) {
	r, v := judged(t)
	for _, step := range []struct {
		wait time.Duration
		want []string
	}{{0, []string{"checks one"}}, {0, nil}, {justRead, []string{"checks one"}}} {
		r.wait(step.wait)
		_, err := v.Recheck(t.Context(), "one", unit)
		testkit.Must(t, err)
		r.wantReads(step.want...)
	}
}

func TestClosedHeadsAreKnownUntilTheNextWholeListing(t *testing.T) {
	r, v := judged(t)
	r.edit(1, func(pull *forge.Pull) { pull.Open = false })
	r.edit(2, func(pull *forge.Pull) { pull.Open, pull.Merged = false, true })
	r.edit(3, func(pull *forge.Pull) { pull.Open, pull.Head = true, "three" })
	sync := func(wait time.Duration, closed []int, open int) {
		t.Helper()
		r.wait(wait)
		v.Begin(true)
		testkit.Must(t, v.SyncPulls(t.Context()))
		var got []int
		for _, head := range []object.ID{"one", "two", "three"} {
			got = append(got, v.ClosedOn(head)...)
		}
		if !slices.Equal(got, closed) || len(v.OpenPulls()) != open {
			t.Errorf("%v are closed, and %+v open", got, v.OpenPulls())
		}
	}
	listed := v.Listed()
	sync(0, []int{1}, 1)
	delete(r.pulls, 3)
	sync(time.Second, []int{1}, 1)
	sync(6*longestLife, nil, 0)
	if !v.Listed().After(listed) {
		t.Error("Listed does not tell of the new listing")
	}
}

func TestARetargetShowsAtOnceUnlessItFailed(t *testing.T) {
	r, v := newRemote(t)
	testkit.Must(t, v.SyncPulls(t.Context()))
	v.Prefetch(t.Context(), []int{1, 2})
	r.failing, r.reads = "retarget 2", nil
	testkit.Must(t, v.Retarget(t.Context(), 1, "next"))
	err := v.Retarget(t.Context(), 2, "next")
	if open := v.OpenPulls(); !errors.Is(err, errDown) || open[0].Base != "next" || open[1].Base != "" {
		t.Errorf("it gave %v, and left %+v", err, open)
	}
	v.Prefetch(t.Context(), []int{1, 2})
	r.wantReads("retarget 1", "retarget 2", "reviews 1")
}
