package followup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

// tidying is Branches on a scripted forge that notes each call, with a clock that the test moves.
type tidying struct {
	forge.Repo
	t        *testing.T
	branches *Branches
	now      time.Time
	calls    []string

	settings  forge.Settings
	protected bool
	open      []forge.Pull
	state     life.State
	failing   map[string]error // by call
}

func newTidying(t *testing.T, db *store.Store) *tidying {
	s := &tidying{t: t, now: noon, state: life.Landed, failing: map[string]error{}, settings: forge.Settings{DefaultBranch: "trunk", DeleteMerged: true}}
	s.branches = &Branches{
		Repo: t.Name(), Policies: config.Policies{{Branches: []string{"main"}}}, Store: db, API: s, Now: func() time.Time { return s.now },
		Delete: func(context.Context, string, object.ID) error { return s.call("delete") },
	}
	return s
}

func (s *tidying) call(name string) error {
	s.calls = append(s.calls, name)
	return s.failing[name]
}

func (s *tidying) Settings(context.Context) (forge.Settings, error) {
	return s.settings, s.call("settings")
}

func (s *tidying) IsProtected(context.Context, string) (bool, error) {
	return s.protected, s.call("branch")
}

func (s *tidying) OpenPulls(context.Context) ([]forge.Pull, error) { return s.open, s.call("pulls") }

func (s *tidying) land(branch string) {
	ctx, b := s.t.Context(), s.branches
	request := life.Request{Repo: b.Repo, Answer: life.Answer{Key: branch, Epic: "wc-1", Base: "main"}}
	testkit.Must(s.t, b.Store.Write(ctx, func(tx *store.Tx) error { return statustest.Move(ctx, tx, &request, s.state) }))
	testkit.Must(s.t, (&Followup{Repo: b.Repo, Store: b.Store}).noteSpent(ctx, spentBranch{Request: branch, Name: branch, Noted: s.now}))
	s.now = s.now.Add(time.Millisecond)
}

// run makes passes until none is due within the span, and returns their calls.
func (s *tidying) run(span time.Duration) string {
	s.calls = nil
	for end := s.now.Add(span); ; {
		again, _ := s.branches.Pass(s.t.Context())
		if again > end.Sub(s.now) {
			return strings.Join(s.calls, " ")
		}
		s.now = s.now.Add(again)
	}
}

func (s *tidying) wantIdle() {
	s.t.Helper()
	if again, err := s.branches.Pass(s.t.Context()); again != loop.Never || err != nil {
		s.t.Errorf("more is due in %v, with %v", again, err)
	}
}

func TestWhatBecomesOfASpentBranch(t *testing.T) {
	const all = "settings branch pulls delete"
	db := newStore(t)
	for name, row := range map[string]struct {
		branch  string
		arrange func(*tidying)
		want    string
	}{
		"it is deleted":            {"work", func(*tidying) {}, all},
		"a fork's has its name":    {"work", func(s *tidying) { s.open = []forge.Pull{{Branch: "work", Fork: true}} }, all},
		"it has moved":             {"work", func(s *tidying) { s.failing["delete"] = git.ErrMoved }, all},
		"the forge declines":       {"work", func(s *tidying) { s.failing["delete"] = &git.RejectedError{} }, all},
		"the setting is off":       {"work", func(s *tidying) { s.settings.DeleteMerged = false }, "settings"},
		"it is the default branch": {"trunk", func(*tidying) {}, "settings"},
		"it is governed":           {"main", func(*tidying) {}, "settings"},
		"landbot only observes":    {"work", func(s *tidying) { s.branches.Policies[0].Observe = true }, "settings"},
		"it was reverted":          {"work", func(s *tidying) { s.state = life.Reverted }, "settings"},
		"it is protected":          {"work", func(s *tidying) { s.protected = true }, "settings branch"},
		"it is gone":               {"work", func(s *tidying) { s.failing["branch"] = forge.ErrNotFound }, "settings branch"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTidying(t, db)
			row.arrange(s)
			s.land(row.branch)
			if got := s.run(time.Hour); got != row.want {
				t.Errorf("it called %q, want %q", got, row.want)
			}
			s.wantIdle()
		})
	}
}

func TestTriesEndWithinMinutes(t *testing.T) {
	db, down := newStore(t), errors.New("502")
	for name, row := range map[string]struct {
		open    forge.Pull
		failing string
		last    string // the last call of each try
	}{
		"a pull request targets it": {open: forge.Pull{Base: "work"}, last: "pulls"},
		"a pull request is from it": {open: forge.Pull{Branch: "work"}, last: "pulls"},
		"no settings":               {failing: "settings", last: "settings"},
		"no protection":             {failing: "branch", last: "branch"},
		"no list":                   {failing: "pulls", last: "pulls"},
		"no deletion":               {failing: "delete", last: "delete"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTidying(t, db)
			s.open, s.failing[row.failing] = []forge.Pull{row.open}, down
			s.land("work")
			got := s.run(10 * time.Minute)
			if strings.Count(got, row.last) != branchTries || row.last != "delete" && slices.Contains(s.calls, "delete") {
				t.Errorf("it called %q", got)
			}
			s.wantIdle()
		})
	}
}

func TestLandingsShareAReadOfTheSettingButNeverAnOlderOne(t *testing.T) {
	s := newTidying(t, newStore(t))
	s.settings.DeleteMerged = false
	s.land("one")
	s.land("two")
	if got := s.run(time.Second); got != "settings" {
		t.Errorf("with the setting off it called %q", got)
	}
	s.wantIdle()
	s.settings.DeleteMerged = true
	s.land("three")
	s.land("four")
	if got := s.run(settingsPause / 2); got != "" {
		t.Errorf("just after a read it called %q", got)
	}
	if got := s.run(time.Minute); got != "settings branch pulls delete branch delete" {
		t.Errorf("with the setting on it called %q", got)
	}
}

func newStore(t *testing.T) *store.Store {
	db, err := store.Open(t.Context(), "", t.TempDir())
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}
