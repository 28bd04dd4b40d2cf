// Package backup writes and restores an archive of landbot's state that suits either database.
//
// An archive is a zip file: tables/<name>.jsonl with one JSON array a row, files/<name> from
// data_dir, and a manifest with the hash of each. The zip's comment, its last bytes, is the seal:
// the hash of all before it, filled in only after the archive has been read back.
package backup

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/record/keys"
	"landbot/internal/store"
)

// format changes only if an older landbot would misread an archive. Every format stays readable.
const format = 1

const (
	manifestName = "manifest.json"
	sealPrefix   = "landbot backup, sha256 "
	unsealed     = "incomplete......................................................"
)

// keptFiles are what landbot generates in data_dir and cannot make again.
var keptFiles = []string{filepath.Base(keys.DefaultPath("")), "admin_token"}

// Location is where a landbot keeps its state.
type Location struct {
	PostgresURL string // empty: SQLite
	DataDir     string
}

// Manifest describes an archive.
type Manifest struct {
	Format  int               `json:"format"`
	Created time.Time         `json:"created"`
	Schema  int64             `json:"schema"`
	Tables  []store.Table     `json:"tables"`
	Rows    int64             `json:"rows"`
	Files   []string          `json:"files"`
	SHA256  map[string]string `json:"sha256"` // by member
}

// String sums the archive up for a person.
func (m Manifest) String() string {
	parts := append([]string{fmt.Sprintf("%d rows in %d tables (schema %d)", m.Rows, len(m.Tables), m.Schema)}, m.Files...)
	return strings.Join(parts, ", ")
}

func tableMember(table store.Table) string { return "tables/" + table.Name + ".jsonl" }

func fileMember(name string) string { return "files/" + name }
