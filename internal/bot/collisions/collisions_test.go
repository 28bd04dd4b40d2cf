package collisions

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/store"
	"landbot/test/testkit"
)

// office is a finder whose clock moves only when told to.
type office struct {
	project
	finder    *Finder
	now       time.Time
	uno, eins object.ID // two heads that conflict
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	db, err := store.Open(t.Context(), "", t.TempDir())
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	o := &office{project: newProject(t), now: time.Now()}
	o.uno, o.eins = o.on(o.start, testkit.Files{"a": edited("one", "uno")}), o.on(o.start, testkit.Files{"a": edited("one", "eins")})
	o.finder = &Finder{Repo: "acme/a", Store: db, Now: func() time.Time { return o.now }}
	return o
}

func (o *office) step(pulls []Pull) error {
	return o.finder.Step(o.t.Context(), git.Open(o.Dir), pulls)
}

// stepWithoutGit fails the test if a step so much as starts git.
func (o *office) stepWithoutGit(pulls []Pull) {
	o.t.Helper()
	testkit.Must(o.t, o.finder.Step(o.t.Context(), git.Open(o.t.TempDir()), pulls))
}

func (o *office) wantKeys(want ...string) {
	o.t.Helper()
	var keys []string
	for _, notice := range o.notices() {
		keys = append(keys, strings.TrimPrefix(notice.Key, keyPrefix))
	}
	if !slices.Equal(keys, want) {
		o.t.Fatalf("told %q, want %q", keys, want)
	}
}

func (o *office) notices() []store.Notice {
	notices, err := o.finder.Store.UnsentNotices(o.t.Context(), o.finder.Repo)
	testkit.Must(o.t, err)
	return notices
}

func TestAPairIsTriedOncePerPushAndToldOnce(t *testing.T) {
	o := newOffice(t)
	acht := o.on(o.start, testkit.Files{"a": edited("eight", "acht")})
	testkit.Must(t, o.step(o.pulls(o.start, o.uno, acht)))
	o.stepWithoutGit(o.pulls(o.start, o.uno, acht, o.on(o.start, testkit.Files{"b": ""})))
	o.wantKeys()

	testkit.Must(t, o.step(o.pulls(o.start, o.uno, o.eins)))
	o.finder = &Finder{Repo: o.finder.Repo, Store: o.finder.Store, Now: o.finder.Now}
	for _, c := range []struct {
		second   object.ID
		standing string
	}{{o.uno, "[{[1 2] [ ] [a]}]"}, {acht, "[]"}} {
		testkit.Must(t, o.step(o.pulls(o.start, o.eins, c.second)))
		standing, err := Standing.Load(t.Context(), o.finder.Store.Reader, o.finder.Repo)
		if err != nil || fmt.Sprint(standing) != c.standing {
			t.Errorf("%v stand, want %s (%v)", standing, c.standing, err)
		}
	}
	o.wantKeys("1-with-2", "2-with-1")
}

func TestAPairThatGitFailsOnWaitsAndTheRestGoOn(t *testing.T) {
	o := newOffice(t)
	pulls := o.pulls(o.start, o.uno, o.uno, o.eins)
	pulls[0].Head = object.ID(strings.Repeat("1", 40))
	if err := o.step(pulls); err == nil || !strings.Contains(err.Error(), "#1 with #2") {
		t.Errorf("got %v", err)
	}
	o.wantKeys("2-with-3", "3-with-2")
	o.stepWithoutGit(pulls)
	o.now = o.now.Add(retryAfter)
	if o.step(pulls) == nil {
		t.Error("it was not tried again")
	}
}

func TestACrowdIsToldSlowly(t *testing.T) {
	o := newOffice(t)
	two, pulls := o.pulls(o.start, o.uno, o.eins), make([]Pull, 200)
	for i := range pulls {
		pulls[i] = two[i%2]
		pulls[i].Number = i + 1
	}
	want := func(count int) {
		t.Helper()
		testkit.Must(t, o.step(pulls))
		if got := len(o.notices()); got != count {
			t.Fatalf("%d notices, want %d", got, count)
		}
	}
	o.finder.queued.add(o.now, commentsPerMinute-4)
	want(4)
	want(4)

	o.now = o.now.Add(time.Minute)
	o.finder.queued = slices.Repeat([]time.Time{o.now.Add(-time.Minute)}, commentsPerHour-2)
	want(6)
	want(6)

	o.now = o.now.Add(time.Hour)
	o.finder.Now = func() time.Time { o.now = o.now.Add(timePerStep); return o.now }
	want(8)
}

func TestOnePullRequestHearsOfFewAndTheOthersStillHearOfIt(t *testing.T) {
	heard, sweeping := told{}, Pull{Number: 1}
	for n := 1; n <= maxTold+1; n++ {
		var got []string
		for _, notice := range heard.tell(sweeping, Pull{Number: 1 + n}, []string{"a"}) {
			got = append(got, fmt.Sprint(notice.Number, strings.Contains(notice.Body, "no further")))
		}
		want := []string{fmt.Sprint(1, n == maxTold), fmt.Sprint(1+n, false)}
		if n > maxTold {
			want = want[1:]
		}
		if !slices.Equal(got, want) {
			t.Errorf("collision %d: %q, want %q", n, got, want)
		}
	}
}

func TestOnlyADeskThatAsksAndMayWriteTellsOfCollisions(t *testing.T) {
	asks := &config.Desk{Collisions: true}
	for policy, want := range map[*config.Repo]bool{{}: false, {Desk: &config.Desk{}}: false, {Desk: asks}: true, {Desk: asks, Observe: true}: false} {
		if Wanted(policy) != want {
			t.Errorf("%+v: want %t", policy, want)
		}
	}
}
