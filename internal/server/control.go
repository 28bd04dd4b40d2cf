package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.uber.org/zap"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/server/admin"
	"landbot/internal/store"
)

// readOrder reads a write's JSON body, which may be empty. The repository may be in the query instead.
func readOrder[T any](w http.ResponseWriter, r *http.Request, order *T, repo *string) error {
	query, err := parameters(r, "repo")
	if err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, admin.MaxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return refusal(http.StatusRequestEntityTooLarge, "the body is over the limit of %d KiB", admin.MaxBodyBytes>>10)
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if err == nil && len(body) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(order); err == nil && decoder.InputOffset() < int64(len(body)) {
			err = errors.New("more follows the object")
		}
	}
	if err != nil {
		return refusal(http.StatusBadRequest, "the body is not the JSON object that this route takes: %s", quote.Clip(err.Error(), 200))
	}
	if *repo != "" && query.Has("repo") {
		return refusal(http.StatusBadRequest, "give repo in the body or in the query, not in both")
	}
	*repo = cmp.Or(*repo, query.Get("repo"))
	return nil
}

func checkReason(reason string) error {
	if utf8.RuneCountInString(reason) > admin.MaxReason {
		return refusal(http.StatusBadRequest, "the reason is over the limit of %d characters", admin.MaxReason)
	}
	return nil
}

// endOf is when a pause ends, or zero.
func endOf(order admin.Pause, now time.Time) (time.Time, error) {
	switch {
	case order.For != "" && !order.Until.IsZero():
		return time.Time{}, refusal(http.StatusBadRequest, "give for or until, not both")
	case order.For != "":
		length, err := time.ParseDuration(order.For)
		if err != nil || length <= 0 {
			return time.Time{}, refusal(http.StatusBadRequest, "for must be a duration above zero, such as 90m or 48h")
		}
		return now.Add(length).UTC(), nil
	case !order.Until.IsZero() && !order.Until.After(now):
		return time.Time{}, refusal(http.StatusBadRequest, "until is in the past: it is now %s", now.UTC().Format(time.RFC3339))
	}
	return order.Until, nil
}

func outlasts(pause store.Pause, until time.Time) bool {
	return pause.Until.IsZero() || !until.IsZero() && pause.Until.After(until)
}

func (a Admin) pause(w http.ResponseWriter, r *http.Request) error {
	var order admin.Pause
	if err := readOrder(w, r, &order, &order.Repo); err != nil {
		return err
	}
	if err := checkReason(order.Reason); err != nil {
		return err
	}
	until, err := endOf(order, a.Store.Now())
	if err != nil {
		return err
	}
	repos, err := a.someRepos(r.Context(), order.Repo)
	if err != nil {
		return err
	}
	if len(repos) == 0 {
		return refusal(http.StatusConflict, "landbot has found no repository to serve yet, so nothing was paused")
	}
	done := admin.Paused{Repos: []string{}, Until: until}
	err = a.Store.Write(r.Context(), func(tx *store.Tx) error {
		pauses, err := store.Pauses.All(r.Context(), tx.Reader)
		for _, repo := range repos {
			// An hour's pause of all must not end one that landbot began over a red branch.
			if order.Repo == "" && pauses[repo].Holds(tx.Now) && outlasts(pauses[repo], until) {
				done.Kept = append(done.Kept, repo)
			} else if err == nil {
				done.Repos, err = append(done.Repos, repo), tx.Pause(r.Context(), repo, quote.OneLine(order.Reason), until)
			}
		}
		return err
	})
	if err == nil {
		a.changed("paused", r, done.Repos...)
		answer(w, http.StatusOK, done)
	}
	return err
}

func (a Admin) resume(w http.ResponseWriter, r *http.Request) error {
	var order admin.Resume
	if err := readOrder(w, r, &order, &order.Repo); err != nil {
		return err
	}
	repos, err := a.someRepos(r.Context(), order.Repo)
	if err != nil {
		return err
	}
	resumed := []string{}
	err = a.Store.Write(r.Context(), func(tx *store.Tx) error {
		pauses, err := store.Pauses.All(r.Context(), tx.Reader)
		for _, repo := range repos {
			if err == nil && pauses[repo].Holds(tx.Now) {
				resumed, err = append(resumed, repo), tx.Resume(r.Context(), repo)
			}
		}
		return err
	})
	if err == nil {
		a.changed("resumed", r, resumed...)
		answer(w, http.StatusOK, admin.Resumed{Repos: resumed})
	}
	return err
}

func (a Admin) cancel(w http.ResponseWriter, r *http.Request) error {
	var order admin.Cancel
	if err := readOrder(w, r, &order, &order.Repo); err != nil {
		return err
	}
	epic, valid := protocol.ParseEpicID(strings.TrimSpace(order.Epic))
	if !valid {
		return refusal(http.StatusBadRequest, "epic must be an epic's id, such as wc-3")
	}
	if err := checkReason(order.Reason); err != nil {
		return err
	}
	ctx := r.Context()
	repos, err := a.someRepos(ctx, order.Repo)
	if err != nil {
		return err
	}
	var done admin.Cancelled
	err = a.Store.Write(ctx, func(tx *store.Tx) error {
		open, err := tx.OpenRequestsOfEpic(ctx, epic)
		open = slices.DeleteFunc(open, func(request life.Request) bool { return !slices.Contains(repos, request.Repo) })
		switch {
		case err != nil:
			return err
		case len(open) == 0:
			return refusal(http.StatusNotFound, "%s has no open READY, so there is nothing to cancel", epic)
		case open[0].Repo != open[len(open)-1].Repo:
			return refusal(http.StatusConflict, "%s is open in both %s and %s; name the repository", epic, open[0].Repo, open[len(open)-1].Repo)
		}
		done = admin.Cancelled{Repo: open[0].Repo, Epic: open[len(open)-1].Epic}
		return tx.Decide(ctx, done.Repo, life.Subject{Epics: []protocol.EpicID{epic}}, func(book *life.Book) { done.SHAs = book.Cancel(epic, order.Reason) })
	})
	if err == nil {
		a.changed("cancelled "+string(done.Epic), r, done.Repo)
		answer(w, http.StatusOK, done)
	}
	return err
}

// changed logs an admin's act, and has the repositories looked at.
func (a Admin) changed(what string, r *http.Request, repos ...string) {
	for _, repo := range repos {
		a.Log.Info("an admin "+what, zap.String("repo", repo), zap.String("peer", r.RemoteAddr))
		a.Bot().Wake(repo)
	}
}
