package store

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"landbot/internal/life"
	"landbot/test/postgres"
	"landbot/test/testkit"
)

// site is where a test's database is.
type site struct{ url, dir string }

func onEachSite(t *testing.T, story func(*testing.T, site)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { story(t, site{dir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) { story(t, site{url: postgres.URL(t)}) })
}

func (at site) open(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), at.url, at.dir)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// seed migrates step by step up to a schema, and after each step adds rows as that release would.
func (at site) seed(t *testing.T, schema int64) {
	t.Helper()
	s, err := connect(at.url, at.dir)
	testkit.Must(t, err)
	defer func() { _ = s.Close() }()
	for version := int64(1); version <= schema; version++ {
		testkit.Must(t, s.migrateTo(t.Context(), version))
		path := fmt.Sprintf("testdata/seeds/%04d.sql", version)
		rows, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(rows), "INSERT") {
			t.Fatalf("migration %d has no seed: write %s, with rows that use what it adds", version, path)
		}
		testkit.Must(t, exec(t.Context(), s.pool, string(rows)))
	}
}

// counts is the number of rows by table.
func (at site) counts(t *testing.T) map[string]int {
	t.Helper()
	counts := map[string]int{}
	testkit.Must(t, ReadSnapshot(t.Context(), at.url, at.dir, func(snapshot Snapshot) error {
		for _, table := range snapshot.Tables {
			counts[table.Name] = 0
			testkit.Must(t, snapshot.Rows(table, func(Row) error { counts[table.Name]++; return nil }))
		}
		return nil
	}))
	return counts
}

func wantSeeded(t *testing.T, s *Store) {
	t.Helper()
	ctx := t.Context()
	landed, _, err := s.Request(ctx, "acme/toy", "k-landed")
	testkit.Must(t, err)
	if landed.Title != "it's \"naïve\" \x00 <b>" || landed.Reply.ID != 9007199254740993 || landed.State != "landed" {
		t.Errorf("the landed request is %+v", landed)
	}
	wantKeys(t, "open", "k-open")(s.OpenRequests(ctx, "acme/toy"))
	wantKeys(t, "unanswered", "k-open")(s.UnansweredRequests(ctx, "acme/toy"))
	deliveries, err := s.Deliveries(ctx, "acme/toy", 0, 10)
	testkit.Must(t, err)
	lines, err := s.Lines(ctx, "acme/toy", "wc-2")
	testkit.Must(t, err)
	pause, err := Pauses.Load(ctx, s.Reader, "acme/toy")
	testkit.Must(t, err)
	if len(deliveries) != 1 || len(lines) != 1 || pause.Reason != "release" {
		t.Errorf("deliveries %+v, lines %+v, pause %+v", deliveries, lines, pause)
	}
	write(t, s, func(tx *Tx) error { return tx.Log(ctx, life.Event{Repo: "acme/toy", Kind: life.EventReady}) })
}

func TestEveryReleasesRowsSurviveTheMigrationsAfterIt(t *testing.T) {
	for schema := int64(1); schema <= LatestSchema(); schema++ {
		t.Run(fmt.Sprint("from ", schema), func(t *testing.T) {
			onEachSite(t, func(t *testing.T, at site) {
				at.seed(t, schema)
				before := at.counts(t)
				s := at.open(t)
				after := at.counts(t)
				for table, rows := range before {
					if rows == 0 {
						t.Errorf("the seeds leave table %s empty", table)
					}
					if after[table] != rows {
						t.Errorf("table %s had %d rows, and has %d", table, rows, after[table])
					}
				}
				wantSeeded(t, s)
				found, err := s.DoneEpicsIn(t.Context(), []string{"acme/toy"}, DoneFilter{Search: NewSearch("Wc-1")}, 0, 9)
				if schema < searchSchema && (err != nil || len(found) != 1) {
					t.Errorf("a search among the old epics finds %+v, %v", found, err)
				}
			})
		})
	}
}

func TestASnapshotOfAnOldSchemaIsRebuiltThroughTheMigrations(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		at.seed(t, 1)
		rebuilt := site{dir: t.TempDir()}
		testkit.Must(t, ReadSnapshot(t.Context(), at.url, at.dir, func(snapshot Snapshot) error {
			if snapshot.Schema != 1 {
				t.Errorf("reading took the schema to %d", snapshot.Schema)
			}
			return Rebuild(t.Context(), rebuilt.dir, snapshot)
		}))
		wantSeeded(t, rebuilt.open(t))
	})
}

func TestMigrationsAreNumberedWithoutGaps(t *testing.T) {
	files, err := migrations.ReadDir("migrations")
	testkit.Must(t, err)
	for i, file := range files {
		if want := fmt.Sprintf("%04d_", i+1); !strings.HasPrefix(file.Name(), want) {
			t.Errorf("%s should begin with %s", file.Name(), want)
		}
	}
}

func TestARenameCoversEveryTableThatNamesARepository(t *testing.T) {
	tables, err := layout(t.Context(), LatestSchema())
	testkit.Must(t, err)
	for _, table := range tables {
		if slices.Contains(table.Columns, "repo") != slices.Contains(repoTables, table.Name) {
			t.Errorf("repoTables is wrong about %s", table.Name)
		}
	}
}

func TestALaterReleasesDatabaseIsRefused(t *testing.T) {
	onEachSite(t, func(t *testing.T, at site) {
		testkit.Must(t, exec(t.Context(), at.open(t).pool, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)"))
		_, opening := Open(t.Context(), at.url, at.dir)
		reading := ReadSnapshot(t.Context(), at.url, at.dir, func(Snapshot) error { return nil })
		for _, err := range []error{opening, reading} {
			if err == nil || !strings.Contains(err.Error(), "upgrade landbot") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() {
			s, err := Open(t.Context(), url, "")
			if err != nil {
				t.Error(err)
				return
			}
			_ = s.Close()
		})
	}
	starting.Wait()
}
