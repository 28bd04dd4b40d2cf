package store

import (
	"io"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/store/flakes"
	"landbot/internal/store/runlog"
	"landbot/test/testkit"
)

const gone = "(gone)"

func logText(t *testing.T, s *Store, id string) string {
	t.Helper()
	text := got(s.OpenLog(t.Context(), id))
	if text == nil {
		return gone
	}
	return string(got(io.ReadAll(text)))
}

func reportOf(name string) *testreport.Report {
	return &testreport.Report{Tests: []testreport.Test{{Group: "toy", Name: name, Status: testreport.Failed, Output: "ünï\x00"}}}
}

func TestAnotherReplicaReadsLogsAndReportsWhole(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		at.seed(t, 2)
		writer, reader, ctx := at.open(t), at.open(t), t.Context()
		long := strings.Repeat("--- FAIL: ünï\n", 100_000)
		id := got(writer.KeepLog(ctx, toy, long))
		same(t, "the log is whole", logText(t, reader, id) == long, true)
		same(t, "the same log gets the same id", got(writer.KeepLog(ctx, toy, long)) == id, false)
		var size int
		testkit.Must(t, reader.pool.QueryRowContext(ctx, "SELECT max(length(content)) FROM archive").Scan(&size))
		same(t, "it is compressed", size < len(long)/10, true)

		testkit.Must(t, writer.KeepReport(ctx, toy, "c1", reportOf("TestFirst")))
		testkit.Must(t, writer.KeepReport(ctx, toy, "c1", reportOf("TestAgain")))
		same(t, "the report", got(reader.Report(ctx, toy, "c1")), reportOf("TestAgain"))
		same(t, "another repository's", got(reader.Report(ctx, other, "c1")), nil)
		same(t, "a report asked for as a log", logText(t, reader, "c1"), gone)
	})
}

func TestTheOldestLogsMakeRoomInTheirOwnRepository(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		testkit.Must(t, s.KeepReport(ctx, toy, "c1", reportOf("TestOld")))
		ids := []string{got(s.KeepLog(ctx, other, "other")), got(s.KeepLog(ctx, toy, "first")), got(s.KeepLog(ctx, toy, "second"))}
		testkit.Must(t, exec(ctx, s.pool, "UPDATE archive SET size = $1", runlog.Room/2))
		var texts []string
		for _, id := range append(ids, got(s.KeepLog(ctx, toy, "third"))) {
			texts = append(texts, logText(t, s, id))
		}
		same(t, "logs", texts, []string{"other", gone, "second", "third"})
		same(t, "the report", got(s.Report(ctx, toy, "c1")), reportOf("TestOld"))
	})
}

func TestOldLogsAndReportsArePruned(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		testkit.Must(t, s.KeepReport(ctx, toy, "c1", reportOf("TestOld")))
		for range 7 { // to more than one batch
			testkit.Must(t, exec(ctx, s.pool, "INSERT INTO archive (repo, kind, key, kept_at, size, content) SELECT repo, kind, key, kept_at, size, content FROM archive"))
		}
		old := got(s.KeepLog(ctx, toy, "old"))
		s.Now = func() time.Time { return noon.Add(time.Hour) }
		recent := got(s.KeepLog(ctx, toy, "recent"))
		testkit.Must(t, s.Prune(ctx, noon.Add(time.Minute)))
		same(t, "logs", []string{logText(t, s, old), logText(t, s, recent)}, []string{gone, "recent"})
		same(t, "the report", got(s.Report(ctx, toy, "c1")), nil)
	})
}

func TestFlakesAddUpByRepository(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		seen := []flakes.Flake{flakes.Seen("main", "toy.Test\x00", time.Minute, noon)}
		for _, repo := range []string{toy, other, toy} {
			write(t, s, func(tx *Tx) error { return tx.AddFlakes(t.Context(), repo, seen) })
		}
		same(t, "flakes", got(Flakes.All(t.Context(), s.Reader)), map[string][]flakes.Flake{
			toy: {{Branch: "main", Test: "toy.Test\x00", Times: 2, Seconds: 120, First: noon, Last: noon}}, other: seen,
		})
	})
}
