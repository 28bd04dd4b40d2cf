package collisions

import (
	"context"
	"reflect"

	"landbot/internal/protocol"
	"landbot/internal/store"
)

const (
	// maxStanding and standingPaths bound what is kept of the collisions that stand.
	maxStanding   = 200
	standingPaths = 5
)

// Collision is two open pull requests whose heads conflict.
type Collision struct {
	Pulls [2]int             `json:"pulls"`
	Epics [2]protocol.EpicID `json:"epics"` // empty where nothing names one
	Paths []string           `json:"paths"` // the first few
}

// Standing holds each repository's collisions, as of its last step.
const Standing store.Memo[[]Collision] = "collisions"

// show stores the collisions among the pull requests, if they have changed.
func (f *Finder) show(ctx context.Context, pulls []Pull) (err error) {
	standing := []Collision{}
	for _, q := range f.questions {
		if first, second := pulls[q.pair[0]], pulls[q.pair[1]]; len(q.paths) > 0 && len(standing) < maxStanding {
			standing = append(standing, Collision{[2]int{first.Number, second.Number}, [2]protocol.EpicID{first.Epic, second.Epic}, q.paths})
		}
	}
	if f.shown == nil {
		if f.shown, err = Standing.Load(ctx, f.Store.Reader, f.Repo); err != nil {
			return err
		}
	}
	if len(standing)+len(f.shown) > 0 && !reflect.DeepEqual(standing, f.shown) {
		err = Standing.Save(ctx, f.Store, f.Repo, standing)
	}
	if err == nil {
		f.shown = standing
	}
	return err
}
