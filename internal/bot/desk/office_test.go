package desk_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/bot/desk"
	"landbot/internal/bot/followup"
	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/forge/roles"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

const (
	alice, bob, carol, dave = forgetest.Alice, forgetest.Bob, forgetest.Carol, forgetest.Dave // worker, writer, coordinator, owner

	poll = 30 * time.Second
)

var github *githubtest.Server

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "landbot-github-")
	if err == nil {
		github, err = githubtest.Start(dir, githubtest.Options{})
	}
	if err = errors.Join(err, flag.Set("test.parallel", "6")); err != nil {
		log.Fatal(err)
	}
	m.Run()
	github.Stop()
	giteatest.StopShared()
	_ = os.RemoveAll(dir)
}

// office is a desk and its followup on a forge, with a clock that moves only when told to. The
// story plays the landing loop's part, by writing to the store.
type office struct {
	forgetest.HostedRepo
	t        *testing.T
	host     forgetest.Host
	policy   *config.Repo
	db       *store.Store
	desk     *desk.Desk
	followup *followup.Followup
	api      *flaky
	now      time.Time
	thread   int
	serial   int
}

func newOffice(t *testing.T) *office { return officeOn(t, github) }

func officeOn(t *testing.T, host forgetest.Host) *office {
	t.Parallel()
	o := &office{t: t, host: host, HostedRepo: host.NewRepo(t, forgetest.RepoOptions{}), now: time.Now(), api: &flaky{}, policy: &config.Repo{
		Branches: []string{"main"}, Workers: []string{alice}, Coordinators: []string{carol}, Owners: []string{dave},
		Desk: &config.Desk{FileIssues: true, MaxReturns: 2},
	}}
	o.thread = o.OpenIssue(t, carol, "The thread", "")
	o.loseDatabase()
	return o
}

func (o *office) loseDatabase() {
	db, err := store.Open(o.t.Context(), "", o.t.TempDir())
	testkit.Must(o.t, err)
	o.t.Cleanup(func() { _ = db.Close() })
	o.db, db.Now = db, func() time.Time { return o.now }
	o.restart()
}

// restart is a new process, or another replica, on the same database.
func (o *office) restart() {
	client, err := connect.New(o.host.Config(), nil)
	testkit.Must(o.t, err)
	o.api.Repo = client.Repo(o.Name())
	o.desk = &desk.Desk{
		Repo: o.Name(), Name: o.Name(), Policies: []*config.Repo{o.policy}, Store: o.db, Forge: client, API: o.api,
		Roles: &roles.Roles{Forge: client, Now: time.Now}, Poll: func() time.Duration { return poll }, Now: o.db.Now,
	}
	o.followup = &followup.Followup{Repo: o.Name(), Store: o.db, Forge: client, API: o.api, Slowest: poll, Now: o.db.Now}
}

// speak runs the speaking loop until it rests or fails.
func (o *office) speak(health store.Health) error {
	o.t.Helper()
	testkit.Must(o.t, store.Healths.Save(o.t.Context(), o.db, o.Name(), health))
	ctx, crash := context.WithCancel(o.t.Context())
	defer crash()
	o.api.crash = crash
	for range 20 {
		fileIn, fileErr := o.desk.File(ctx)
		_, replyErr := o.followup.Pass(ctx)
		tendIn, tendErr := o.desk.Tend(ctx)
		if err := errors.Join(fileErr, replyErr, tendErr); err != nil || min(fileIn, tendIn) > time.Millisecond {
			return err
		}
	}
	o.t.Fatal("the desk never rests")
	return nil
}

func (o *office) try(after time.Duration) error {
	o.t.Helper()
	o.now = o.now.Add(after)
	return o.speak(store.Health{LastGood: o.now})
}

func (o *office) wait(time time.Duration) {
	o.t.Helper()
	testkit.Must(o.t, o.try(time))
}

func (o *office) write(change func(context.Context, *store.Tx) error) {
	o.t.Helper()
	testkit.Must(o.t, o.db.Write(o.t.Context(), func(tx *store.Tx) error { return change(o.t.Context(), tx) }))
}

func sha(seed string) object.ID { return object.ID(strings.Repeat(life.Key(seed), 2)) }

func (o *office) moment() life.Moment {
	o.serial++
	return life.Moment{At: time.Now().Truncate(time.Second), Index: o.serial}
}

// ready is a READY of wc-3. The same seed gives the same one.
func (o *office) ready(seed string) life.Request {
	return life.Request{
		Repo: o.Name(), Answer: life.Answer{Key: life.Key(seed), Epic: "wc-3", SHA: sha(seed), Base: "main"},
		Number: o.thread, Author: alice, Said: o.moment(), Heeded: true, Reply: life.Reply{Marked: true, Maybe: true},
	}
}

func (o *office) move(request life.Request, state life.State, findings ...checks.Finding) {
	o.t.Helper()
	o.write(func(ctx context.Context, tx *store.Tx) error {
		if err := statustest.Move(ctx, tx, &request, state, findings...); err != nil || state != life.Refused {
			return err
		}
		return statustest.StopAfter(ctx, tx, o.policy.MaxReturns(), request)
	})
}

func (o *office) land(seed string, handoff protocol.Handoff, change ...func(*life.Request)) life.Request {
	o.t.Helper()
	request := o.ready(seed)
	handoff.Runs = []string{"run-wc-3-1"}
	request.Merge, request.Handoff, request.Unfiled, request.Decided = sha("merge"+seed), &handoff, true, time.Now()
	for _, edit := range change {
		edit(&request)
	}
	o.move(request, life.Landed)
	return request
}

func recovered(request *life.Request) { request.Recovered = true }

func (o *office) work(edit func(*life.Epic)) {
	o.t.Helper()
	o.write(func(ctx context.Context, tx *store.Tx) error {
		return statustest.EditEpic(ctx, tx, o.Name(), "wc-3", func(epic *life.Epic) {
			epic.Thread, epic.Worker = o.thread, alice
			edit(epic)
		})
	})
}

func (o *office) ask(texts ...string) {
	o.t.Helper()
	o.work(func(epic *life.Epic) {
		epic.Questions = nil
		for _, text := range texts {
			epic.Questions = append(epic.Questions, protocol.Question{Text: text})
		}
	})
}

func (o *office) block(reason string, said life.Moment) {
	o.t.Helper()
	o.write(func(ctx context.Context, tx *store.Tx) error {
		return tx.Apply(ctx, o.Name(), life.Changes{Rows: life.Rows{Lines: []life.Line{{
			Line: protocol.Line{Verb: protocol.Blocked, Epic: "wc-3", Reason: reason}, Key: fmt.Sprint(said.Index), By: alice, Said: said,
		}}}})
	})
	o.work(func(epic *life.Epic) { epic.State, epic.Reason = life.EpicBlocked, reason })
}

func (o *office) answer(card forge.Issue, text string) {
	o.Comment(o.t, dave, card.Number, text)
	o.AddLabel(o.t, dave, card.Number, "answered")
}

func (o *office) summary(request life.Request) string {
	o.t.Helper()
	stored, _, err := o.db.Request(o.t.Context(), o.Name(), request.Key)
	testkit.Must(o.t, err)
	return strings.Join(stored.FollowUps, "\n")
}

func labelled(t *testing.T, repo forgetest.Observer, label string) []forge.Issue {
	return slices.DeleteFunc(repo.Issues(t), func(issue forge.Issue) bool { return !slices.Contains(issue.Labels, label) })
}

func (o *office) wantLabelled(label string, count int) []forge.Issue {
	o.t.Helper()
	issues := labelled(o.t, o, label)
	if len(issues) != count {
		o.t.Fatalf("%d issues are labelled %s, want %d: %+v", len(issues), label, count, issues)
	}
	return issues
}

func (o *office) wantOpen(open bool, numbers ...int) {
	o.t.Helper()
	for _, issue := range o.Issues(o.t) {
		if slices.Contains(numbers, issue.Number) && issue.Open != open {
			o.t.Errorf("#%d, %q: open is %v", issue.Number, issue.Title, issue.Open)
		}
	}
}

// wantSaid makes sure that so many of landbot's comments hold the words, and returns them.
func (o *office) wantSaid(number int, words string, count int) string {
	o.t.Helper()
	var all, found []string
	for _, comment := range o.Comments(o.t, number) {
		all = append(all, comment.Body)
		if strings.Contains(comment.Body, words) && strings.Contains(comment.Body, "<!-- landbot:") {
			found = append(found, comment.Body)
		}
	}
	if len(found) != count {
		o.t.Fatalf("#%d has %q %d times, want %d: %q", number, words, len(found), count, all)
	}
	return strings.Join(found, "\n")
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

// flaky crashes the process at one of its writes.
type flaky struct {
	forge.Repo
	crashAt     int // counted from 1
	afterEffect bool
	writes      int
	crash       func()
}

func (f *flaky) write(do func() error) error {
	f.writes++
	if f.writes != f.crashAt {
		return do()
	}
	defer f.crash()
	if f.afterEffect {
		return errors.Join(do(), context.Canceled)
	}
	return context.Canceled
}

func (f *flaky) CreateIssue(ctx context.Context, title, body string, labels []string) (issue forge.Issue, err error) {
	err = f.write(func() error { issue, err = f.Repo.CreateIssue(ctx, title, body, labels); return err })
	return issue, err
}

func (f *flaky) Comment(ctx context.Context, number int, body string) (id int64, err error) {
	err = f.write(func() error { id, err = f.Repo.Comment(ctx, number, body); return err })
	return id, err
}

func (f *flaky) AddLabel(ctx context.Context, number int, label string) error {
	return f.write(func() error { return f.Repo.AddLabel(ctx, number, label) })
}

func (f *flaky) Close(ctx context.Context, number int) error {
	return f.write(func() error { return f.Repo.Close(ctx, number) })
}

// SetStatus does nothing: the office's shas are made up.
func (f *flaky) SetStatus(context.Context, object.ID, forge.Status) error { return nil }
