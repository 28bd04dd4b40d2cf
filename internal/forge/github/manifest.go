package github

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/config"
)

// permission is one that landbot asks for, and the least level that does its job.
type permission struct {
	name, level string
	optional    string // when it is needed, unless always
}

var permissions = []permission{
	{name: "metadata", level: "read"},
	{name: "contents", level: "write"},
	{name: "pull_requests", level: "write"},
	{name: "issues", level: "write"},
	{name: "checks", level: "write"},
	{name: "statuses", level: "read"},
	{name: "workflows", level: "write", optional: "to land a change to .github/workflows"},
	{name: "actions", level: "read", optional: "to tell that a workflow's new run replaces one that failed"},
	{name: "members", level: "read", optional: "to use a team as a role"},
	{name: "administration", level: "read", optional: "to read classic branch protection"},
}

// Events of installations come without a subscription.
var events = []string{
	"check_run", "check_suite", "issue_comment", "issues", "pull_request", "pull_request_review", "push", "repository", "status",
}

// NewApp describes an App to register.
type NewApp struct {
	URL, APIURL         string // as in config.Forge
	Org                 string // empty: the account of whoever confirms
	WebhookURL          string
	KeyFile, SecretFile string // must not exist
	Transport           http.RoundTripper
}

// App is a registered App.
type App struct {
	ID         int64
	Slug       string
	InstallURL string
}

// Register runs GitHub's manifest flow. It calls visit with the loopback page that the owner must
// open, waits until they have confirmed, and saves the App's key and webhook secret.
func Register(ctx context.Context, app NewApp, visit func(url string)) (App, error) {
	api, err := apiRoot(app.URL, app.APIURL)
	if err != nil {
		return App{}, err
	}
	if err := checkReachable(app.WebhookURL, api); err != nil {
		return App{}, err
	}
	// GitHub shows the key once, so be sure of a place for it before asking.
	for _, path := range []string{app.KeyFile, app.SecretFile} {
		if err := createPrivate(path, ""); err != nil {
			return App{}, err
		}
		if err := os.Remove(path); err != nil {
			return App{}, err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return App{}, err
	}
	if app.Transport == nil {
		app.Transport = defaultTransport()
	}
	flow := &registration{
		NewApp: app, api: api, home: "http://" + listener.Addr().String(), state: rand.Text(),
		converting: make(turns, 1), done: make(chan registered, 1),
	}
	server := &http.Server{Handler: flow, ReadHeaderTimeout: requestTimeout}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		// Let the last page reach the browser, without waiting out its spare connections.
		parting, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(parting)
		_ = server.Close()
	}()
	visit(flow.home + "/?state=" + flow.state)
	select {
	case result := <-flow.done:
		return result.app, result.err
	case <-time.After(time.Hour):
		return App{}, errors.New("no App was confirmed within the hour that GitHub allows")
	case <-ctx.Done():
		return App{}, ctx.Err()
	}
}

type registration struct {
	NewApp
	api         *url.URL
	home, state string
	converting  turns // taken for good by the first code
	done        chan registered
}

type registered struct {
	app App
	err error
}

var setupPages = template.Must(template.New("").Parse(`
{{define "top"}}<!doctype html><html lang="en"><meta charset="utf-8"><title>Set up landbot</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 40rem; margin: 3rem auto"><h1>Set up landbot</h1>{{end}}
{{define "start"}}{{template "top"}}
<p>GitHub will ask you to name and confirm an App that sends its webhooks to {{.WebhookURL}}.</p>
<form method="post" action="{{.Action}}"><input type="hidden" name="manifest" value="{{.Manifest}}">
<button>Continue to GitHub</button></form>{{end}}
{{define "done"}}{{template "top"}}
<p id="result">The App {{.Slug}} is registered, and its key is saved. The terminal shows its config.</p>
<p><a href="{{.InstallURL}}">Install it on your repositories</a></p>{{end}}
{{define "failed"}}{{template "top"}}<p id="result">{{.}}</p>{{end}}`))

func (g *registration) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(g.state)) != 1 {
		http.Error(w, "This is not the address that landbot setup printed.", http.StatusForbidden)
		return
	}
	if !query.Has("code") {
		_ = setupPages.ExecuteTemplate(w, "start", g.form())
		return
	}
	select {
	case g.converting <- struct{}{}:
	default:
		http.Error(w, "An App was confirmed already; see the terminal.", http.StatusConflict)
		return
	}
	// A closed tab must not lose the key.
	app, err := g.convert(context.WithoutCancel(request.Context()), query.Get("code"))
	if err != nil {
		_ = setupPages.ExecuteTemplate(w, "failed", err.Error())
	} else {
		_ = setupPages.ExecuteTemplate(w, "done", app)
	}
	g.done <- registered{app, err}
}

type manifestForm struct{ Action, Manifest, WebhookURL string }

func (g *registration) form() manifestForm {
	manifest := struct {
		Name        string            `json:"name"`
		URL         string            `json:"url"`
		Hook        map[string]string `json:"hook_attributes"`
		Redirect    string            `json:"redirect_url"`
		Public      bool              `json:"public"`
		Permissions map[string]string `json:"default_permissions"`
		Events      []string          `json:"default_events"`
	}{
		Name: appName(g.Org), URL: g.URL, Hook: map[string]string{"url": g.WebhookURL}, Redirect: g.home + "/",
		Permissions: map[string]string{}, Events: events,
	}
	owner := g.URL
	if g.Org != "" {
		owner += "/organizations/" + url.PathEscape(g.Org)
	}
	for _, p := range permissions {
		manifest.Permissions[p.name] = p.level
	}
	encoded, _ := json.Marshal(manifest) // strings alone cannot fail
	return manifestForm{owner + "/settings/apps/new?state=" + g.state, string(encoded), g.WebhookURL}
}

func (g *registration) convert(ctx context.Context, code string) (App, error) {
	made, _, err := restClient(g.api, newThrottle(g.Transport)).Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	if err != nil || made.GetPEM() == "" {
		// The code is as good as the key, and is part of the URL that an error names.
		why := strings.ReplaceAll(fmt.Sprint(cmp.Or(err, errors.New("the reply is empty"))), url.PathEscape(code), "CODE")
		return App{}, fmt.Errorf("GitHub did not hand over the App's key; delete the App there and run setup again: %s", why)
	}
	app := App{ID: made.GetID(), Slug: made.GetSlug(), InstallURL: made.GetHTMLURL() + "/installations/new"}
	secret := cmp.Or(made.GetWebhookSecret(), rand.Text())
	if err := errors.Join(createPrivate(g.KeyFile, made.GetPEM()), createPrivate(g.SecretFile, secret)); err != nil {
		return app, fmt.Errorf("the App %d exists, but its credentials were not saved; make new ones in its settings: %w", app.ID, err)
	}
	if made.GetWebhookSecret() != "" {
		return app, nil
	}
	f, err := New(config.Forge{URL: g.URL, APIURL: g.APIURL, AppID: app.ID, PrivateKey: config.Secret(made.GetPEM())}, g.Transport)
	if err == nil {
		err = f.app.send(ctx, http.MethodPatch, "app/hook/config", gh.HookConfig{Secret: &secret})
	}
	if err != nil {
		return app, fmt.Errorf("the App %d has no webhook secret; enter the one in %s in its settings: %w", app.ID, g.SecretFile, err)
	}
	return app, nil
}

func createPrivate(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists already, and setup overwrites nothing; move it away first", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Sync(), file.Close())
}
