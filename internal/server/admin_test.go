package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/server/admin"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

// idlePort is the admin port of a bot that does not run, as just after a start.
func idlePort(t *testing.T) (http.Handler, *store.Store) {
	idle := idleAdmin(t, "")
	return idle.Handler(), idle.Store
}

func idleAdmin(t *testing.T, settings string) Admin {
	path := filepath.Join(t.TempDir(), "landbot.yaml")
	testkit.Must(t, os.WriteFile(path, []byte(settings+`
admin_listen: bot.internal:8081
admin_hosts: [Landbot.example.com]
forges: {hub: {kind: gitea, url: "https://git.example.com", token: t, webhook_secret: a-secret-that-is-long-enough}}
repos: [{name: acme/one, forge: hub, workers: [alice]}, {name: acme/two, forge: hub, workers: [alice]}]
`), 0o600))
	cfg, err := config.Load(path)
	testkit.Must(t, err)
	db, err := store.Open(t.Context(), "", cfg.DataDir)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	b, err := bot.New(cfg, bot.Deps{Store: db, Log: zap.NewNop(), Now: time.Now})
	testkit.Must(t, err)
	page := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	return Admin{
		Bot: func() *bot.Bot { return b }, Token: func() config.Secret { return "s3cret" }, Store: db, Log: zap.NewNop(), Metrics: page, Dashboard: page,
	}
}

type ask struct {
	line, body, peer, host string
	headers                []string
}

const withToken = "Authorization: Bearer s3cret"

func (a ask) want(t *testing.T, port http.Handler, code int) string {
	t.Helper()
	method, target, _ := strings.Cut(a.line, " ")
	request, reply := httptest.NewRequest(method, target, strings.NewReader(a.body)), httptest.NewRecorder()
	request.RemoteAddr, request.Host = cmp.Or(a.peer, "127.0.0.1:5000"), cmp.Or(a.host, "localhost:8081")
	for _, header := range a.headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	port.ServeHTTP(reply, request)
	var refused admin.Error
	if reply.Code != code || reply.Header().Get("Content-Security-Policy") == "" ||
		code >= 400 && (json.Unmarshal(reply.Body.Bytes(), &refused) != nil || refused.Message == "") {
		t.Errorf("%.200v: got %d %s, want %d", a, reply.Code, reply.Body, code)
	}
	return reply.Body.String()
}

func TestWhoMayUseTheAdminPort(t *testing.T) {
	port, _ := idlePort(t)
	const remote, basic = "192.0.2.1:5000", "Authorization: Basic bWU6czNjcmV0"
	for _, line := range []string{"GET /", "GET /metrics", "GET /api/v1/status", "GET /api/v1/events", "GET /api/v1/flakes"} {
		for code, asks := range map[int][]ask{
			200: {
				{}, {peer: "[::1]:5000", host: "[::1]:8081"}, {host: "landbot.example.com."}, {host: "bot.internal:8081"},
				{peer: remote, host: "192.0.2.7", headers: []string{withToken}}, {peer: remote, headers: []string{basic}},
				{headers: []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate"}},
			},
			401: {
				{peer: remote}, {peer: remote, headers: []string{withToken + "x"}}, {peer: remote, headers: []string{"X-Forwarded-For: 127.0.0.1"}},
				{headers: []string{"X-Forwarded-For: 192.0.2.1"}}, {headers: []string{"Forwarded: for=192.0.2.1"}},
			},
			403: {
				{host: "other.example"}, {host: "localhost.other.example", headers: []string{withToken}},
				{headers: []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: no-cors"}},
			},
		} {
			for _, a := range asks {
				a.line = line
				a.want(t, port, code)
			}
		}
	}
	for _, line := range []string{"POST /api/v1/pause", "POST /api/v1/resume", "POST /api/v1/cancel", "DELETE /"} {
		ask{line: line}.want(t, port, 401)
		ask{line: line, headers: []string{basic}}.want(t, port, 401)
		ask{line: line, headers: []string{"Authorization: Bearer "}}.want(t, port, 401)
		ask{line: line, headers: []string{withToken, "Origin: https://other.example"}}.want(t, port, 403)
	}
	if events := (ask{line: "GET /api/v1/events"}).want(t, port, 200); events != "" {
		t.Errorf("a refused write changed something: %s", events)
	}
}

func TestAlwaysAskingLeavesOnlyThePagesOwnFilesOpen(t *testing.T) {
	port := idleAdmin(t, "admin_auth: Always").Handler()
	for line, code := range map[string]int{"GET /": 401, "GET /metrics": 401, "GET /api/v1/why?epic=wc-1": 401, "GET /assets/../api/v1/status": 401, "GET /assets/base.css": 200} {
		ask{line: line}.want(t, port, code)
	}
	for query, code := range map[string]int{"status?q=a": 200, "why?epic=wc-1": 404, "why?epic=a+b": 400, "why?epic=wc-1&repo=three": 404} {
		ask{line: "GET /api/v1/" + query, headers: []string{withToken}}.want(t, port, code)
	}
	request, reply := httptest.NewRequest(http.MethodGet, "http://localhost/repos/acme/one", nil), httptest.NewRecorder()
	request.Header.Set("Accept", "text/html,*/*")
	port.ServeHTTP(reply, request)
	if body := reply.Body.String(); reply.Code != 401 || !strings.Contains(body, "<h1>Unauthorized") || strings.Contains(body, "acme") {
		t.Errorf("a browser gets %d: %s", reply.Code, body)
	}
}

func TestABadOrderChangesNothing(t *testing.T) {
	port, _ := idlePort(t)
	for code, asks := range map[int][]ask{
		400: {
			{body: "{"}, {body: `{"rpo":"acme/one"}`}, {body: "{} {}"}, {body: "repo=acme/one"}, {body: `{"for":"-1h"}`}, {body: `{"until":"soon"}`},
			{body: `{"reason":"` + strings.Repeat("x", admin.MaxReason+1) + `"}`}, {line: "POST /api/v1/pause?rpo=one"}, {line: "POST /api/v1/cancel"},
			{line: "GET /api/v1/events?after=x"}, {line: "GET /api/v1/events?limit=1001"}, {line: "GET /api/v1/status?state=happy"},
		},
		404: {{body: `{"repo":"acme/three"}`}, {line: "POST /api/v1/cancel", body: `{"epic":"wc-1"}`}, {line: "GET /api/v1/nothing"}, {line: "GET /api/v1/flakes?repo=three"}},
		405: {{line: "GET /api/v1/pause"}},
		413: {{body: strings.Repeat(" ", admin.MaxBodyBytes+1)}},
	} {
		for _, a := range asks {
			a.line, a.headers = cmp.Or(a.line, "POST /api/v1/pause"), []string{withToken}
			a.want(t, port, code)
		}
	}
	if events := (ask{line: "GET /api/v1/events"}).want(t, port, 200); events != "" {
		t.Error(events)
	}
}

func TestOrdersReachTheRepositoriesThatTheyName(t *testing.T) {
	port, db := idlePort(t)
	order := func(route, body string, code int, want string) {
		t.Helper()
		if got := (ask{line: "POST /api/v1/" + route, body: body, headers: []string{withToken}}).want(t, port, code); !strings.Contains(got, want) {
			t.Errorf("%s %s: %s", route, body, got)
		}
	}
	order("pause", "", 200, `{"repos":["acme/one","acme/two"]}`)
	order("resume?repo=Two", "", 200, `{"repos":["acme/two"]}`)
	order("pause", `{"for":"1h"}`, 200, `{"repos":["acme/two"],"kept":["acme/one"],"until":`)
	order("resume", "\ufeff{}\r\n", 200, `{"repos":["acme/one","acme/two"]}`)
	for _, repo := range []string{"acme/one", "acme/two"} {
		request := life.Request{Repo: repo, Answer: life.Answer{Key: "k", Epic: "wc-1"}, Heeded: true}
		testkit.Must(t, db.Write(t.Context(), func(tx *store.Tx) error { return statustest.Move(t.Context(), tx, &request, life.Queued) }))
	}
	order("cancel", `{"epic":"wc-1"}`, 409, "name the repository")
	order("cancel", `{"epic":"wc-1","repo":"acme/two","reason":"`+strings.Repeat("é", admin.MaxReason+1)+`"}`, 400, "limit of 500")
	order("cancel", `{"epic":"wc-1","repo":"acme/two"}`, 200, `"repo":"acme/two"`)
	order("cancel", `{"epic":"wc-1"}`, 200, `"repo":"acme/one"`)
}

func TestEveryKindOfEventCanBeAskedFor(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(testkit.Root(), "internal", "life", "event.go"))
	testkit.Must(t, err)
	declared := regexp.MustCompile(`EventKind = "(.+?)"`).FindAllStringSubmatch(string(source), -1)
	for _, match := range declared {
		if !slices.Contains(admin.EventKinds, life.EventKind(match[1])) {
			t.Errorf("add %s to admin.EventKinds and to docs/operator/monitoring.md", match[1])
		}
	}
	if len(declared) == 0 {
		t.Error("found no kinds")
	}
}
