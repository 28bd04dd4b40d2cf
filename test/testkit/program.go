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
	skip(tb, what+" is missing: "+howToGet)
}

// Root is the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}
