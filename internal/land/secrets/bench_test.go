//go:build bench

package secrets

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/git"
	"landbot/test/testkit"
)

// The files are the start of Go's own sources: real code, full of words such as "key" and "token".
// Those of crypto are left out, since their test keys would end the scan early.
func BenchmarkScanOf5000FilesAgainstGitLog(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	testkit.Must(b, err)
	tiny, added, edited := testkit.Files{}, testkit.Files{}, testkit.Files{}
	testkit.Must(b, filepath.WalkDir(strings.TrimSpace(string(goroot))+"/src/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || len(added) == 5000 || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.Contains(path, "/crypto/") {
			return err
		}
		content, err := os.ReadFile(path)
		name := fmt.Sprintf("src/%d/%d.go", len(added)%100, len(added))
		added[name] = string(content[:min(len(content), 4096)])
		tiny["tiny/"+name] = name
		edited[name] = added[name] + fmt.Sprintf("\nvar limit = keys[%d]\n", len(added))
		return err
	}))
	g := testkit.NewGit(b)
	g.Run("config", "gc.auto", "0")
	g.Commit("start", nil)
	g.Commit("add one-line files", tiny)
	g.Commit("add", added)
	g.Commit("edit", edited)
	g.Run("repack", "-adq")

	var cell []string
	for name, revision := range map[string]string{"tiny": "HEAD~2", "added": "HEAD~", "edited": "HEAD"} {
		tip, base := g.ID(revision), g.ID(revision+"~")
		var scanning, bare time.Duration
		for range 5 {
			start := time.Now()
			leaks, err := scanBranch(b.Context(), git.Open(g.Dir), tip, base)
			scanning += time.Since(start)
			if err != nil || len(leaks) == maxLeaks {
				b.Fatalf("the scan ended early: %v, %v", leaks, err)
			}
			start = time.Now()
			testkit.Must(b, g.Command("log", "-p", string(base+".."+tip)).Run())
			bare += time.Since(start)
		}
		cell = append(cell, fmt.Sprintf("%s: %.1f times", name, float64(scanning)/float64(bare)))
		b.ReportMetric(float64(scanning)/float64(bare), name+"-scan/git-log")
	}
	slices.Sort(cell)
	b.Log(strings.Join(cell, "; "))
}
