package githubtest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// call is one request to the API. Its handler runs with the server locked.
type call struct {
	*http.Request
	server       *Server
	sent         []byte
	header       http.Header   // of the reply
	installation *installation // the caller, or else:
	user         string
	repo         *Repo // the subject, if any
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }

func refuse(status int, message string) reply {
	return reply{status, fields{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func notFound() reply { return refuse(http.StatusNotFound, "Not Found") }

func getMeta(*call) reply { return ok(fields{"verifiable_password_authentication": false}) }

// route is an operation and what it needs: the App's JWT, nothing, or "permission:level".
type route struct {
	pattern, needs string
	handle         func(*call) reply
}

const (
	needsJWT     = "jwt"
	needsNothing = ""
)

func (s *Server) routes() *http.ServeMux {
	const repo = "/repos/{owner}/{repo}"
	const issue = repo + "/issues/{issue_number}"
	mux := http.NewServeMux()
	for _, route := range []route{
		{"POST /app-manifests/{code}/conversions", needsNothing, convertManifest},
		{"GET /meta", needsNothing, getMeta},
		{"GET /app", needsJWT, getApp},
		{"GET /app/hook/config", needsJWT, getHookConfig},
		{"PATCH /app/hook/config", needsJWT, getHookConfig}, // the secret stays as it is
		{"GET /app/hook/deliveries", needsJWT, listDeliveries},
		{"GET /app/installations", needsJWT, listInstallations},
		{"POST /app/installations/{installation_id}/access_tokens", needsJWT, mintToken},
		{"GET /orgs/{org}/installation", needsJWT, findInstallation},
		{"GET " + repo + "/installation", needsJWT, findInstallation},
		{"GET /apps/{app_slug}", "metadata:read", getOtherApp},
		{"GET /user", "metadata:read", getSelf},
		{"GET /users/{username}", "metadata:read", getUser},
		{"GET " + repo, "metadata:read", getRepo},
		{"GET /installation/repositories", "metadata:read", listRepositories},
		{"GET /orgs/{org}/teams/{team_slug}", "members:read", getTeam},
		{"GET /orgs/{org}/teams/{team_slug}/members", "members:read", listMembers},
		{"GET " + repo + "/collaborators/{username}/permission", "metadata:read", getPermission},
		{"GET " + repo + "/pulls", "pull_requests:read", listPulls},
		{"GET " + repo + "/pulls/{pull_number}", "pull_requests:read", onItem(getPull)},
		{"POST " + repo + "/pulls", "pull_requests:write", createPull},
		{"PATCH " + repo + "/pulls/{pull_number}", "pull_requests:write", onItem(editPull)},
		{"GET " + repo + "/pulls/{pull_number}/reviews", "pull_requests:read", onItem(listReviews)},
		{"GET " + repo + "/issues", "issues:read", listIssues},
		{"POST " + repo + "/issues", "issues:write", createIssue},
		{"GET " + repo + "/issues/comments", "issues:read", listRepoComments},
		{"PATCH " + repo + "/issues/comments/{comment_id}", "issues:write", editComment},
		{"GET " + issue, "issues:read", onItem(getIssue)},
		{"PATCH " + issue, "issues:write", onItem(editIssue)},
		{"GET " + issue + "/comments", "issues:read", onItem(listComments)},
		{"POST " + issue + "/comments", "issues:write", onItem(createComment)},
		{"GET " + issue + "/events", "issues:read", onItem(listEvents)},
		{"POST " + issue + "/labels", "issues:write", onItem(addLabels)},
		{"GET " + repo + "/labels/{name}", "issues:read", getLabel},
		{"POST " + repo + "/labels", "issues:write", createLabel},
		{"GET " + repo + "/commits/{ref}/check-runs", "checks:read", listCheckRuns},
		{"GET " + repo + "/commits/{ref}/check-suites", "checks:read", listCheckSuites},
		{"GET " + repo + "/actions/runs", "actions:read", listWorkflowRuns},
		{"POST " + repo + "/check-runs", "checks:write", createCheckRun},
		{"GET " + repo + "/commits/{ref}/statuses", "statuses:read", listStatuses},
		{"GET " + repo + "/branches", "contents:read", listBranches},
		{"GET " + repo + "/branches/{branch}", "contents:read", getBranch},
		{"GET " + repo + "/branches/{branch}/protection", "administration:read", getProtection},
		{"GET " + repo + "/rules/branches/{branch}", "metadata:read", listRules},
		{"GET " + repo + "/rulesets", "metadata:read", listRulesets},
		{"GET " + repo + "/rulesets/{ruleset_id}", "metadata:read", getRuleset},
		{"POST " + repo + "/rulesets", "administration:write", putRuleset},
		{"PUT " + repo + "/rulesets/{ruleset_id}", "administration:write", putRuleset},
	} {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, route) })
	}
	return mux
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.EscapedPath(), apiPrefix)
	if rest, byID := strings.CutPrefix(path, "/repositories/"); byID { // where a renamed repository redirects
		id, rest, _ := strings.Cut(rest, "/")
		unlock := s.lock()
		if repo := s.reposByID[number(id)]; repo != nil {
			path = strings.TrimSuffix("/repos/"+repo.name+"/"+rest, "/")
		}
		unlock()
	}
	r = r.Clone(r.Context())
	r.URL.RawPath = path
	r.URL.Path, _ = url.PathUnescape(path)
	if _, pattern := s.api.Handler(r); pattern == "" {
		s.violated(r, errors.New("the fake has no such operation"))
	}
	s.api.ServeHTTP(w, r)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, route route) {
	sent, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := &call{Request: r, server: s, sent: sent, header: w.Header()}
	c.header.Set("Content-Type", "application/json; charset=utf-8")
	unlock := s.lock()
	answer := c.dispatch(route)
	body, err := json.Marshal(answer.body)
	if err != nil {
		panic(err)
	}
	if r.Method == http.MethodGet && answer.status == http.StatusOK {
		// An ETag holds only for the token that it was given to.
		etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(r.Header.Get("Authorization")), body...)))
		c.header.Set("ETag", etag)
		c.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
		if r.Header.Get("If-None-Match") == etag {
			answer.status, body = http.StatusNotModified, nil
			c.header.Del("Link")
		}
	}
	c.charge(answer.status)
	unlock()
	if s.contract != nil {
		if err := s.contract.check(route.pattern, r, sent, answer.status, c.header, body); err != nil {
			s.violated(r, err)
		}
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(body)
}

func (c *call) dispatch(route route) reply {
	name := c.PathValue("owner") + "/" + c.PathValue("repo")
	c.repo = c.server.repos[strings.ToLower(name)]
	if refusal, refused := c.authorise(route); refused {
		return refusal
	}
	if c.installation != nil && c.installation.exhausted(c.server.options.HourlyQuota) {
		return refuse(http.StatusForbidden, "API rate limit exceeded for installation.")
	}
	if name == "/" {
		return route.handle(c)
	}
	if c.repo == nil || (c.installation != nil && c.installation != c.repo.installation()) {
		return notFound()
	}
	if !strings.EqualFold(name, c.repo.name) {
		rest := strings.TrimPrefix(c.URL.RequestURI(), "/repos/"+name)
		c.header.Set("Location", fmt.Sprintf("%s%s/repositories/%d%s", c.server.URL, apiPrefix, c.repo.id, rest))
		// GitHub means to answer a write with 307; 301 is what a careless client turns into a GET.
		return refuse(http.StatusMovedPermanently, "Moved Permanently")
	}
	if fault := c.repo.takeFault(c.Request); fault != nil {
		if fault.AfterEffect {
			route.handle(c)
		}
		return fault.reply(c.header)
	}
	return route.handle(c)
}

func (c *call) charge(status int) {
	c.server.counts.add(c.Method, status)
	if c.repo != nil {
		c.repo.counts.add(c.Method, status)
	}
	if quota := c.server.options.HourlyQuota; quota > 0 && c.installation != nil && c.header.Get("X-Ratelimit-Remaining") == "" {
		if status != http.StatusNotModified && !c.installation.exhausted(quota) {
			c.installation.spent++
		}
		c.header.Set("X-Ratelimit-Limit", strconv.Itoa(quota))
		c.header.Set("X-Ratelimit-Remaining", strconv.Itoa(quota-c.installation.spent))
		c.header.Set("X-Ratelimit-Reset", strconv.FormatInt(c.installation.reset.Unix(), 10))
	}
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) decode(into any) bool { return json.Unmarshal(c.sent, into) == nil }

func invalid(why string) reply {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed: "+why)
}

// paged renders the page that the call asks for, and links to the next.
func paged[T any](c *call, items []T, render func(T) fields) []fields {
	size := min(int(number(c.query("per_page"))), 100)
	if size < 1 {
		size = 30
	}
	page := max(int(number(c.query("page"))), 1)
	if page*size < len(items) {
		link := func(page int) string {
			query := maps.Clone(c.URL.Query())
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf("<%s%s%s?%s>", c.server.URL, apiPrefix, c.URL.EscapedPath(), query.Encode())
		}
		c.header.Set("Link", link(page+1)+`; rel="next", `+link((len(items)+size-1)/size)+`; rel="last"`)
	}
	return all(items[min((page-1)*size, len(items)):min(page*size, len(items))], render)
}

func all[T any](items []T, render func(T) fields) []fields {
	rendered := []fields{}
	for _, item := range items {
		rendered = append(rendered, render(item))
	}
	return rendered
}

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// number is zero for what is not one.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
