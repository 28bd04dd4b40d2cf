package style

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
