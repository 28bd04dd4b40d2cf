package github_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/forge/github"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func (s *scene) parse(event, payload string) (forge.Event, error) {
	return s.forge.ParseWebhook(s.server.Sign(event, []byte(payload)), []byte(payload))
}

func TestEveryPublishedPayloadIsRead(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	files := must(filepath.Glob(filepath.Join(testkit.OutsideData(t, "github/payloads"), "*", "*.json")))(t)
	if len(files) == 0 {
		t.Fatal("no payloads")
	}
	kinds := map[string]forge.EventKind{
		"ping": forge.EventIgnored, "issue_comment": forge.EventComment, "issues": forge.EventIssue, "push": forge.EventPush,
		"pull_request": forge.EventPull, "pull_request_review": forge.EventReview,
		"check_run": forge.EventCheck, "check_suite": forge.EventCheck, "status": forge.EventCheck,
		"installation": forge.EventRepositories, "installation_repositories": forge.EventRepositories,
	}
	for _, file := range files {
		name, payload := filepath.Base(filepath.Dir(file)), must(os.ReadFile(file))(t)
		var says struct {
			Action  string
			Changes struct{ Body *struct{} }
		}
		testkit.Must(t, json.Unmarshal(payload, &says))
		event, err := s.parse(name, string(payload))
		wantText := event.Number > 0 && (slices.Contains([]string{"created", "opened", "submitted", "deleted"}, says.Action) || says.Changes.Body != nil)
		if err != nil || event.Kind != kinds[name] || (event.Text != nil) != wantText {
			t.Errorf("%s: %+v, %v", file, event, err)
		}
		if text := event.Text; text != nil && (text.Editor != event.Sender || text.Author == "" || text.Number != event.Number || text.URL == "") {
			t.Errorf("%s: %+v", file, text)
		}
		lacksID := event.Text != nil && (event.Text.AuthorID <= 0 || event.Text.EditorID != event.SenderID)
		if lacksID || event.Repo != "" && (event.RepoID <= 0 || event.SenderID <= 0) {
			t.Errorf("%s lacks an id: %+v, %+v", file, event, event.Text)
		}
	}
}

func TestSignatureComesBeforeAllElse(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, event := range []string{"push", "merge_group", ""} {
		wantError(t, failure(s.forge.ParseWebhook(s.server.Sign(event, []byte("{}")), []byte("not even JSON"))), forge.ErrSignature)
	}
	cfg := s.server.Config()
	cfg.WebhookSecret = ""
	// The signature of an empty body under an empty key.
	header := http.Header{"X-Hub-Signature-256": {"sha256=b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad"}}
	wantError(t, failure(must(github.New(cfg, nil))(t).ParseWebhook(header, nil)), forge.ErrSignature)
}

const about = `"repository": {"full_name": "acme/app", "id": 5}, "sender": {"login": "bob", "id": 7}`

func TestSignedEventOfNoUseIsIgnored(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for name, payload := range map[string]string{
		"merge_group": `{}`, "invented_next_year": `[]`,
		"repository":  `{"action": "edited", ` + about + `}`,
		"check_suite": `{"action": "requested", "check_suite": {"app": {"id": 4242}}, ` + about + `}`,
	} {
		equal(t, name, must(s.parse(name, payload))(t).Kind, forge.EventIgnored)
	}
}

func TestSignedNonsenseIsMalformed(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, name := range []string{"issue_comment", "pull_request", "push", "status"} {
		for _, payload := range []string{"", "{", "{}", "[]", "null", "payload=%zz", "{" + about + "}"} {
			if _, err := s.parse(name, payload); err == nil || errors.Is(err, forge.ErrSignature) {
				t.Errorf("%s %q: %v", name, payload, err)
			}
		}
	}
}

func TestNewTitleDoesNotVouchForTheBody(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	event := must(s.parse("pull_request", `{"action": "edited", "changes": {"title": {"from": "x"}},
		"pull_request": {"number": 4, "body": "forged by a third"}, `+about+`}`))(t)
	equal(t, "text", event.Text, nil)
}

func TestPayloadThatTheLibraryRejectsIsNotLost(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	comment := func(oddity string) forge.Event {
		return must(s.parse("issue_comment", `{"action": "created", "issue": {"number": 4, `+oddity+`}, "comment": {"id": 9, "body": "hello"}, `+about+`}`))(t)
	}
	equal(t, "text beside a field of another type", comment(`"locked": "no"`).Text.Body, "hello")
	event := comment(`"created_at": 1557933565`)
	equal(t, "event beside an odd time", event, forge.Event{Kind: forge.EventComment, Delivery: event.Delivery, Repo: "acme/app", RepoID: 5, Sender: bob, SenderID: 7, Number: 4})
}

// listen parses the App's webhooks as they come, and returns the way to take the next.
func (s *scene) listen(t *testing.T) func() forge.Event {
	events := make(chan forge.Event, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		event, err := s.forge.ParseWebhook(request.Header, body)
		wantError(t, err, nil)
		events <- event
	}))
	t.Cleanup(receiver.Close)
	s.server.SendWebhooks(receiver.URL)
	return func() forge.Event {
		t.Helper()
		select {
		case event := <-events:
			return event
		case <-time.After(time.Minute):
			t.Fatal("no webhook came")
			return forge.Event{}
		}
	}
}

func TestUnrulyDeliveriesKeepTheirIdentity(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	next := s.listen(t)
	s.hosted.Deliver(githubtest.Delivery{Dropped: true})
	s.hosted.Comment(t, alice, 1, "lost")
	s.hosted.Deliver(githubtest.Delivery{Late: 10 * time.Millisecond, Doubled: true, Reordered: true, Form: true})
	s.hosted.Comment(t, alice, 1, "a & b = 100%")
	s.hosted.Comment(t, alice, 1, "c + d")
	ids := map[string][]string{}
	for range 4 {
		event := next()
		ids[event.Text.Body] = append(ids[event.Text.Body], event.Delivery)
	}
	for _, body := range []string{"a & b = 100%", "c + d"} {
		if got := ids[body]; len(got) != 2 || got[0] != got[1] {
			t.Errorf("deliveries of %q: %v", body, got)
		}
	}
}

func TestChangeOfReachIsAnnouncedAndDropsTheToken(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	next := s.listen(t)
	for name, change := range map[string]func(){
		"rename":      func() { s.hosted.Rename(t, "new-name") },
		"selection":   func() { s.hosted.Exclude(false) },
		"permissions": func() { s.server.Grant(acme, "workflows", "write") },
	} {
		before := must(s.repo.Remote(t.Context()))(t)
		change()
		equal(t, name, next().Kind, forge.EventRepositories)
		if must(s.repo.Remote(t.Context()))(t).Password == before.Password {
			t.Errorf("the token outlived a change of %s", name)
		}
	}
}
