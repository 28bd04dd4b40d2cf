package server

import (
	"net/http"

	"landbot/internal/server/admin"
	"landbot/internal/store"
)

func (a Admin) flakes(w http.ResponseWriter, r *http.Request) error {
	query, err := parameters(r, "repo")
	if err != nil {
		return err
	}
	repo, err := a.oneRepo(r.Context(), query.Get("repo"))
	if err != nil {
		return err
	}
	recorded, err := store.Flakes.All(r.Context(), a.Store.Reader)
	if err == nil {
		answer(w, http.StatusOK, admin.FlakesOf(a.Bot().Config(), recorded, repo, a.Store.Now()))
	}
	return err
}
