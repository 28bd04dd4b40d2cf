package hosted

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/roles"
	"landbot/internal/forge/view"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

// site is a real repository with pull requests, on which alice is a worker.
type site struct {
	forge.Repo
	server   *testkit.Git
	pulls    map[int]forge.Pull
	now      time.Time
	comments error // what reading them gives
}

func (s *site) all() []forge.Pull { return slices.Collect(maps.Values(s.pulls)) }

func (s *site) OpenPulls(context.Context) ([]forge.Pull, error) {
	return slices.DeleteFunc(s.all(), func(pull forge.Pull) bool { return !pull.Open }), nil
}

func (s *site) PullsSince(context.Context, time.Time) ([]forge.Pull, error) { return s.all(), nil }

func (s *site) Pull(_ context.Context, number int) (forge.Pull, error) { return s.pulls[number], nil }

func (s *site) Comments(context.Context, int) ([]forge.Text, error) {
	return []forge.Text{{Author: "alice", Body: "EPIC wc-2 BLOCKED no key"}, {Author: "eve", Body: "EPIC wc-9 BLOCKED"}}, s.comments
}

// add gives a pull request the next number and a new head.
func (s *site) add(pull forge.Pull) object.ID {
	pull.Number, pull.Base, pull.Head = len(s.pulls)+1, "main", s.server.Commit("Work", nil)
	s.pulls[pull.Number] = pull
	s.server.Run("update-ref", mirror.PullRef(pull.Number), string(pull.Head))
	return pull.Head
}

func newSite(t *testing.T) (*site, *Repo) {
	s := &site{server: testkit.NewGit(t), pulls: map[int]forge.Pull{}, now: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)}
	s.server.Commit("Start", nil)
	return s, &Repo{
		View: view.New(s, func() time.Time { return s.now }), API: s, Roles: &roles.Roles{},
		Policies: config.Policies{{Branches: []string{"main"}, Workers: []string{"alice"}}},
		Mirror: &mirror.Mirror{
			Dir:    filepath.Join(t.TempDir(), "mirror"),
			Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: s.server.Dir}, nil },
		},
	}
}

func TestOnlyWorkersOpenPullRequestsHaveHeadsToWaitFor(t *testing.T) {
	s, r := newSite(t)
	s.add(forge.Pull{Author: "alice", Open: true, Branch: "work"})
	forked := s.add(forge.Pull{Author: "alice", Open: true, Branch: "work", Fork: true})
	s.add(forge.Pull{Author: "eve", Open: true, Fork: true})
	s.add(forge.Pull{Author: "alice", Branch: "main"})
	pushed := s.server.Commit("The forge does not show this yet", nil)
	s.server.Run("branch", "work")
	testkit.Must(t, r.SyncPulls(t.Context()))
	pulls, err := r.WorkerPulls(t.Context())
	testkit.Must(t, errors.Join(err, r.Mirror.Refresh(t.Context(), Forks(pulls)...)))
	if !slices.Equal(Forks(pulls), []int{2}) || !maps.Equal(r.Heads(pulls), map[object.ID]int{pushed: 1, forked: 2}) {
		t.Errorf("the forks are %v, and the heads %v", Forks(pulls), r.Heads(pulls))
	}
}

func TestClosedAtFindsWorkersAbandonedPullRequests(t *testing.T) {
	s, r := newSite(t)
	commits := []object.ID{
		s.add(forge.Pull{Author: "alice", Branch: "first"}), s.add(forge.Pull{Author: "eve"}),
		s.add(forge.Pull{Author: "alice", Merged: true}), s.add(forge.Pull{Author: "alice", Open: true}),
	}
	s.add(forge.Pull{Author: "alice", Branch: "elsewhere"})
	testkit.Must(t, errors.Join(r.Mirror.Refresh(t.Context()), r.SyncPulls(t.Context())))
	var want []checks.ClosedPull
	wantAlso := func(number int, branch string) {
		t.Helper()
		want = append(want, checks.ClosedPull{Number: number, Branch: branch, Epics: []protocol.EpicID{"wc-2"}})
		got, err := r.ClosedAt(t.Context(), commits)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}

	s.comments = errors.New("502")
	if got, err := r.ClosedAt(t.Context(), commits); err == nil {
		t.Errorf("with the comments unknown it gave %+v", got)
	}
	s.comments = nil
	wantAlso(1, "first")

	for _, later := range []time.Duration{time.Minute, 2 * time.Hour} { // before the next whole listing, and after it
		commits, s.now = append(commits, s.add(forge.Pull{Author: "alice", Branch: "later"})), s.now.Add(later)
		r.Begin(true)
		testkit.Must(t, r.SyncPulls(t.Context()))
		wantAlso(len(s.pulls), "later")
	}
}
