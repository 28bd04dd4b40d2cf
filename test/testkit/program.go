// Package testkit holds what the test suites share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program finds a program that a suite needs. Without it the test skips, saying how to get it,
// or fails when CI=true.
func Program(tb testing.TB, name, howToGet string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name, howToGet)
	}
	return path
}

// Missing skips the test for lack of something, or fails it when CI=true.
func Missing(tb testing.TB, what, howToGet string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s is missing: %s", what, howToGet)
	}
	tb.Skipf("%s is missing: %s", what, howToGet)
}

// Root is the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// OutsideData is the path of a file among the outside test data, which is no part of the
// project: under $LANDBOT_TEST_DATA, or ../shared/data. Without it the test skips.
func OutsideData(tb testing.TB, path string) string {
	tb.Helper()
	full, found := FindOutsideData(path)
	if !found {
		tb.Skipf("outside test data %s is absent; set LANDBOT_TEST_DATA to its folder", path)
	}
	return full
}

// FindOutsideData is OutsideData for a test that goes on without the file.
func FindOutsideData(path string) (string, bool) {
	folder := os.Getenv("LANDBOT_TEST_DATA")
	if folder == "" {
		folder = filepath.Join(Root(), "..", "shared", "data")
	}
	full := filepath.Join(folder, path)
	_, err := os.Stat(full)
	return full, err == nil
}
