package replica

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// session is the connection that holds a replica's locks. One goroutine uses it.
//
// A repository's lock is exclusive, with a 64-bit key. Shared locks with two keys serve as badges:
// the others read them in pg_locks.
type session struct {
	conn   *pgx.Conn
	schema string // in every key, since locks and channels span a database's schemas
	badges map[string][]int32
}

const sharedLocks = `SELECT pid, classid::bigint AS class, objid::bigint AS id FROM pg_locks
	WHERE locktype = 'advisory' AND objsubid = 2 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

func hash63(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

func hash31(text string) int32 { return int32(hash63(text) >> 32) }

func (s *session) class(name string) int32 { return hash31("landbot " + s.schema + " " + name) }

func (s *session) channel() string { return fmt.Sprintf("landbot_%d", s.class("news")) }

func (s *session) repoKeys(repos []string) []int64 {
	keys := make([]int64, len(repos))
	for i, repo := range repos {
		keys[i] = hash63("landbot " + s.schema + " " + repo)
	}
	return keys
}

func dial(ctx context.Context, url string, heard func(payload string)) (*session, error) {
	settings, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("database is not a valid PostgreSQL URL") // pgx would quote it
	}
	settings.RuntimeParams["application_name"] = "landbot"
	settings.OnNotification = func(conn *pgconn.PgConn, notice *pgconn.Notification) {
		if notice.PID != conn.PID() {
			heard(notice.Payload)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, max(settings.ConnectTimeout, 2*patience))
	defer cancel()
	s := &session{badges: map[string][]int32{}}
	if s.conn, err = pgx.ConnectConfig(ctx, settings); err != nil {
		return nil, fmt.Errorf("database: %w", err)
	}
	if err := s.conn.QueryRow(ctx, "SELECT coalesce(current_schema(), '')").Scan(&s.schema); err != nil {
		s.close()
		return nil, fmt.Errorf("database: %w", err)
	}
	return s, nil
}

func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), beat)
	defer cancel()
	// PostgreSQL would free them a moment after the goodbye; a restart may be quicker than that.
	_, _ = s.conn.Exec(ctx, "SELECT pg_advisory_unlock_all()")
	_ = s.conn.Close(ctx)
}

// enter makes the session a replica's.
func (s *session) enter(ctx context.Context, keys Keys) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	settings := fmt.Sprintf("SET idle_session_timeout = %[1]d; SET tcp_user_timeout = %[1]d; LISTEN %s", lease.Milliseconds(), s.channel())
	if _, err := s.conn.Exec(ctx, settings); err != nil {
		return fmt.Errorf("database (PostgreSQL 14 or later is needed): %w", err)
	}
	var admitted bool
	if err := s.conn.QueryRow(ctx, "SELECT pg_try_advisory_lock_shared($1, 0)", s.class("serving")).Scan(&admitted); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	if !admitted {
		return errors.New("`landbot restore` is running on this database; start again when it has finished")
	}
	return s.declare(ctx, keys)
}

// Exclude fails if a replica is running on a database, and otherwise keeps any from starting until
// release is called.
func Exclude(ctx context.Context, postgresURL string) (release func(), err error) {
	s, err := dial(ctx, postgresURL, func(string) {})
	if err != nil {
		return nil, err
	}
	// A replica that was stopped in mid-query cannot give its lock back, and PostgreSQL takes a moment to.
	alone := false
	for try := 0; try < 10 && !alone && err == nil; try++ {
		if try > 0 {
			time.Sleep(100 * time.Millisecond)
		}
		err = s.conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1, 0)", s.class("serving")).Scan(&alone)
	}
	if err == nil && !alone {
		err = fmt.Errorf("%w on this database", ErrRunning)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s.close, nil
}

// wear makes these the session's badges of a class.
func (s *session) wear(ctx context.Context, class string, ids []int32) error {
	if slices.Equal(ids, s.badges[class]) {
		return nil
	}
	_, err := s.conn.Exec(ctx, `SELECT (SELECT count(pg_advisory_lock_shared($1, id)) FROM unnest($2::int[]) AS id),
		(SELECT count(pg_advisory_unlock_shared($1, id)) FROM unnest($3::int[]) AS id)`, s.class(class), ids, s.badges[class])
	s.badges[class] = ids
	return err
}

// team joins the replicas that give the same name. It counts them, and those that joined earlier.
func (s *session) team(ctx context.Context, name string) (size, seniors int, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	id := hash31(name)
	if err := s.wear(ctx, "team", []int32{id}); err != nil {
		return 0, 0, err
	}
	// PostgreSQL hides when another role's session began, and every member must get the same order.
	err = s.conn.QueryRow(ctx, `WITH members AS (
			SELECT pid, CASE WHEN min(usesysid::bigint) OVER () = max(usesysid::bigint) OVER () THEN backend_start END AS began
			FROM pg_stat_activity JOIN (`+sharedLocks+`) AS locks USING (pid) WHERE class = $1 AND id = $2)
		SELECT size, place - 1 FROM (SELECT pid, count(*) OVER () AS size, row_number() OVER (ORDER BY began, pid) AS place FROM members) AS ranked
		WHERE pid = pg_backend_pid()`, s.class("team"), id).Scan(&size, &seniors)
	if errors.Is(err, pgx.ErrNoRows) {
		err = errors.New("the session's locks are gone; a pooler in front of PostgreSQL must run in session mode")
	}
	return size, seniors, err
}

// lock takes up to limit of the repositories that nobody holds.
func (s *session) lock(ctx context.Context, repos []string, limit int) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// With nothing to sort or join, the scan stops at the limit, and takes no lock that it does not return.
	rows, _ := s.conn.Query(ctx, `SELECT repo FROM unnest($1::text[], $2::bigint[]) AS wanted (repo, key)
		WHERE pg_try_advisory_lock(key) LIMIT $3`, repos, s.repoKeys(repos), limit)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (s *session) unlock(ctx context.Context, repos []string) error {
	if len(repos) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := s.conn.Exec(ctx, "SELECT pg_advisory_unlock(key) FROM unnest($1::bigint[]) AS key", s.repoKeys(repos))
	return err
}

func (s *session) notify(ctx context.Context, payloads []string) error {
	if len(payloads) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := s.conn.Exec(ctx, "SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", s.channel(), payloads)
	return err
}

// idle hears notifications until the time is up or it is poked. It returns at once if the
// connection breaks.
func (s *session) idle(ctx context.Context, until time.Time, poked <-chan struct{}) error {
	waiting, stop := context.WithDeadline(ctx, until)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		select {
		case <-poked:
			stop()
		case <-waiting.Done():
		}
	}()
	defer func() { stop(); <-watched }()
	for waiting.Err() == nil {
		if err := s.conn.PgConn().WaitForNotification(waiting); err != nil && (waiting.Err() == nil || s.conn.IsClosed()) {
			return err
		}
	}
	return ctx.Err()
}
