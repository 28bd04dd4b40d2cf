package style

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func TestInternalShowsTheProductInFewFolders(t *testing.T) {
	const most = 16
	entries, err := os.ReadDir(filepath.Join(testkit.Root(), "internal"))
	testkit.Must(t, err)
	folders := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() })
	if len(folders) > most {
		t.Errorf("internal/ has %d folders, and may have %d: nest the new package under the part that it serves", len(folders), most)
	}
}

func TestCommandHoldsOnlyFlagsAndWiring(t *testing.T) {
	const limit = 1500
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "cmd", "landbot", "*.go"))
	testkit.Must(t, err)
	lines := 0
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		testkit.Must(t, err)
		lines += bytes.Count(source, []byte("\n"))
	}
	if lines == 0 || lines >= limit {
		t.Errorf("cmd/landbot has %d lines without its tests, and must stay under %d: move logic into internal/cli", lines, limit)
	}
}
