package await

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestMain(m *testing.M) {
	code := m.Run()
	giteatest.StopShared()
	os.Exit(code)
}

type host interface {
	forgetest.Host
	Token(user string) string
}

// worker is Alice, waiting on her pull requests.
type worker struct {
	*world.World
	t    *testing.T
	host host
}

func onBothForges(t *testing.T, policy world.YAML, story func(worker)) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) host{
		"Gitea":  func(t *testing.T) host { return giteatest.Shared(t) },
		"GitHub": func(t *testing.T) host { return githubtest.New(t, githubtest.Options{}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := start(t)
			story(worker{world.New(t, world.Options{Host: host, Policy: policy}), t, host})
		})
	}
}

// wantWait waits for an outcome or, if state is none, takes one look.
func (w worker) wantWait(epic *world.Epic, state life.State) life.Answer {
	w.t.Helper()
	pull, err := ParseURL(epic.URL)
	testkit.Must(w.t, err)
	ctx, cancel := context.WithTimeout(w.t.Context(), 90*time.Second)
	defer cancel()
	answer, err := Waiter{Pull: pull, Token: config.Secret(w.host.Token(world.Alice)), Interval: 200 * time.Millisecond, Progress: func(string) {
		if state.Open() {
			cancel()
		}
	}}.Wait(ctx)
	if err != nil || answer.State != state {
		w.t.Fatalf("got %+v, %v; want %s", answer, err, state)
	}
	return answer
}

func TestAnEarlierRefusalNeverAnswersANewReady(t *testing.T) {
	onBothForges(t, world.YAML{"required_checks": "[ci]"}, func(w worker) {
		w.Serve()
		epic := w.Open(w.Epic("wc-1", nil))
		comment := w.Say(world.Alice, epic, "EPIC wc-1 READY "+epic.SHA.Short()+" pending")
		w.WantWords(report.Plain(w.wantWait(epic, life.Refused)), " line\n")
		w.SetCheck(w.t, world.Bob, epic.SHA, "ci", forge.Failure)
		w.EditComment(w.t, world.Alice, comment, epic.Line())
		w.WantWords(report.Plain(w.wantWait(epic, life.Refused)), " ci\n")

		w.Stop()
		w.SetCheck(w.t, world.Bob, epic.SHA, "ci", forge.Success)
		w.Ready(epic)
		w.wantWait(epic, life.New)
		w.Serve()
		if answer := w.wantWait(epic, life.Landed); answer.Merge != w.Main() {
			w.t.Errorf("landed as %s, and main is %s", answer.Merge, w.Main())
		}
	})
}

func TestOthersCannotAnswerForLandbot(t *testing.T) {
	onBothForges(t, world.YAML{"required_checks": "[ci]"}, func(w worker) {
		w.Serve()
		epic := w.Epic("wc-1", nil)
		w.OpenAs(world.Alice, epic, forgetest.PullOptions{Body: "Done.\r\n\r\n**" + epic.Line() + "**"})
		marker, _ := report.ReadMarker(w.Hears(epic, "WAITING", "ci"))
		copied := *marker.Answer
		copied.State, copied.Merge = life.Landed, w.Main()
		for _, user := range []string{world.Alice, world.Bob} {
			w.Say(user, epic, report.Reply(copied))
		}
		copied.State, copied.SHA = life.Refused, "abc"
		w.Say(world.Stranger, epic, report.Reply(copied))
		w.Say(world.Stranger, epic, epic.Line())
		w.Hears(epic, "REFUSED", "author")
		w.wantWait(epic, life.Waiting)
		w.Say(world.Carol, epic, "EPIC wc-1 CANCEL")
		w.wantWait(epic, life.Withdrawn)
	})
}

func TestAReadyThatAReviewImpliesIsAwaitedToo(t *testing.T) {
	rules := `[{user: alice, paths: ["**"], evidence_required: false, ready_on: approval}]`
	onBothForges(t, world.YAML{"rules": rules}, func(w worker) {
		w.Serve()
		w.Start("typo")
		epic := w.Open(&world.Epic{Branch: "typo", SHA: w.Push("typo", testkit.Files{"README.md": "fixed\n"})})
		w.Review(w.t, world.Bob, epic.Number, forge.Approved, "fine")
		w.wantWait(epic, life.Landed)
	})
}

// recorder notes a request's URL, and sends nothing.
type recorder struct{ url string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.url = request.URL.String()
	return nil, errors.ErrUnsupported
}

func TestTheURLNamesTheAPI(t *testing.T) {
	for url, want := range map[string]string{
		"https://git.example.com/sub/acme/toy/pulls/7/files": "{gitea https://git.example.com/sub/api/v1/repos/acme/toy 7}",
		"<http://www.GitHub.com/acme/toy/pull/7#top>":        "{github https://api.github.com/repos/acme/toy 7}",
		"https://me:pw@ghe.example.com/acme/pulls/pull/7.":   "{github https://ghe.example.com/api/v3/repos/acme/pulls 7}",
		"https://git.example.com/acme/toy/issues/7":          "{  0}",
		"https://git.example.com/toy/pulls/7":                "{  0}",
	} {
		pull, err := ParseURL(url)
		var asked recorder
		if err == nil {
			api, err := pull.visit("", &asked)
			testkit.Must(t, err)
			_, _ = api.Pull(t.Context(), pull.number)
		}
		got := fmt.Sprintf("{%s %s %d}", pull.Kind, strings.TrimSuffix(asked.url, "/pulls/7"), pull.number)
		if got != want {
			t.Errorf("%s: %s", url, got)
		}
	}
}

func TestTheTokenFollowsNoRedirectAndAnAbsentForgeIsAnError(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was asked") }))
	defer other.Close()
	moved := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	pull, err := ParseURL(moved.URL + "/acme/toy/pulls/1")
	testkit.Must(t, err)
	waiter := Waiter{Pull: pull, Token: "secret", Interval: time.Millisecond, Progress: func(string) {}}
	if _, err := waiter.Wait(t.Context()); !errors.Is(err, errElsewhere) {
		t.Errorf("after a redirect: %v", err)
	}
	moved.Close()
	if _, err := waiter.Wait(t.Context()); !strings.Contains(fmt.Sprint(err), "refused") {
		t.Errorf("with no forge: %v", err)
	}
}

func TestAWorkersTokenGoesOnlyToItsKindOfForge(t *testing.T) {
	for name, value := range map[string]string{"LANDBOT_TOKEN": "", "GITEA_TOKEN": "", "GITHUB_TOKEN": "", "GH_TOKEN": "gh\n"} {
		t.Setenv(name, value)
	}
	gitea, _ := Options{}.Token("gitea")
	github, _ := Options{}.Token("github")
	if gitea != "" || github != "gh" {
		t.Errorf("Gitea gets %q, and GitHub %q", string(gitea), string(github))
	}
}
