package github_test

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"landbot/internal/forge/github"
	"landbot/test/browser"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

const hookURL = "https://landbot.example.invalid/webhooks/github"

func (s *scene) newApp(t *testing.T) github.NewApp {
	dir := t.TempDir()
	return github.NewApp{URL: s.server.URL, Org: acme, WebhookURL: hookURL, KeyFile: filepath.Join(dir, "key"), SecretFile: filepath.Join(dir, "secret")}
}

func TestOwnerRegistersTheAppInABrowser(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	tab, request := browser.New(t), s.newApp(t)
	text := func(selector string) string { return must(chromedp.Run(tab, chromedp.Text(chromedp.CSS(selector))))(t) }
	app := must(github.Register(t.Context(), request, func(page string) {
		testkit.Must(t, chromedp.Do(tab, chromedp.Navigate(page)))
		must(chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS("button"))))(t)
		equal(t, "the App", text("#app"), "landbot-acme for acme")
		var least []string // the conformance suite passes with just these
		for _, name := range slices.Sorted(maps.Keys(githubtest.Permissions())) {
			least = append(least, name+":"+githubtest.Permissions()[name])
		}
		equal(t, "permissions", strings.Fields(text("#permissions")), least)
		must(chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS("#create"))))(t)
		if result := text("#result"); !strings.Contains(result, "is registered") {
			t.Errorf("the last page says %q", result)
		}
	}))(t)

	cfg := s.server.Config()
	equal(t, "app", app, github.App{ID: cfg.AppID, Slug: githubtest.AppSlug, InstallURL: s.server.URL + "/github-apps/landbot/installations/new"})
	for path, want := range map[string]string{request.KeyFile: string(cfg.PrivateKey), request.SecretFile: string(cfg.WebhookSecret)} {
		equal(t, path, string(must(os.ReadFile(path))(t)), want)
		equal(t, "mode", must(os.Stat(path))(t).Mode(), 0o600)
	}
}

// confirm gets a code from GitHub as a browser would.
func (s *scene) confirm(t *testing.T) string {
	reply, err := http.PostForm(s.server.URL+"/settings/apps/new", url.Values{"manifest": {`{"url": "x", "hook_attributes": {"url": "` + hookURL + `"}}`}})
	testkit.Must(t, err)
	defer func() { _ = reply.Body.Close() }()
	return string(regexp.MustCompile(`code=(\w+)`).FindSubmatch(must(io.ReadAll(reply.Body))(t))[1])
}

func statusAt(t *testing.T, page string) int {
	reply, err := http.Get(page)
	testkit.Must(t, err)
	_ = reply.Body.Close()
	return reply.StatusCode
}

func TestCodeWithoutTheStateIsRefusedAndTheFlowGoesOn(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	must(github.Register(t.Context(), s.newApp(t), func(page string) {
		code := "&code=" + s.confirm(t)
		equal(t, "a wrong state", statusAt(t, page+"x"+code), http.StatusForbidden)
		equal(t, "calls to GitHub", s.server.Counts().Calls, 0)
		equal(t, "the right state", statusAt(t, page+code), http.StatusOK)
		equal(t, "a reload", statusAt(t, page+code), http.StatusConflict)
	}))(t)
}

func TestAppThatCameWithoutASecretGetsOne(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	request, sent := s.newApp(t), ""
	request.Transport = roundTrip(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPatch {
			body, _ := r.GetBody()
			raw, _ := io.ReadAll(body)
			sent = string(raw)
		}
		reply, err := http.DefaultTransport.RoundTrip(r)
		if err == nil {
			raw, _ := io.ReadAll(reply.Body)
			reply.Body = io.NopCloser(bytes.NewReader(regexp.MustCompile(`"webhook_secret":"[^"]*"`).ReplaceAll(raw, []byte(`"webhook_secret":null`))))
		}
		return reply, err
	})
	must(github.Register(t.Context(), request, func(page string) { statusAt(t, page+"&code="+s.confirm(t)) }))(t)
	equal(t, "sent to GitHub", sent, fmt.Sprintf("{\"secret\":%q}\n", must(os.ReadFile(request.SecretFile))(t)))
}

func TestFailedRegistrationLeavesFilesAsTheyWere(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	request := s.newApp(t)
	ctx, interrupt := context.WithCancel(t.Context())
	wantError(t, failure(github.Register(ctx, request, func(string) { interrupt() })), context.Canceled)
	_, err := github.Register(t.Context(), request, func(page string) { statusAt(t, page+"&code=expired123") })
	wantOutage(t, err, "run setup again")
	if strings.Contains(err.Error(), "expired123") {
		t.Errorf("the error repeats the code: %v", err)
	}
	equal(t, "files", len(must(os.ReadDir(filepath.Dir(request.KeyFile)))(t)), 0)

	testkit.Must(t, os.WriteFile(request.SecretFile, []byte("in use"), 0o600))
	wantOutage(t, failure(github.Register(t.Context(), request, func(string) { t.Fatal("the flow began") })), "overwrites nothing")
	equal(t, "the old secret", string(must(os.ReadFile(request.SecretFile))(t)), "in use")
}

// fence applies both rulesets, and counts those that had to change.
func (s *scene) fence(t *testing.T, breakGlass int64, branches ...string) (changes int) {
	for _, ruleset := range s.forge.Rulesets(branches, breakGlass) {
		if must(s.forge.Admin(s.server.Token(githubtest.Admin)).Apply(t.Context(), s.hosted.Name(), ruleset))(t) {
			changes++
		}
	}
	return changes
}

func TestRulesetsAreAppliedOnceAndEndTheMergeButton(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	wantOutage(t, failure(s.forge.Admin(s.server.Token(bob)).Apply(t.Context(), s.hosted.Name(), s.forge.Rulesets([]string{"main"}, 0)[0])), "403")
	equal(t, "changes at first", s.fence(t, 0, "main", "release/**"), 2)
	equal(t, "writes the second time", s.cost(func() { s.fence(t, 0, "release/**", "main") }).Writes, 0)
	team := must(s.forge.TeamID(t.Context(), s.server.Team(t, "break-glass", bob)))(t)
	equal(t, "changes for a break-glass team", s.fence(t, team, "main", "release/**"), 1)

	all := s.hosted.Rulesets(t)
	for text, want := range map[string]int{`"bypass_actors"`: 1, `"actor_id":4242`: 1, fmt.Sprint(`"actor_id":`, team): 1, `"refs/heads/release/**/*"`: 2} {
		equal(t, text+" in "+all, strings.Count(all, text), want)
	}
	if s.hosted.PressMerge(t, alice, 1) == nil {
		t.Error("the merge button still works")
	}
}

func TestOnlyTheBreakGlassTeamCreatesAGovernedBranch(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.fence(t, must(s.forge.TeamID(t.Context(), s.server.Team(t, "break-glass", bob)))(t), "release/*")
	server := testkit.GitAt(t, s.hosted.GitDir())
	said, err := server.Try("push", s.hosted.CloneURL(alice), "work:refs/heads/release/x")
	if err == nil || !strings.Contains(said, "GH013") {
		t.Errorf("a writer's push gave: %s", said)
	}
	server.Run("push", s.hosted.CloneURL(bob), "work:refs/heads/release/x")
}

func TestAManifestThatGitHubWouldRefuseIsNotSent(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for address, server := range map[string]string{
		"http://localhost:8080": s.server.URL, "http://127.0.0.1": s.server.URL, "http://[::1]:80": s.server.URL,
		"http://bot.LOCALHOST": s.server.URL, "http://192.168.1.4": "https://github.com",
	} {
		request := s.newApp(t)
		request.URL, request.WebhookURL = server, address+"/webhooks/github"
		wantOutage(t, failure(github.Register(t.Context(), request, func(string) { t.Fatal("the flow began for", address) })), "cannot reach")
	}

	request := s.newApp(t)
	request.Org, request.WebhookURL = "twenty-five-letters-in-it-and-more", "http://192.168.1.4/webhooks/github"
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := github.Register(ctx, request, func(page string) {
		defer interrupt()
		reply, err := http.Get(page)
		testkit.Must(t, err)
		defer func() { _ = reply.Body.Close() }()
		if form := html.UnescapeString(string(must(io.ReadAll(reply.Body))(t))); !strings.Contains(form, `"name":"landbot-twenty-five-letters-in-it"`) {
			t.Errorf("the name is not cut to 34 characters, without a final hyphen: %s", form)
		}
	})
	wantError(t, err, context.Canceled)
}
