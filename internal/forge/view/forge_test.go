package view

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/test/testkit"
)

var (
	errDown = errors.New("502")
	unit    = []ci.Required{{Name: "unit"}}
)

// remote is a forge that notes each read. Its clock moves a little whenever it is looked at.
type remote struct {
	forge.Repo
	t *testing.T

	mu         sync.Mutex
	time       time.Time
	reads      []string
	failing    string // the read that gives errDown
	pulls      map[int]forge.Pull
	reviews    map[int][]forge.Review
	checks     map[object.ID][]ci.Check
	protection forge.Protection
}

// newRemote has the open pull requests 1 and 2, each approved and green at its head.
func newRemote(t *testing.T) (*remote, *View) {
	r := &remote{
		t: t, time: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC), protection: forge.Protection{Approvals: 1},
		pulls: map[int]forge.Pull{}, reviews: map[int][]forge.Review{}, checks: map[object.ID][]ci.Check{},
	}
	for number, head := range map[int]object.ID{1: "one", 2: "two"} {
		r.edit(number, func(pull *forge.Pull) { pull.Open, pull.Head = true, head })
		r.reviews[number] = []forge.Review{{Text: forge.Text{Author: "dave"}, Verdict: forge.Approved, Commit: head, Writer: true}}
		r.checks[head] = []ci.Check{{Name: "unit", State: ci.Success}}
	}
	v := New(r, r.now)
	v.Begin(true)
	return r, v
}

func (r *remote) now() time.Time { return r.wait(time.Millisecond) }

func (r *remote) wait(span time.Duration) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.time = r.time.Add(span)
	return r.time
}

func (r *remote) edit(number int, edit func(*forge.Pull)) {
	pull := r.pulls[number]
	pull.Number, pull.Updated = number, r.now().Truncate(time.Second)
	edit(&pull)
	r.pulls[number] = pull
}

func (r *remote) read(what string, exists bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads = append(r.reads, what)
	switch {
	case what == r.failing:
		return errDown
	case !exists:
		return forge.ErrNotFound
	}
	return nil
}

func (r *remote) Retarget(_ context.Context, number int, _ string) error {
	return r.read(fmt.Sprint("retarget ", number), true)
}

// wantReads compares the reads since the last call, in any order.
func (r *remote) wantReads(want ...string) {
	r.t.Helper()
	slices.Sort(r.reads)
	if !slices.Equal(r.reads, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("it read [%s], want [%s]", strings.Join(r.reads, ", "), strings.Join(want, ", "))
	}
	r.reads = nil
}

func answer[T any](value T, err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return value, nil
}

func (r *remote) list(what string, keep func(forge.Pull) bool) ([]forge.Pull, error) {
	var pulls []forge.Pull
	for _, pull := range r.pulls {
		if keep(pull) {
			pulls = append(pulls, pull)
		}
	}
	return answer(pulls, r.read(what, true))
}

func (r *remote) OpenPulls(context.Context) ([]forge.Pull, error) {
	return r.list("open pulls", func(pull forge.Pull) bool { return pull.Open })
}

func (r *remote) PullsSince(_ context.Context, since time.Time) ([]forge.Pull, error) {
	return r.list("changed pulls", func(pull forge.Pull) bool { return !pull.Updated.Before(since) })
}

func (r *remote) Pull(_ context.Context, number int) (forge.Pull, error) {
	pull, exists := r.pulls[number]
	return answer(pull, r.read(fmt.Sprint("pull ", number), exists))
}

func (r *remote) Reviews(_ context.Context, number int) ([]forge.Review, error) {
	reviews, exists := r.reviews[number]
	return answer(reviews, r.read(fmt.Sprint("reviews ", number), exists))
}

func (r *remote) Checks(_ context.Context, commit object.ID) ([]ci.Check, error) {
	reported, exists := r.checks[commit]
	return answer(slices.Clone(reported), r.read("checks "+string(commit), exists))
}

func (r *remote) Protection(context.Context, string) (forge.Protection, error) {
	return answer(r.protection, r.read("protection", true))
}

// facts is what a lander learns about pull request 1 at its first head.
type facts struct {
	open                bool
	required, approvals int
	check               ci.State
}

var good = facts{open: true, required: 1, approvals: 1, check: ci.Success}

func gather(ctx context.Context, v *View) (facts, error) {
	pull, pullErr := v.Pull(ctx, 1)
	required, _, protectionErr := v.Protection(ctx, "main")
	results, checksErr := v.Checks(ctx, "one", unit)
	reviews, reviewsErr := v.ReviewsOf(ctx, 1)
	return facts{pull.Open, required, life.TallyReviews(reviews, pull.OpenedBy(), "one", life.Approvers{}).Approvals, ci.Worst(results).State}, errors.Join(pullErr, protectionErr, checksErr, reviewsErr)
}

func wantFacts(t *testing.T, v *View, want facts) {
	t.Helper()
	got, err := gather(t.Context(), v)
	testkit.Must(t, err)
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// judged is a view in a new pass, which learned all about pull request 1 some seconds ago.
func judged(t *testing.T) (*remote, *View) {
	r, v := newRemote(t)
	wantFacts(t, v, good)
	r.wantReads("open pulls", "protection", "checks one", "reviews 1")
	r.wait(2 * justRead)
	v.Begin(false)
	return r, v
}
