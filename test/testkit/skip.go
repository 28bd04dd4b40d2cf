package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// OutsideData is the path of a file among the outside test data, which is no part of the project
// and lies under $LANDBOT_TEST_DATA. Without it the test skips, also when CI=true.
func OutsideData(tb testing.TB, path string) string {
	tb.Helper()
	full, found := locate(path)
	if !found {
		skip(tb, absent(path))
	}
	return full
}

// FindOutsideData is OutsideData for a test that skips only the part that needs the file.
func FindOutsideData(path string) (string, bool) {
	full, found := locate(path)
	if !found {
		note := "(in part): " + absent(path)
		fmt.Fprintln(os.Stderr, "SKIP", note)
		noteSkip(note)
	}
	return full, found
}

func locate(path string) (string, bool) {
	folder := os.Getenv("LANDBOT_TEST_DATA")
	if folder == "" {
		return "", false
	}
	// Each test runs in its package's folder, where a relative path would mean something else.
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(Root(), folder)
	}
	full := filepath.Join(folder, path)
	_, err := os.Stat(full)
	return full, err == nil
}

func absent(path string) string { return "outside data " + path + " is not in $LANDBOT_TEST_DATA" }

func skip(tb testing.TB, why string) {
	tb.Helper()
	test, _, _ := strings.Cut(tb.Name(), "/")
	noteSkip(test + ": " + why)
	tb.Skip(why)
}

// packageDir is where go test started this binary, before any test could change folder.
var packageDir, _ = os.Getwd()

// noteSkip adds a line to the list that scripts/test prints, since go test shows skips only with -v.
func noteSkip(note string) {
	list := os.Getenv("LANDBOT_TEST_SKIPS")
	if list == "" {
		return
	}
	file, err := os.OpenFile(list, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		panic(err) // FindOutsideData has no test to fail, and a skip must not go unseen
	}
	defer func() { _ = file.Close() }()
	fmt.Fprintln(file, strings.TrimPrefix(packageDir, Root()+"/"), note)
}
