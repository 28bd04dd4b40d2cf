package backup

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"landbot/internal/forge"
	"landbot/internal/record/keys"
	"landbot/internal/server/admin"
	"landbot/internal/store"
	"landbot/test/postgres"
	"landbot/test/testkit"
)

const toy = "acme/toy"

func onSQLite(t *testing.T) Location { return Location{DataDir: filepath.Join(t.TempDir(), "data")} }

func onPostgres(t *testing.T) Location {
	return Location{PostgresURL: postgres.URL(t), DataDir: onSQLite(t).DataDir}
}

func onBoth(t *testing.T, story func(*testing.T, Location)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { story(t, onSQLite(t)) })
	t.Run("postgres", func(t *testing.T) { story(t, onPostgres(t)) })
}

func use(t *testing.T, at Location, do func(*store.Store)) {
	t.Helper()
	db, err := store.Open(t.Context(), at.PostgresURL, at.DataDir)
	testkit.Must(t, err)
	do(db)
	testkit.Must(t, db.Close())
}

// live gives a location a key, a token, so many events, and one webhook that has been dealt with.
func live(t *testing.T, at Location, events int) Location {
	t.Helper()
	_, err := keys.Signing("", at.DataDir)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(admin.TokenPath(at.DataDir), []byte("token of "+at.DataDir), 0o600))
	use(t, at, func(db *store.Store) {
		testkit.Must(t, db.Deliver(t.Context(), toy, forge.Event{}))
		testkit.Must(t, db.Write(t.Context(), func(tx *store.Tx) error {
			for n := range events {
				testkit.Must(t, tx.Pause(t.Context(), toy, fmt.Sprintf("it's \"ünï\"\n\x00 $1 %d", n), time.Time{}))
			}
			return tx.DropDeliveries(t.Context(), []int64{1})
		}))
	})
	return at
}

// state is every row, last id, key and token, in an order that does not depend on the database.
func state(t *testing.T, at Location) (lines []string) {
	t.Helper()
	testkit.Must(t, store.ReadSnapshot(t.Context(), at.PostgresURL, at.DataDir, func(snapshot store.Snapshot) error {
		for _, table := range snapshot.Tables {
			lines = append(lines, fmt.Sprint(table.Name, " ends at ", table.LastID))
			testkit.Must(t, snapshot.Rows(table, func(row store.Row) error {
				lines = append(lines, fmt.Sprintf("%s %#v", table.Name, row))
				return nil
			}))
		}
		return nil
	}))
	for _, path := range []string{keys.DefaultPath(at.DataDir), admin.TokenPath(at.DataDir)} {
		content, _ := os.ReadFile(path)
		lines = append(lines, string(content))
	}
	slices.Sort(lines)
	return lines
}

func wantState(t *testing.T, at Location, want []string) {
	t.Helper()
	if have := state(t, at); !reflect.DeepEqual(have, want) {
		t.Fatalf("the state is\n%q\nwant\n%q", have, want)
	}
}

func backUp(t *testing.T, from Location) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.zip")
	_, err := Write(t.Context(), from, path, time.Now())
	testkit.Must(t, err)
	return path
}

func restore(t *testing.T, path string, to Location, force bool) Restored {
	t.Helper()
	restored, err := Restore(t.Context(), path, to, force)
	testkit.Must(t, err)
	return restored
}

func wantRefusal(t *testing.T, path string, to Location, force bool, words string) {
	t.Helper()
	if _, err := Restore(t.Context(), path, to, force); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func TestStateMovesToPostgresAndBack(t *testing.T) {
	t.Parallel()
	first, second, third := live(t, onSQLite(t), 120), onPostgres(t), onSQLite(t)
	archive := backUp(t, first)
	restore(t, archive, second, false)
	wantState(t, second, state(t, first))
	restore(t, backUp(t, second), third, false)
	wantState(t, third, state(t, first))

	for _, path := range []string{archive, keys.DefaultPath(third.DataDir), admin.TokenPath(third.DataDir)} {
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	for _, at := range []Location{second, third} {
		use(t, at, func(db *store.Store) {
			testkit.Must(t, db.Deliver(t.Context(), toy, forge.Event{}))
			testkit.Must(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.Resume(t.Context(), toy) }))
			deliveries, _ := db.Deliveries(t.Context(), toy, 1, 9)
			events, _ := db.RepoEvents(t.Context(), toy, 120, 9)
			if len(deliveries) != 1 || len(events) != 1 {
				t.Errorf("ids did not go on from where they were: %+v, %+v", deliveries, events)
			}
		})
	}
}

func TestLogsStayOutOfABackup(t *testing.T) {
	onBoth(t, func(t *testing.T, at Location) {
		before := state(t, live(t, at, 1))
		use(t, at, func(db *store.Store) {
			_, err := db.KeepLog(t.Context(), toy, "failed")
			testkit.Must(t, err)
		})
		restore(t, backUp(t, at), at, true)
		before[slices.Index(before, "archive ends at 0")] = "archive ends at 1"
		wantState(t, at, before)
	})
}

func TestExistingStateIsReplacedOnlyByForce(t *testing.T) {
	onBoth(t, func(t *testing.T, at Location) {
		source := live(t, onSQLite(t), 2)
		archive, before := backUp(t, source), state(t, live(t, at, 5))
		oldKey, err := os.ReadFile(keys.DefaultPath(at.DataDir))
		testkit.Must(t, err)
		wantRefusal(t, archive, at, false, "--force")
		wantState(t, at, before)

		restored := restore(t, archive, at, true)
		wantState(t, at, state(t, source))
		if kept, err := os.ReadFile(restored.SetAside[0]); err != nil || !bytes.Equal(kept, oldKey) {
			t.Errorf("the replaced key was not kept: %v", err)
		}
	})
}

func TestAnotherKeyAloneCountsAsState(t *testing.T) {
	at := onSQLite(t)
	_, err := keys.Signing("", at.DataDir)
	testkit.Must(t, err)
	wantRefusal(t, backUp(t, live(t, onSQLite(t), 1)), at, false, "signing_key differs")
}

func TestABrokenSQLiteFileIsReplaced(t *testing.T) {
	at := live(t, onSQLite(t), 3)
	archive, before := backUp(t, at), state(t, at)
	for _, suffix := range []string{"", "-wal"} {
		testkit.Must(t, os.WriteFile(store.SQLitePath(at.DataDir)+suffix, bytes.Repeat([]byte("junk"), 2000), 0o600))
	}
	wantRefusal(t, archive, at, false, "--force")
	restore(t, archive, at, true)
	wantState(t, at, before)
}

func TestNoChangedOrMissingByteGoesUnnoticed(t *testing.T) {
	t.Parallel()
	path, to := backUp(t, live(t, onSQLite(t), 1)), onSQLite(t)
	sound, err := os.ReadFile(path)
	testkit.Must(t, err)
	for at := len(sound) - 1; at >= 0; at -= 7 {
		flipped := bytes.Clone(sound)
		flipped[at] ^= 1
		for _, content := range [][]byte{flipped, sound[:at], append(bytes.Clone(sound), 0)} {
			testkit.Must(t, os.WriteFile(path, content, 0o600))
			wantRefusal(t, path, to, true, "damaged")
		}
	}
	testkit.Must(t, os.WriteFile(path, append(sound[:len(sound)-len(unsealed)], unsealed...), 0o600))
	wantRefusal(t, path, to, true, "incomplete")
	if _, err := os.Stat(to.DataDir); err == nil {
		t.Error("a refused restore made data_dir")
	}
}

// rewritten is a sealed copy of an archive with another manifest or other members.
func rewritten(t *testing.T, path string, edit func(*Manifest, map[string][]byte)) string {
	t.Helper()
	original, err := zip.OpenReader(path)
	testkit.Must(t, err)
	defer func() { _ = original.Close() }()
	members := map[string][]byte{}
	for _, member := range original.File {
		members[member.Name], err = fs.ReadFile(original, member.Name)
		testkit.Must(t, err)
	}
	var manifest Manifest
	testkit.Must(t, json.Unmarshal(members[manifestName], &manifest))
	edit(&manifest, members)
	members[manifestName], err = json.Marshal(manifest)
	testkit.Must(t, err)
	var content bytes.Buffer
	copied := zip.NewWriter(&content)
	for name, data := range members {
		member, err := copied.Create(name)
		testkit.Must(t, err)
		_, err = member.Write(data)
		testkit.Must(t, err)
	}
	testkit.Must(t, copied.SetComment(sealPrefix+unsealed))
	testkit.Must(t, copied.Close())
	content.Truncate(content.Len() - len(unsealed))
	content.WriteString(sumOf(content.Bytes()))
	path = filepath.Join(t.TempDir(), "rewritten.zip")
	testkit.Must(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

func sumOf(content []byte) string {
	sum, _ := digest(bytes.NewReader(content))
	return sum
}

func TestASealedArchiveThatDoesNotAddUpChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, at Location) {
		archive, before := backUp(t, live(t, onSQLite(t), 2)), state(t, live(t, at, 5))
		const events = "tables/events.jsonl"
		for words, edit := range map[string]func(*Manifest, map[string][]byte){
			"format 2":             func(m *Manifest, _ map[string][]byte) { m.Format++ },
			"upgrade landbot":      func(m *Manifest, _ map[string][]byte) { m.Schema++ },
			"not those of schema":  func(m *Manifest, _ map[string][]byte) { m.Tables = m.Tables[1:] },
			"no file of landbot's": func(m *Manifest, _ map[string][]byte) { m.Files = []string{"notes.txt"} },
			"match its checksum":   func(_ *Manifest, members map[string][]byte) { members[events] = nil },
			"does not exist":       func(_ *Manifest, members map[string][]byte) { delete(members, events) },
			"table events": func(m *Manifest, members map[string][]byte) {
				members[events] = bytes.Repeat(members[events], 2)
				m.SHA256[events] = sumOf(members[events])
			},
		} {
			wantRefusal(t, rewritten(t, archive, edit), at, true, words)
			wantState(t, at, before)
		}
	})
}

func TestARestoreThatPostgresRejectsHalfwayIsUndone(t *testing.T) {
	t.Parallel()
	at := live(t, onPostgres(t), 5)
	before := state(t, at)
	conn, err := pgx.Connect(t.Context(), at.PostgresURL)
	testkit.Must(t, err)
	_, err = conn.Exec(t.Context(), `CREATE TABLE neighbours AS SELECT 1 AS n; ALTER TABLE memos ADD CONSTRAINT picky CHECK (repo = '') NOT VALID`)
	testkit.Must(t, err)
	archive := backUp(t, live(t, onSQLite(t), 2))
	wantRefusal(t, archive, at, true, "picky")
	wantState(t, at, before)

	_, err = conn.Exec(t.Context(), "ALTER TABLE memos DROP CONSTRAINT picky")
	testkit.Must(t, err)
	restore(t, archive, at, true)
	var n int
	if err := conn.QueryRow(t.Context(), "SELECT n FROM neighbours").Scan(&n); err != nil {
		t.Errorf("another program's table was touched: %v", err)
	}
}

func TestAFailedBackupLeavesNoFileAndSparesTheLastOne(t *testing.T) {
	onBoth(t, func(t *testing.T, unused Location) {
		path := backUp(t, live(t, onSQLite(t), 1))
		if _, err := Write(t.Context(), unused, path, time.Now()); err == nil || !strings.Contains(err.Error(), "no database yet") {
			t.Errorf("got %v", err)
		}
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
			t.Errorf("the folder holds %v", files)
		}
		restore(t, path, unused, false)
	})
}

func TestABackupReplacesOnlyABackup(t *testing.T) {
	at := live(t, onSQLite(t), 1)
	_, err := Write(t.Context(), at, backUp(t, at), time.Now())
	testkit.Must(t, err)
	if _, err := Write(t.Context(), at, keys.DefaultPath(at.DataDir), time.Now()); err == nil || !strings.Contains(err.Error(), "choose another name") {
		t.Errorf("got %v", err)
	}
}

// The archive in testdata is never made again: every later release must restore it.
func TestTheFirstFormatStillRestores(t *testing.T) {
	onBoth(t, func(t *testing.T, at Location) {
		if restored := restore(t, "testdata/format-1.zip", at, false); len(restored.Files) > 0 {
			t.Errorf("the archive holds %v, and must hold no secret", restored.Files)
		}
		use(t, at, func(db *store.Store) {
			landed, _, err := db.Request(t.Context(), toy, "k-landed")
			testkit.Must(t, err)
			open, err := db.OpenRequests(t.Context(), toy)
			testkit.Must(t, err)
			pause, err := store.Pauses.Load(t.Context(), db.Reader, toy)
			testkit.Must(t, err)
			if landed.Title != "it's \"naïve\" \x00 <b>" || landed.Reply.ID != 9007199254740993 || len(open) != 1 || pause.Reason != "release" {
				t.Fatalf("restored %+v, %+v, %+v", landed, open, pause)
			}
			if !open[0].Reply.Maybe {
				t.Error("a READY that was answered after the backup would be answered again")
			}
			_, err = db.KeepLog(t.Context(), toy, "in a table that the archive lacks")
			testkit.Must(t, err)
		})
	})
}
