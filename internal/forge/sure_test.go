package forge

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

var (
	err404 error = &StatusError{Code: http.StatusNotFound, Err: errors.New("404")}
	err502 error = &StatusError{Code: http.StatusBadGateway, Err: errors.New("502")}
)

// scripted is a repository whose calls give these errors in turn, and then succeed.
type scripted struct {
	id    int64
	errs  []error
	calls []string
}

func (s *scripted) next(call string) (err error) {
	s.calls = append(s.calls, call)
	if len(s.errs) > 0 {
		err, s.errs = s.errs[0], s.errs[1:]
	}
	return err
}

type ctx = context.Context

func (s *scripted) ask() error    { return s.next("ask") }
func (s *scripted) pulls() []Pull { return []Pull{{RepoID: s.id}} }

func (s *scripted) Repository(ctx) (Repository, error) {
	return Repository{ID: s.id}, s.next("repository")
}
func (s *scripted) Remote(ctx) (git.Remote, error)             { return git.Remote{}, s.ask() }
func (s *scripted) OpenPulls(ctx) ([]Pull, error)              { return s.pulls(), s.ask() }
func (s *scripted) PullsSince(ctx, time.Time) ([]Pull, error)  { return s.pulls(), s.ask() }
func (s *scripted) Pull(ctx, int) (Pull, error)                { return s.pulls()[0], s.ask() }
func (s *scripted) Comments(ctx, int) ([]Text, error)          { return nil, s.ask() }
func (s *scripted) Issues(ctx, IssueFilter) ([]Issue, error)   { return nil, s.ask() }
func (s *scripted) Issue(ctx, int) (Issue, error)              { return Issue{}, s.ask() }
func (s *scripted) Reviews(ctx, int) ([]Review, error)         { return nil, s.ask() }
func (s *scripted) Checks(ctx, object.ID) ([]Check, error)     { return nil, s.ask() }
func (s *scripted) Protection(ctx, string) (Protection, error) { return Protection{}, s.ask() }
func (s *scripted) IsProtected(ctx, string) (bool, error)      { return false, s.ask() }
func (s *scripted) Settings(ctx) (Settings, error)             { return Settings{}, s.ask() }
func (s *scripted) Labeler(ctx, int, string) (Account, error)  { return Account{}, s.ask() }
func (s *scripted) Comment(ctx, int, string) (int64, error)    { return 0, s.ask() }
func (s *scripted) EditComment(ctx, int64, string) error       { return s.ask() }
func (s *scripted) SetStatus(ctx, object.ID, Status) error     { return s.ask() }
func (s *scripted) MarkMerged(ctx, int, object.ID) error       { return s.ask() }
func (s *scripted) Retarget(ctx, int, string) error            { return s.ask() }
func (s *scripted) EnsureLabel(ctx, string) error              { return s.ask() }
func (s *scripted) AddLabel(ctx, int, string) error            { return s.ask() }
func (s *scripted) Close(ctx, int) error                       { return s.ask() }

func (s *scripted) CommentsSince(ctx, time.Time) ([]Text, time.Time, error) {
	return nil, time.Time{}, s.ask()
}

func (s *scripted) CreateIssue(ctx, string, string, []string) (Issue, error) { return Issue{}, s.ask() }

const ownID, otherID = 7, 8

func sure(repo *scripted) Sure {
	return Sure{Repo: repo, Is: func(_ context.Context, id int64) error {
		if id != ownID {
			return ErrReplaced
		}
		return nil
	}}
}

// call runs a method by its name, so that one which Repo gains is tested without a change here.
func call(t *testing.T, s Sure, name string) error {
	method := reflect.ValueOf(s).MethodByName(name)
	args := []reflect.Value{reflect.ValueOf(t.Context())}
	for i := 1; i < method.Type().NumIn(); i++ {
		args = append(args, reflect.Zero(method.Type().In(i)))
	}
	results := method.Call(args)
	err, _ := results[len(results)-1].Interface().(error)
	return err
}

func TestA404CountsOnlyAfterTheRepositoryHasShownItself(t *testing.T) {
	// Issues can be turned off, so that a 404 is its usual answer. Of the others no caller loses anything by a 404.
	exempt := []string{"Repository", "Issues", "CommentsSince", "Protection", "IsProtected", "Settings", "Remote"}
	for name, row := range map[string]struct {
		id    int64
		errs  []error
		want  error
		calls string
	}{
		"an answer costs one call":        {ownID, nil, nil, "ask"},
		"another error is never repeated": {ownID, []error{err502}, err502, "ask"},
		"the thing is gone":               {ownID, []error{err404, nil, err404}, ErrNotFound, "ask repository ask"},
		"access has just come back":       {ownID, []error{err404}, nil, "ask repository ask"},
		"the repository is hidden":        {ownID, []error{err404, err404}, ErrUnreachable, "ask repository"},
		"the forge cannot say":            {ownID, []error{err404, err502}, err502, "ask repository"},
		"another repository has the name": {otherID, []error{err404}, ErrReplaced, "ask repository"},
	} {
		for method := range reflect.TypeFor[Repo]().Methods() {
			if slices.Contains(exempt, method.Name) {
				continue
			}
			repo := &scripted{id: row.id, errs: row.errs}
			err := call(t, sure(repo), method.Name)
			saysGone, isGone := errors.Is(err, ErrNotFound), errors.Is(row.want, ErrNotFound)
			if !errors.Is(err, row.want) || saysGone != isGone || strings.Join(repo.calls, " ") != row.calls {
				t.Errorf("%s: %s gave %v after %q", name, method.Name, err, repo.calls)
			}
		}
	}
}

func TestAnotherRepositorysPullRequestsAreNotBelieved(t *testing.T) {
	for _, method := range []string{"Repository", "OpenPulls", "PullsSince", "Pull"} {
		if err := call(t, sure(&scripted{id: otherID}), method); !errors.Is(err, ErrReplaced) {
			t.Errorf("%s gave %v", method, err)
		}
		if err := call(t, Sure{Repo: &scripted{id: otherID}}, method); err != nil {
			t.Errorf("with no id to hold it to, %s gave %v", method, err)
		}
	}
}
