package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/logging"
	"landbot/internal/protocol"
	"landbot/internal/server/admin"
	"landbot/internal/server/dashboard"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

// Admin is the admin port. It works through the store, so any replica can answer.
type Admin struct {
	Bot       func() *bot.Bot      // under the config in force
	Token     func() config.Secret // likewise
	Store     *store.Store
	Log       *zap.Logger
	Metrics   http.Handler
	Dashboard http.Handler
}

// Handler serves the API, runs' logs, the metrics and the dashboard, all under one rule of access.
func (a Admin) Handler() http.Handler {
	mux := http.NewServeMux()
	route := func(method, name string, handle func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc("/api/v1/"+name, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet) {
				w.Header().Set("Allow", method)
				a.fail(w, r, refusal(http.StatusMethodNotAllowed, "%s takes %s", name, method))
			} else if err := handle(w, r); err != nil {
				a.fail(w, r, err)
			}
		})
	}
	route(http.MethodGet, "status", a.status)
	route(http.MethodGet, "why", a.why)
	route(http.MethodGet, "events", a.events)
	route(http.MethodGet, "flakes", a.flakes)
	route(http.MethodPost, "pause", a.pause)
	route(http.MethodPost, "resume", a.resume)
	route(http.MethodPost, "cancel", a.cancel)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		a.fail(w, r, refusal(http.StatusNotFound, "no such route; under /api/v1/ there are status, why, events, flakes, pause, resume and cancel"))
	})
	mux.Handle("GET "+LogsPath+"{id...}", newLogs(a.Store, a.Log))
	mux.Handle("/metrics", a.Metrics)
	mux.Handle("/", a.Dashboard)
	return a.guard(mux)
}

func refusal(code int, format string, args ...any) error {
	return &admin.Error{Status: code, Message: fmt.Sprintf(format, args...)}
}

// fail answers with a refusal's words. Any other error is the store's, and only the log gets its words.
// A browser gets them as a page.
func (a Admin) fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, isRefusal := errors.AsType[*admin.Error](err)
	if !isRefusal {
		logging.Error(a.Log, "answer on the admin port", logging.Tag(logging.CodeStore, err))
		refused = &admin.Error{Status: http.StatusServiceUnavailable, Message: "the database failed; landbot's log has the cause"}
	}
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		dashboard.Refuse(w, r, refused.Status, refused.Message)
		return
	}
	answer(w, refused.Status, refused)
}

func answer[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}

// parameters refuses a name that the route does not know: a misspelt repo must not mean all of them.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refusal(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for name, values := range query {
		if !slices.Contains(known, name) {
			return nil, refusal(http.StatusBadRequest, "unknown parameter %.40q; there are: %s", name, strings.Join(known, ", "))
		}
		if len(values) > 1 {
			return nil, refusal(http.StatusBadRequest, "give %s only once", name)
		}
	}
	return query, nil
}

// number reads a parameter, which is zero if it is absent.
func number(query url.Values, name string, most int64) (int64, error) {
	if !query.Has(name) {
		return 0, nil
	}
	n, err := strconv.ParseInt(query.Get(name), 10, 64)
	if err != nil || n < 0 || n > most {
		return 0, refusal(http.StatusBadRequest, "%s must be a whole number, at most %d", name, most)
	}
	return n, nil
}

func (a Admin) status(w http.ResponseWriter, r *http.Request) error {
	query, err := parameters(r, "repo", "state", "q", "page", "per_page")
	if err != nil {
		return err
	}
	page, err := number(query, "page", status.MaxPage)
	if err != nil {
		return err
	}
	perPage, err := number(query, "per_page", status.MaxPerPage)
	if err != nil {
		return err
	}
	repo, err := a.oneRepo(r.Context(), query.Get("repo"))
	if err != nil {
		return err
	}
	wanted := status.Query{Repo: repo, State: query.Get("state"), Search: query.Get("q"), Page: int(page), PerPage: int(perPage)}
	found, err := status.Load(r.Context(), a.Store.Reader, status.ReposOf(a.Bot()), wanted, a.Store.Now())
	return answerStatus(w, found, err)
}

func (a Admin) why(w http.ResponseWriter, r *http.Request) error {
	query, err := parameters(r, "epic", "repo")
	if err != nil {
		return err
	}
	epic, valid := protocol.ParseEpicID(strings.TrimSpace(query.Get("epic")))
	if !valid {
		return refusal(http.StatusBadRequest, "epic must be an epic's id, such as wc-3")
	}
	name, err := a.oneRepo(r.Context(), query.Get("repo"))
	if err != nil {
		return err
	}
	var found status.Explanation
	repos, err := status.Narrow(status.ReposOf(a.Bot()), name)
	if err == nil {
		found, err = status.Explain(r.Context(), a.Store.Reader, repos, epic, a.Store.Now())
	}
	return answerStatus(w, found, err)
}

// answerStatus answers with what package status found, or refuses what was the caller's fault.
func answerStatus[T status.Status | status.Explanation](w http.ResponseWriter, found T, err error) error {
	switch {
	case errors.Is(err, status.ErrUnknownRepo), errors.Is(err, status.ErrUnknownEpic):
		return refusal(http.StatusNotFound, "%v", err)
	case errors.Is(err, status.ErrBadQuery):
		return refusal(http.StatusBadRequest, "%v", err)
	case err == nil:
		answer(w, http.StatusOK, found)
	}
	return err
}
