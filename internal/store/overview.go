package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// conditions builds a WHERE clause and its parameters.
type conditions struct {
	sql  string
	args []any
}

func (c *conditions) param(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

// within narrows a condition to some repositories, so that an index by repository can serve one.
func within(repos []string, condition string) *conditions {
	if len(repos) != 1 {
		return sifted(repos, condition)
	}
	c := &conditions{}
	c.sql = condition + " AND repo = " + c.param(repos[0])
	return c
}

// sifted narrows a condition to some repositories, and leaves the choice of index to the condition.
// The concatenation hides the column from the planner, which would otherwise gather each
// repository's whole history and sort it.
func sifted(repos []string, condition string) *conditions {
	c := &conditions{}
	c.sql = condition + " AND repo || '' IN " + c.among(repos)
	return c
}

func (c *conditions) among(values []string) string {
	params := []string{"NULL"} // an empty list is no SQL
	for _, value := range values {
		params = append(params, c.param(value))
	}
	return "(" + strings.Join(params, ", ") + ")"
}

// ActiveEpicsIn lists the epics of which more is expected, in no order.
func (r Reader) ActiveEpicsIn(ctx context.Context, repos []string) ([]life.Epic, error) {
	where := within(repos, "active = 1")
	return list[life.Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE "+where.sql, where.args...)
}

// DoneFilter picks among the other epics. A zero field picks all.
type DoneFilter struct {
	State  life.EpicState
	Search Search
	Except protocol.EpicID
}

// DoneEpicsIn lists a stretch of those, newest first.
func (r Reader) DoneEpicsIn(ctx context.Context, repos []string, filter DoneFilter, offset, limit int) ([]life.Epic, error) {
	where, state := within(repos, "active = 0"), "state"
	if len(filter.Search) > 0 {
		where, state = sifted(repos, "active = 0"), "state || ''" // so that it walks epics_search
		filter.Search.narrow(where)
	}
	if filter.State != "" {
		where.sql += " AND " + state + " = " + where.param(string(filter.State))
	}
	if filter.Except != "" {
		where.sql += " AND epic <> " + where.param(filter.Except.Key())
	}
	query := "SELECT repo, 0, data FROM epics WHERE " + where.sql +
		" ORDER BY changed_at DESC, repo DESC, epic DESC LIMIT " + where.param(limit) + " OFFSET " + where.param(offset)
	return list[life.Epic](ctx, r.db, query, where.args...)
}

// EpicsNamed lists the epics with one id.
func (r Reader) EpicsNamed(ctx context.Context, repos []string, id protocol.EpicID) ([]life.Epic, error) {
	where := &conditions{}
	query := "SELECT repo, 0, data FROM epics WHERE epic = " + where.param(id.Key()) + " AND repo IN " + where.among(repos) + " ORDER BY repo"
	return list[life.Epic](ctx, r.db, query, where.args...)
}

// IgnoredRequestsIn lists, newest first, up to limit READY lines since a time that were refused
// unheeded, and that nothing on their pull request has followed.
func (r Reader) IgnoredRequestsIn(ctx context.Context, repos []string, since time.Time, limit int) ([]life.Request, error) {
	where := sifted(repos, `state = 'refused' AND data LIKE '%"heeded":false%'`)
	query := "SELECT repo, id, data FROM requests AS r WHERE " + where.sql + " AND decided_at >= " + where.param(millis(since)) +
		" AND NOT EXISTS (SELECT 1 FROM requests WHERE repo = r.repo AND number = r.number AND id > r.id)" +
		" ORDER BY decided_at DESC LIMIT " + where.param(limit)
	return list[life.Request](ctx, r.db, query, where.args...)
}

// OpenRequestsIn lists the requests that have no outcome yet, each repository's oldest first.
func (r Reader) OpenRequestsIn(ctx context.Context, repos []string) ([]life.Request, error) {
	where := within(repos, "open = 1")
	return list[life.Request](ctx, r.db, "SELECT repo, id, data FROM requests WHERE "+where.sql+" ORDER BY repo, id", where.args...)
}

// LandedRequestsIn lists up to limit landed requests, newest first.
func (r Reader) LandedRequestsIn(ctx context.Context, repos []string, limit int) ([]life.Request, error) {
	where := within(repos, "state = 'landed'")
	query := "SELECT repo, id, data FROM requests WHERE " + where.sql + " ORDER BY decided_at DESC LIMIT " + where.param(limit)
	return list[life.Request](ctx, r.db, query, where.args...)
}

// AlertsIn lists up to limit events since a time that raise an alarm or end one, newest first.
func (r Reader) AlertsIn(ctx context.Context, repos []string, since time.Time, limit int) ([]life.Event, error) {
	// Spelled as in the index events_alerts, or SQLite would not use it.
	where := sifted(repos, "kind IN ('unrecorded', 'main-red', 'repo-resumed')")
	where.sql += " AND at >= " + where.param(millis(since))
	query := "SELECT repo, id, data FROM events WHERE " + where.sql + " ORDER BY at DESC, id DESC LIMIT " + where.param(limit)
	return list[life.Event](ctx, r.db, query, where.args...)
}

// LatestEpicEvents lists up to limit of an epic's events, newest first.
func (r Reader) LatestEpicEvents(ctx context.Context, repo string, epic protocol.EpicID, limit int) ([]life.Event, error) {
	return list[life.Event](ctx, r.db, "SELECT repo, id, data FROM events WHERE repo = $1 AND epic = $2 ORDER BY id DESC LIMIT $3", repo, epic.Key(), limit)
}

// LatestEpicRequests lists up to limit of an epic's requests, newest first.
func (r Reader) LatestEpicRequests(ctx context.Context, repo string, epic protocol.EpicID, limit int) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"epic = $2 ORDER BY id DESC LIMIT $3", repo, epic.Key(), limit)
}
