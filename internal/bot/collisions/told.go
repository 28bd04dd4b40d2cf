package collisions

import (
	"context"
	"fmt"

	"landbot/internal/report"
	"landbot/internal/store"
)

// maxTold is how many others one pull request is ever told of.
const maxTold = 5

const (
	keyPrefix = "collision-"
	// keyFormat holds only the two numbers, so that no push, restart or new database changes a key.
	keyFormat = keyPrefix + "%d-with-%d"
)

// told holds, for each pull request, the others that it has been told of.
type told map[int]map[int]bool

func loadTold(ctx context.Context, db store.Reader, repo string) (told, error) {
	notices, err := db.NoticesByPrefix(ctx, repo, keyPrefix)
	if err != nil {
		return nil, err
	}
	t := told{}
	for _, notice := range notices {
		var to, about int
		if _, err := fmt.Sscanf(notice.Key, keyFormat, &to, &about); err == nil {
			t.add(to, about)
		}
	}
	return t, nil
}

func (t told) add(to, about int) {
	if t[to] == nil {
		t[to] = map[int]bool{}
	}
	t[to][about] = true
}

// wouldTell reports whether a conflict with another would be news that a pull request has room for.
func (t told) wouldTell(to, about Pull) bool {
	return !t[to.Number][about.Number] && len(t[to.Number]) < maxTold
}

// concerns reports whether a pair is worth a try: to tell of it, or to see whether what was told still holds.
func (t told) concerns(to, about Pull) bool {
	return t[to.Number][about.Number] || t.wouldTell(to, about)
}

// tell notes that two pull requests conflict, and returns the notices that this calls for.
func (t told) tell(a, b Pull, paths []string) []store.Notice {
	var notices []store.Notice
	for _, side := range [][2]Pull{{a, b}, {b, a}} {
		to, about := side[0], side[1]
		if !t.wouldTell(to, about) {
			continue
		}
		t.add(to.Number, about.Number)
		collision := report.Collision{
			Own: report.Colliding{Number: to.Number, Epic: to.Epic}, Other: report.Colliding{Number: about.Number, Epic: about.Epic},
			Base: to.Base, Paths: paths, Last: len(t[to.Number]) == maxTold,
		}
		notices = append(notices, store.Notice{Key: fmt.Sprintf(keyFormat, to.Number, about.Number), Number: to.Number, Body: collision.String()})
	}
	return notices
}
