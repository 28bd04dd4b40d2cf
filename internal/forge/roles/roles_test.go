package roles

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/test/testkit"
)

var errDown = errors.New("502")

// site is a forge's accounts and one team, with a store for pins and a clock.
type site struct {
	forge.Forge
	mu       sync.Mutex
	accounts map[string]int64 // those that can be looked up
	team     []string
	failing  string // the login about which the forge gives errors
	asked    int
	kept     life.Pins
	keepErr  error
	now      time.Time
}

func newSite() *site {
	return &site{accounts: map[string]int64{"alice": 1, "dave": 4}, kept: life.Pins{}, now: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)}
}

// start is a new process on the same store.
func (s *site) start() *Roles {
	return &Roles{Forge: s, Keeper: s, Now: func() time.Time { return s.now }}
}

func (s *site) Account(_ context.Context, login string) (forge.Account, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	id, found := s.accounts[strings.ToLower(login)]
	switch {
	case login == s.failing:
		return forge.Account{}, errDown
	case !found:
		return forge.Account{}, forge.ErrNotFound
	}
	return account(login, id), nil
}

func (s *site) InTeam(_ context.Context, _, login string) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	if login == s.failing {
		return false, errDown
	}
	return slices.Contains(s.team, login), nil
}

func (s *site) Keep(_ context.Context, pins life.Pins) (life.Pins, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keepErr != nil {
		return nil, s.keepErr
	}
	for login, id := range pins {
		if s.kept[login] == 0 {
			s.kept[login] = id
		}
	}
	return maps.Clone(s.kept), nil
}

func account(login string, id int64) life.Account { return life.Account{Login: login, ID: id} }

var policy = &config.Repo{Workers: []string{"Alice", "acme/agents"}, Coordinators: []string{"hidden"}, Owners: []string{"dave"}}

// wantRoles compares an account's roles, in words.
func wantRoles(t *testing.T, r *Roles, who life.Account, want string) {
	t.Helper()
	speaker, err := r.Speaker(t.Context(), policy, who)
	var words []string
	for word, holds := range map[string]bool{
		"worker": speaker.Worker, "coordinator": speaker.Coordinator, "owner": speaker.Owner,
		fmt.Sprint("took from ", speaker.TookFrom): speaker.TookFrom != 0,
	} {
		if holds {
			words = append(words, word)
		}
	}
	if got := strings.Join(words, ", "); err != nil || got != want || speaker.Account != who {
		t.Errorf("%v is %q (%v), want %q", who, got, err, want)
	}
}

func TestARoleStaysWithTheAccountThatFirstHadTheLogin(t *testing.T) {
	s := newSite()
	s.team = []string{"ghost"}
	first := s.start()
	testkit.Must(t, first.Pin(t.Context(), policy.Logins()))
	s.accounts["dave"] = 66
	restarted := s.start()
	testkit.Must(t, restarted.Pin(t.Context(), policy.Logins()))
	for _, r := range []*Roles{first, restarted} {
		wantRoles(t, r, account("ALICE", 1), "worker")
		wantRoles(t, r, account("david", 4), "owner")
		wantRoles(t, r, account("Dave", 66), "took from 4")
		wantRoles(t, r, account("dave", 0), "owner") // a row stored without an id
		wantRoles(t, r, account("dave", life.Ghost), "")
		wantRoles(t, r, account("ghost", life.Ghost), "")
		wantRoles(t, r, account("eve", 5), "")
		wantRoles(t, r, life.Account{}, "")
	}
	if !maps.Equal(s.kept, life.Pins{"alice": 1, "dave": 4}) {
		t.Errorf("the store holds %v", s.kept)
	}
}

func TestTheConfigsIDsWin(t *testing.T) {
	s := newSite()
	s.kept["dave"] = 4
	stored := s.start()
	stored.IDs = life.Pins{"dave": 66}
	for _, r := range []*Roles{stored, {IDs: stored.IDs}} {
		wantRoles(t, r, account("dave", 4), "took from 66")
		wantRoles(t, r, account("dave", 66), "owner")
		wantRoles(t, r, account("alice", 1), "worker")
	}
}

func TestAHiddenLoginIsPinnedWhenItsHolderFirstShows(t *testing.T) {
	s := newSite()
	r, replica := s.start(), s.start()
	testkit.Must(t, errors.Join(r.Pin(t.Context(), policy.Logins()), replica.Pin(t.Context(), policy.Logins())))
	wantRoles(t, r, account("hidden", life.Ghost), "")
	wantRoles(t, r, account("Hidden", 3), "coordinator")
	for _, later := range []*Roles{r, replica, s.start()} {
		wantRoles(t, later, account("hidden", 66), "took from 3")
	}
}

func TestAFailedLookupIsReportedAndHoldsUpNoOtherPin(t *testing.T) {
	s := newSite()
	s.failing = "alice"
	r := s.start()
	err := r.Pin(t.Context(), []string{"alice", "Dave"})
	if !errors.Is(err, errDown) || !maps.Equal(s.kept, life.Pins{"dave": 4}) {
		t.Errorf("got %v, and the store holds %v", err, s.kept)
	}
	s.failing, s.asked = "", 0
	testkit.Must(t, r.Pin(t.Context(), []string{"alice", "Dave"}))
	if s.kept["alice"] != 1 || s.asked != 1 {
		t.Errorf("after %d more lookups the store holds %v", s.asked, s.kept)
	}
}

func TestPinsThatCannotBeReadGiveNoRole(t *testing.T) {
	s := newSite()
	s.kept["dave"], s.keepErr = 4, errDown
	r := s.start()
	speaker, err := r.Speaker(t.Context(), policy, account("dave", 66))
	if !errors.Is(err, errDown) || speaker.HasRole() {
		t.Errorf("got %+v, %v", speaker, err)
	}
	s.keepErr = nil
	wantRoles(t, r, account("dave", 66), "took from 4")
}

func TestAnAnswerAboutATeamIsBelievedForAMinute(t *testing.T) {
	s, bob := newSite(), account("bob", 2)
	r := s.start()
	s.team, s.failing = []string{"bob"}, "bob"
	if _, err := r.Speaker(t.Context(), policy, bob); !errors.Is(err, errDown) {
		t.Errorf("a failed lookup gave %v", err)
	}
	s.failing = ""
	wantRoles(t, r, bob, "worker")
	s.team, s.now = nil, s.now.Add(membershipLife)
	wantRoles(t, r, bob, "worker")
	wantRoles(t, r, account("bob", 66), "")
	s.now = s.now.Add(time.Second)
	wantRoles(t, r, bob, "")
}

func TestARuleWithAUserFollowsTheAccount(t *testing.T) {
	s := newSite()
	s.team, s.kept["alice"] = []string{"bob"}, 1
	ruled := &config.Repo{Rules: []config.Rule{{Epic: "own", User: "alice"}, {Epic: "team", User: "acme/agents"}, {Epic: "any"}}}
	for who, want := range map[life.Account][]string{
		account("alicia", 1): {"own", "any"}, account("alice", 66): {"any"}, account("bob", 2): {"team", "any"},
	} {
		rules, err := s.start().Rules(t.Context(), ruled, who)
		if err != nil || !slices.EqualFunc(rules, want, func(rule config.Rule, epic string) bool { return rule.Epic == epic }) {
			t.Errorf("%v has %+v (%v), want %q", who, rules, err, want)
		}
	}
	s.failing = "bob"
	if rules, err := s.start().Rules(t.Context(), ruled, account("bob", 2)); !errors.Is(err, errDown) {
		t.Errorf("with the team unknown, bob has %+v", rules)
	}
}

func TestOfManyWhoShowAtOnceOnlyOneGetsALogin(t *testing.T) {
	s := newSite()
	r := s.start()
	speakers := make([]life.Speaker, 16)
	var all sync.WaitGroup
	for i := range speakers {
		all.Go(func() {
			speaker, err := r.Speaker(t.Context(), policy, account("hidden", int64(100+i)))
			speakers[i] = speaker
			if err := errors.Join(err, r.Pin(t.Context(), policy.Logins())); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	holders := slices.DeleteFunc(speakers, func(speaker life.Speaker) bool { return !speaker.Coordinator })
	if len(holders) != 1 || holders[0].ID != s.kept["hidden"] {
		t.Errorf("%+v hold the role, and the store has %v", holders, s.kept)
	}
}
