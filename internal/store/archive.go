package store

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/store/runlog"
)

// archiveKind is stored, so its values never change. Each kind has runlog.Room to itself in each
// repository, so that a flood of logs costs no report.
type archiveKind string

const (
	logKind    archiveKind = "log"
	reportKind archiveKind = "report"
)

// KeepLog stores a run's output, and returns a link to it that nobody can guess.
func (s *Store) KeepLog(ctx context.Context, repo, text string) (link string, err error) {
	id := rand.Text()
	if err := s.archive(ctx, repo, logKind, id, []byte(text)); err != nil {
		return "", err
	}
	return s.LogLink(id), nil
}

// OpenLog reads the log with an id, and unpacks it as it goes. It is nil if none is kept.
func (s *Store) OpenLog(ctx context.Context, id string) (io.Reader, error) {
	return s.unpack(ctx, "SELECT content FROM archive WHERE kind = $1 AND key = $2", string(logKind), id)
}

// KeepReport stores the report of a candidate's run, in place of any earlier one.
func (s *Store) KeepReport(ctx context.Context, repo string, candidate object.ID, report *testreport.Report) error {
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return s.archive(ctx, repo, reportKind, string(candidate), encoded)
}

// Report reads that back. It is nil if none is kept.
func (s *Store) Report(ctx context.Context, repo string, candidate object.ID) (report *testreport.Report, err error) {
	content, err := s.unpack(ctx, "SELECT content FROM archive WHERE kind = $1 AND key = $2 AND repo = $3", string(reportKind), string(candidate), repo)
	if content == nil {
		return nil, err
	}
	if err := json.NewDecoder(content).Decode(&report); err != nil {
		return nil, fmt.Errorf("database: a stored report: %w", err)
	}
	return report, nil
}

// archive compresses before its transaction, since landings wait behind that.
func (s *Store) archive(ctx context.Context, repo string, kind archiveKind, key string, content []byte) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(content)
	if err := cmp.Or(err, packer.Close()); err != nil {
		return err
	}
	size := max(packed.Len(), runlog.LeastSize)
	return s.Write(ctx, func(tx *Tx) error {
		if err := exec(ctx, tx.db, "DELETE FROM archive WHERE kind = $1 AND key = $2 AND repo = $3", string(kind), key, repo); err != nil {
			return err
		}
		if err := tx.shrinkArchive(ctx, repo, kind, runlog.Room-size); err != nil {
			return err
		}
		return exec(ctx, tx.db, "INSERT INTO archive (repo, kind, key, kept_at, size, content) VALUES ($1, $2, $3, $4, $5, $6)",
			repo, string(kind), key, millis(tx.Now), size, packed.Bytes())
	})
}

// shrinkArchive drops the oldest until the rest take at most so many bytes.
func (tx *Tx) shrinkArchive(ctx context.Context, repo string, kind archiveKind, most int) error {
	return exec(ctx, tx.db, `DELETE FROM archive WHERE id IN (SELECT id FROM (
			SELECT id, sum(size) OVER (ORDER BY id DESC) AS total FROM archive WHERE repo = $1 AND kind = $2
		) AS newest WHERE total > $3)`, repo, string(kind), most)
}

func (s *Store) unpack(ctx context.Context, query string, args ...any) (io.Reader, error) {
	var packed []byte
	err := s.pool.QueryRowContext(ctx, query, args...).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("database: %w", err)
	}
	content, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("database: the archive: %w", err)
	}
	return content, nil
}

// pruneArchive drops the logs and reports that were stored before a time.
func (s *Store) pruneArchive(ctx context.Context, before time.Time) error {
	for {
		var dropped int64
		err := s.transact(ctx, writeLock, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, "DELETE FROM archive WHERE id IN (SELECT id FROM archive WHERE kept_at < $1 LIMIT $2)", millis(before), pruneBatch)
			if err == nil {
				dropped, err = result.RowsAffected()
			}
			return err
		})
		if err != nil || dropped < pruneBatch {
			return err
		}
	}
}
