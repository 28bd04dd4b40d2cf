// Package dashboard serves the read-only pages of the admin port. It leaves access control to
// whoever mounts it, and works under the policy default-src 'self'.
package dashboard

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"sync"
	"time"

	"landbot/internal/bot"
	"landbot/internal/logging"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	sources   embed.FS
	templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(functions).ParseFS(sources, "templates/*.html"))
	})
)

// site is the pages, and all that they need of a running bot.
type site struct {
	db     *store.Store
	now    func() time.Time
	repos  func() []status.Repo
	ledger func(repo string) ledger
	failed func(error)
}

// Handler serves the overview at /, the pages under /repos/, and the files under /assets/.
func Handler(current func() *bot.Bot, db *store.Store, now func() time.Time) http.Handler {
	return site{
		db: db, now: now,
		repos:  func() []status.Repo { return status.ReposOf(current()) },
		ledger: func(repo string) ledger { return ledgerOf(current(), repo) },
		failed: func(err error) {
			logging.Error(current().Log, "show the dashboard", logging.Tag(logging.CodeStore, err))
		},
	}.routes()
}

func (s site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.serve(s.overview))
	mux.Handle("GET /repos/{owner}/{name}", s.serve(s.overview))
	mux.Handle("GET /repos/{owner}/{name}/epics/{epic}", s.serve(s.epic))
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	mux.Handle("GET /", s.serve(func(*http.Request, time.Time) (page, error) { return nil, errNoPage }))
	return mux
}

// page is the data of one of the templates.
type page interface{ template() string }

// frame is what the layout shows around every page.
type frame struct {
	Title string
	Now   time.Time
	Repo  string // for the breadcrumb, if set
	Epic  string
}

// problemPage stands in for a page that cannot be shown.
type problemPage struct {
	frame
	Message string
}

func (problemPage) template() string { return "problem.html" }

var (
	errNoPage = errors.New("there is no page at this address")
	errNoEpic = errors.New("landbot has heard nothing of this epic")
)

func (s site) serve(build func(*http.Request, time.Time) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		now, code := s.now(), http.StatusOK
		content, err := build(r, now)
		if r.Context().Err() != nil {
			return
		}
		if err != nil {
			code, content = s.problem(err, now)
		}
		var body bytes.Buffer
		if err := templates().ExecuteTemplate(&body, content.template(), content); err != nil {
			s.failed(err)
			http.Error(w, "landbot could not draw this page; its log says why.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(code)
		_, _ = body.WriteTo(w) // fails only if the browser has left
	}
}

func (s site) problem(err error, now time.Time) (int, page) {
	code, message := http.StatusBadRequest, err.Error()
	switch {
	case errors.Is(err, status.ErrBadQuery):
	case errors.Is(err, errNoPage), errors.Is(err, errNoEpic), errors.Is(err, status.ErrUnknownRepo):
		code = http.StatusNotFound
	default:
		s.failed(err)
		code, message = http.StatusServiceUnavailable, "landbot could not read its database, and its log says why"
	}
	return code, problemPage{frame{Title: http.StatusText(code), Now: now}, message}
}

// repoIn is the repository that a page's address names, if any.
func repoIn(r *http.Request) string {
	if r.PathValue("owner") == "" {
		return ""
	}
	return r.PathValue("owner") + "/" + r.PathValue("name")
}
