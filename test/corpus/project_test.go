//go:build bench

package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
)

// project is a folder of testdata, with the config that an admin would give it.
type project struct {
	name      string
	command   string
	report    string
	testPaths string                       // the key in tests; empty for the default
	mounts    func(tb testing.TB) []string // where its tools are installed
	changes   []change
}

var projects = []project{
	{
		name: "go", command: "make test", report: "report.json", testPaths: `paths: ["*_test.go", "**/testdata", Makefile]`, changes: goChanges,
		mounts: func(tb testing.TB) []string { return []string{goRoot(tb), installation(tb, "make")} },
	},
	{
		name: "pytest", command: "pytest --junitxml report.xml", report: "report.xml", changes: pytestChanges,
		mounts: func(tb testing.TB) []string { return []string{installation(tb, "pytest")} },
	},
	{
		name: "vitest", command: "vitest run --reporter junit --outputFile report.xml", report: "report.xml", changes: vitestChanges,
		mounts: func(tb testing.TB) []string { return []string{installation(tb, "node"), installation(tb, "vitest")} },
	},
}

func goRoot(tb testing.TB) string {
	tb.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	testkit.Must(tb, err)
	return strings.TrimSpace(string(root))
}

// installation is the folder two above a program: the one that holds bin, or node_modules.
func installation(tb testing.TB, program string) string {
	tb.Helper()
	path, err := filepath.EvalSymlinks(testkit.Program(tb, program, "make bench installs it"))
	testkit.Must(tb, err)
	return filepath.Dir(filepath.Dir(path))
}

// sandbox gives the gate's keys that let the project's tools run in it.
func (p project) sandbox(tb testing.TB, cache string) string {
	tb.Helper()
	mounts := p.mounts(tb)
	var path []string
	for _, mount := range mounts {
		path = append(path, filepath.Join(mount, "bin"), filepath.Join(mount, ".bin"))
	}
	list, err := json.Marshal(mounts)
	testkit.Must(tb, err)
	return fmt.Sprintf("mounts: %s, cache: %q, env: {PATH: %q, GOCACHE: %q}",
		list, cache, strings.Join(append(path, "/usr/bin", "/bin"), ":"), filepath.Join(cache, "go"))
}

// sharedCache outlives the benchmark, so that Go's standard library is built once.
func sharedCache(tb testing.TB) string {
	tb.Helper()
	cache := filepath.Join(testkit.Root(), ".tools", "corpus-cache")
	testkit.Must(tb, os.MkdirAll(cache, 0o700))
	return cache
}
