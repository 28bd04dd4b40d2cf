package demo

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

const (
	repoID       = 1
	botLogin     = "landbot"
	secretHeader = "X-Demo-Secret"
)

// toyForge keeps the pull requests of one local bare repository in memory. It is both the
// forge.Forge and its only forge.Repo. It has no issues, reviews, CI or teams.
type toyForge struct {
	url        string // of its own pages
	origin     string
	secret     string
	webhookURL string

	mu       sync.Mutex
	pulls    []forge.Pull // by number, from 1
	comments []forge.Text // by id, from 1
	statuses map[object.ID]string
}

var errNoIssues = errors.New("the demo's forge has no issues")

func (f *toyForge) Self(context.Context) (string, error) { return botLogin, nil }

func (f *toyForge) Account(_ context.Context, login string) (forge.Account, error) {
	return forge.Account{Login: login, ID: accountID(login)}, nil
}

// accountID derives an id from the login: here every login is taken, and none changes hands.
func accountID(login string) int64 {
	return 1 + int64(crc32.ChecksumIEEE([]byte(strings.ToLower(login))))
}

func (f *toyForge) Repository(context.Context) (forge.Repository, error) {
	return forge.Repository{ID: repoID, Name: repoName}, nil
}

func (f *toyForge) Repositories(context.Context) ([]forge.Repository, error) {
	return []forge.Repository{{ID: repoID, Name: repoName}}, nil
}

func (f *toyForge) Repo(string) forge.Repo { return f }

func (f *toyForge) InTeam(context.Context, string, string) (bool, error) { return false, nil }

func (f *toyForge) IdlePoll(int) time.Duration { return 0 }

func (f *toyForge) ParseWebhook(header http.Header, body []byte) (event forge.Event, err error) {
	if subtle.ConstantTimeCompare([]byte(header.Get(secretHeader)), []byte(f.secret)) != 1 {
		return event, forge.ErrSignature
	}
	err = json.Unmarshal(body, &event)
	return event, err
}

func (f *toyForge) Remote(context.Context) (git.Remote, error) { return git.Remote{URL: f.origin}, nil }

// matching copies the items of one of the forge's lists that keep accepts.
func matching[T any](f *toyForge, list *[]T, keep func(T) bool) []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(*list), func(item T) bool { return !keep(item) })
}

func (f *toyForge) OpenPulls(context.Context) ([]forge.Pull, error) {
	return matching(f, &f.pulls, func(pull forge.Pull) bool { return pull.Open }), nil
}

func (f *toyForge) PullsSince(_ context.Context, since time.Time) ([]forge.Pull, error) {
	return matching(f, &f.pulls, func(pull forge.Pull) bool { return !pull.Updated.Before(since) }), nil
}

func (f *toyForge) Pull(_ context.Context, number int) (forge.Pull, error) {
	found := matching(f, &f.pulls, func(pull forge.Pull) bool { return pull.Number == number })
	if len(found) == 0 {
		return forge.Pull{}, forge.ErrNotFound
	}
	return found[0], nil
}

func (f *toyForge) CommentsSince(_ context.Context, since time.Time) ([]forge.Text, time.Time, error) {
	now := time.Now()
	return matching(f, &f.comments, func(text forge.Text) bool { return !text.Updated.Before(since) }), now, nil
}

func (f *toyForge) Comments(_ context.Context, number int) ([]forge.Text, error) {
	return matching(f, &f.comments, func(text forge.Text) bool { return text.Number == number }), nil
}

func (f *toyForge) Issues(context.Context, forge.IssueFilter) ([]forge.Issue, error) { return nil, nil }

func (f *toyForge) Issue(context.Context, int) (forge.Issue, error) {
	return forge.Issue{}, forge.ErrNotFound
}

func (f *toyForge) Reviews(context.Context, int) ([]forge.Review, error) { return nil, nil }

func (f *toyForge) Checks(context.Context, object.ID) ([]forge.Check, error) { return nil, nil }

func (f *toyForge) Protection(context.Context, string) (forge.Protection, error) {
	return forge.Protection{}, nil
}

func (f *toyForge) IsProtected(context.Context, string) (bool, error) { return false, nil }

func (f *toyForge) Settings(context.Context) (forge.Settings, error) {
	return forge.Settings{DefaultBranch: "main"}, nil
}

func (f *toyForge) Labeler(context.Context, int, string) (forge.Account, error) {
	return forge.Account{}, nil
}

func (f *toyForge) Comment(_ context.Context, number int, body string) (int64, error) {
	return f.addComment(number, botLogin, body).ID, nil
}

func (f *toyForge) EditComment(_ context.Context, id int64, body string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if id < 1 || id > int64(len(f.comments)) {
		return forge.ErrNotFound
	}
	f.comments[id-1].Body, f.comments[id-1].Updated = body, time.Now()
	return nil
}

func (f *toyForge) SetStatus(_ context.Context, commit object.ID, status forge.Status) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.statuses[commit] = status.Title
	return nil
}

func (f *toyForge) MarkMerged(_ context.Context, number int, _ object.ID) error {
	return f.editPull(number, func(pull *forge.Pull) { pull.Open, pull.Merged = false, true })
}

func (f *toyForge) Retarget(_ context.Context, number int, base string) error {
	return f.editPull(number, func(pull *forge.Pull) { pull.Base = base })
}

func (f *toyForge) Close(_ context.Context, number int) error {
	return f.editPull(number, func(pull *forge.Pull) { pull.Open = false })
}

func (f *toyForge) CreateIssue(context.Context, string, string, []string) (forge.Issue, error) {
	return forge.Issue{}, errNoIssues
}

func (f *toyForge) EnsureLabel(context.Context, string) error { return errNoIssues }

func (f *toyForge) AddLabel(context.Context, int, string) error { return errNoIssues }

func (f *toyForge) editPull(number int, edit func(*forge.Pull)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number < 1 || number > len(f.pulls) {
		return forge.ErrNotFound
	}
	edit(&f.pulls[number-1])
	f.pulls[number-1].Updated = time.Now()
	return nil
}
