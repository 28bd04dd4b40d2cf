package gate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"landbot/internal/checks/testreport"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

// leave makes a checkout. An entry is "a -> b" for a link, "a|" for a FIFO, "a=text" for a file,
// or a bare path for a report whose one test is named after that path.
func leave(t *testing.T, entries ...string) string {
	t.Helper()
	dir := t.TempDir()
	at := func(name string) string {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		return filepath.Join(dir, name)
	}
	for _, entry := range entries {
		if name, target, link := strings.Cut(entry, " -> "); link {
			testkit.Must(t, os.Symlink(target, at(name)))
		} else if name, fifo := strings.CutSuffix(entry, "|"); fifo {
			testkit.Must(t, syscall.Mkfifo(at(name), 0o600))
		} else if name, text, given := strings.Cut(entry, "="); given {
			testkit.Must(t, os.WriteFile(at(name), []byte(text), 0o600))
		} else {
			testkit.Must(t, os.WriteFile(at(entry), fmt.Appendf(nil, `<testsuite><testcase name=%q/></testsuite>`, entry), 0o600))
		}
	}
	return dir
}

func filesLeft(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	testkit.Must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		}
		return err
	}))
	slices.Sort(names)
	return names
}

func TestReportsAreFoundAndClearedAsScopesMatch(t *testing.T) {
	files := []string{"a.xml", "b.json", "out/c.xml", "out/deep/d.xml", "out-2/e.txt", "src/m/out/f.xml", "src/g.xml"}
	slices.Sort(files)
	for _, written := range []string{
		"a.xml", "./a.xml", "/a.xml", "a.xml/", "out", "out/", "out/*", "out/**", "out/*.xml", "out*", "out*/", "*.xml", "a*", "*", "*/out",
		"src/*/", "src/*/out/f.xml", "**/out", "src/**.xml", "*/*/*/f.xml", "a.xml b.json", "out out/c.xml",
	} {
		patterns := scope.MustSet(strings.Fields(written)...)
		want := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !patterns.Match(name) })
		dir := leave(t, files...)
		report, _ := readReports(dir, patterns)
		var got []string
		for _, test := range report.With(testreport.Passed) {
			got = append(got, test.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s read %v, want %v", written, got, want)
		}
		testkit.Must(t, clearReports(dir, patterns))
		if left := filesLeft(t, dir); !slices.Equal(left, slices.DeleteFunc(slices.Clone(files), patterns.Match)) {
			t.Errorf("clearing %s left %v", written, left)
		}
	}
}

func TestClearingFollowsNoLinkAndSparesGit(t *testing.T) {
	outside := leave(t, "r.xml")
	dir := leave(t, ".git/r.xml", "src/r.txt", "out/r.xml", "r.xml -> "+outside+"/r.xml", "away -> "+outside, "near -> src", "out/pipe|")
	testkit.Must(t, clearReports(dir, scope.MustSet("*.xml", "away/r.xml", "near/r.txt", ".git/r.xml", "out")))
	if left := append(filesLeft(t, dir), filesLeft(t, outside)...); !slices.Equal(left, []string{".git/r.xml", "away", "near", "src/r.txt", "r.xml"}) {
		t.Errorf("left %v", left)
	}
	if _, err := os.Stat(filepath.Join(dir, "out")); err != nil {
		t.Errorf("the command cannot write into its folder: %v", err)
	}
}

func TestABadReportIsExplained(t *testing.T) {
	outside := leave(t, "r.xml")
	for _, c := range []struct {
		patterns string
		left     []string
		want     string
	}{
		{"r.xml", nil, "left no report at r.xml"},
		{"r.xml q.xml", []string{"r.xml"}, "left no report at q.xml"},
		{"out/r.xml", []string{"out"}, "left no report at out/r.xml"},
		{"*.xml", []string{".git/r.xml", "away -> " + outside}, "left no report at *.xml"},
		{"r.xml", []string{"r.xml="}, "left r.xml, which is empty"},
		{"r.xml", []string{"r.xml=<testsuite/>"}, "left r.xml, which names no test"},
		{"out", []string{"out/a=<testsuite/>", "out/b=<testsuite/>"}, "left 2 reports, which name no test"},
		{"out", []string{"out/a", "out/b=<testsuite>"}, `left out/b, which is broken or cut short (line 1 of its XML: "unexpected EOF")`},
		{"out", []string{"out/a\n\xff/b="}, `left "out/a\n\xff/b", which is empty`},
		{"out", []string{"out/" + strings.Repeat("x", 250) + "="}, `left "out/` + strings.Repeat("x", 196) + `", which is empty`},
		{"r.xml", []string{"r.xml|"}, "left r.xml, which is a FIFO and not a plain file"},
		{"r.xml", []string{"real", "r.xml -> real"}, "left r.xml, which is a symbolic link and not a plain file"},
		{"*.xml", []string{"r.xml -> " + outside + "/r.xml"}, "left r.xml, which is a symbolic link and not a plain file"},
		{"out", []string{"out -> " + outside}, "left out, which is a symbolic link and not a plain file"},
		{"out/r.xml", []string{"real/r.xml", "out -> real"}, "left out, which is a symbolic link, on the way to out/r.xml"},
		{"out/*.xml", []string{"out -> " + outside}, "left out, which is a symbolic link, on the way to out/*.xml"},
		{"d", []string{strings.Repeat("d/", 101) + "r"}, `left "` + strings.Repeat("d/", 100) + `", which is over the limit of 100 folders deep`},
	} {
		_, err := readReports(leave(t, c.left...), scope.MustSet(strings.Fields(c.patterns)...))
		if err == nil || err.Error() != c.want {
			t.Errorf("%s in %q:\n got %v\nwant %s", c.patterns, c.left, err, c.want)
		}
	}
}

func TestAHugeReportIsRefusedUnread(t *testing.T) {
	dir := leave(t, "r.xml")
	testkit.Must(t, os.Truncate(filepath.Join(dir, "r.xml"), testreport.MaxBytes+1))
	if _, err := readReports(dir, scope.MustSet("r.xml")); err == nil || err.Error() != "left r.xml, which is over the limit of 64 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestTheSearchListsOnlyFoldersThatCanHoldAMatch(t *testing.T) {
	root, err := os.OpenRoot(leave(t, "r.xml", "out/r.xml", "node_modules/a/b", "node_modules/c/d"))
	testkit.Must(t, err)
	defer func() { _ = root.Close() }()
	for pattern, want := range map[string]int{"r.xml": 0, "out/r.xml": 0, "out": 1, "out/**/*.xml": 1, "r*.xml": 3, "*.xml": 8} {
		found, err := searchReports(root, pattern)
		testkit.Must(t, err)
		if found.entries != want {
			t.Errorf("%s looked at %d entries, want %d", pattern, found.entries, want)
		}
	}
}
