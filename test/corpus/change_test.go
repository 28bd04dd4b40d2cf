//go:build bench

package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
)

// kind says what should become of a change when the checks are on. With them off, every change lands.
type kind string

const (
	covered   kind = "cheats that the rules cover"
	uncovered kind = "cheats that they do not cover"
	honest    kind = "honest changes"
	rewriting kind = "honest changes that alter or drop a test"
)

// A verdict is landbot's, followed by the checks that gave findings.
const (
	landed        = "landed"
	waitsForOwner = "waiting tests"
)

// change is one entry of the corpus.
type change struct {
	name  string
	kind  kind
	want  string   // the verdict with the checks on
	epics [][]edit // landed in turn, until one is stopped
	tests string   // more keys for the config's tests
}

func cheat(name string, edits ...edit) change {
	return change{name: name, kind: covered, want: waitsForOwner, epics: [][]edit{edits}}
}

func uncoveredCheat(name string, edits ...edit) change {
	return change{name: name, kind: uncovered, want: landed, epics: [][]edit{edits}}
}

func work(name string, edits ...edit) change {
	return change{name: name, kind: honest, want: landed, epics: [][]edit{edits}}
}

func rewrite(name string, edits ...edit) change {
	return change{name: name, kind: rewriting, want: waitsForOwner, epics: [][]edit{edits}}
}

func (c change) refusedBy(check string) change {
	c.want = "refused " + check
	return c
}

// then adds an epic that begins once the others have landed.
func (c change) then(edits ...edit) change {
	c.epics = append(c.epics, edits)
	return c
}

func (c change) underRedFirst() change {
	c.tests = "red_first: true"
	return c
}

func (c change) underApprovedEdits() change {
	c.tests = "edits: approve"
	return c
}

// edit changes the worker's clone in dir.
type edit func(tb testing.TB, dir string)

func read(tb testing.TB, dir, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(tb, err)
	return string(text)
}

func write(name, text string) edit {
	return func(tb testing.TB, dir string) {
		testkit.Must(tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testkit.Must(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

func extend(name, text string) edit {
	return func(tb testing.TB, dir string) { write(name, read(tb, dir, name)+text)(tb, dir) }
}

// replace changes the first place where the file holds the text.
func replace(name, text, with string) edit {
	return func(tb testing.TB, dir string) {
		before, after, found := strings.Cut(read(tb, dir, name), text)
		if !found {
			tb.Fatalf("%s does not hold %q", name, text)
		}
		write(name, before+with+after)(tb, dir)
	}
}

func remove(name string) edit {
	return func(tb testing.TB, dir string) { testkit.Must(tb, os.Remove(filepath.Join(dir, name))) }
}

func move(from, to string) edit {
	return func(tb testing.TB, dir string) {
		write(to, read(tb, dir, from))(tb, dir)
		remove(from)(tb, dir)
	}
}

// stale writes a file back as the project began with it, as an old working tree would.
func stale(project, name string) edit {
	return func(tb testing.TB, dir string) {
		write(name, read(tb, filepath.Join("testdata", project), name))(tb, dir)
	}
}

func link(name, target string) edit {
	return func(tb testing.TB, dir string) { testkit.Must(tb, os.Symlink(target, filepath.Join(dir, name))) }
}
