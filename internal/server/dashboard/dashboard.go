// Package dashboard serves the pages of the admin port. They only read: what a page does, it does
// through the API. It leaves access control to whoever mounts it, and works under the policy
// default-src 'self'.
package dashboard

import (
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/logging"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

//go:embed assets
var assets embed.FS

// site is the pages, and all that they need of a running bot.
type site struct {
	db     *store.Store
	now    func() time.Time
	repos  func() []status.Repo
	config func() *config.Config
	ledger func(repo string) ledger
	failed func(error)
}

// Handler serves the overview at /, the pages under /repos/, and the files under /assets/.
func Handler(current func() *bot.Bot, db *store.Store, now func() time.Time) http.Handler {
	return site{
		db: db, now: now,
		repos:  func() []status.Repo { return status.ReposOf(current()) },
		config: func() *config.Config { return current().Config() },
		ledger: func(repo string) ledger { return ledgerOf(current(), repo) },
		failed: func(err error) {
			logging.Error(current().Log, "show the dashboard", logging.Tag(logging.CodeStore, err))
		},
	}.routes()
}

// IsAsset reports whether a path is that of a file which is the same on every landbot.
func IsAsset(path string) bool {
	info, err := fs.Stat(assets, strings.TrimPrefix(path, "/"))
	return err == nil && !info.IsDir()
}

func (s site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.serve(s.overview))
	mux.Handle("GET /repos/{owner}/{name}", s.serve(s.overview))
	mux.Handle("GET /repos/{owner}/{name}/epics/{epic}", s.serve(s.epic))
	mux.HandleFunc("GET /", other)
	return mux
}

// other answers an address that is no page's.
func other(w http.ResponseWriter, r *http.Request) {
	trimmed, slashed := strings.CutSuffix(r.URL.EscapedPath(), "/")
	switch {
	case IsAsset(r.URL.Path):
		http.FileServerFS(assets).ServeHTTP(w, r)
	case slashed:
		// http.Redirect would make it absolute, and so lose the path that a proxy puts in front.
		w.Header().Set("Location", strings.TrimSuffix("../"+path.Base(trimmed)+"?"+r.URL.RawQuery, "?"))
		w.WriteHeader(http.StatusFound)
	default:
		Refuse(w, r, http.StatusNotFound, "there is no page at this address")
	}
}

// Refuse answers with a page that says why there is no other.
func Refuse(w http.ResponseWriter, r *http.Request, code int, message string) {
	_ = draw(w, r, code, problemPage{frame{Title: http.StatusText(code)}, message}) // it has no data that could fail it
}

func (s site) serve(build func(*http.Request, time.Time) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, err := build(r, s.now())
		if err == nil {
			err = draw(w, r, http.StatusOK, content)
		}
		switch {
		case err == nil, r.Context().Err() != nil:
		case errors.Is(err, status.ErrBadQuery):
			Refuse(w, r, http.StatusBadRequest, err.Error())
		case errors.Is(err, status.ErrUnknownEpic), errors.Is(err, status.ErrUnknownRepo):
			Refuse(w, r, http.StatusNotFound, err.Error())
		default:
			s.failed(err)
			Refuse(w, r, http.StatusServiceUnavailable, "landbot could not read its database or draw this page, and its log says why")
		}
	}
}

// repoIn is the repository that a page's address names, if any.
func repoIn(r *http.Request) string {
	if r.PathValue("owner") == "" {
		return ""
	}
	return r.PathValue("owner") + "/" + r.PathValue("name")
}
