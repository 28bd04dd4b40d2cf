//go:build bench

package bench

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"landbot/test/testkit"
	"landbot/test/world"
)

const (
	dayCode  = "package words\n\nimport \"strings\"\n\nfunc Count(text string) int {\n\treturn len(strings.Fields(text))\n}\n"
	dayTests = "package words\n\nimport \"testing\"\n"
	// The gate's first run of this test fails. A worker's has no $FLAKE, and passes.
	flakyTest = `package words

import (
	"os"
	"testing"
)

func TestFlaky(t *testing.T) {
	if os.Mkdir(os.Getenv("FLAKE"), 0o700) == nil {
		t.Fatal("timed out")
	}
}
`
)

func testOf(name, condition string) string {
	return fmt.Sprintf("\nfunc Test%s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Fail()\n\t}\n}\n", name, condition)
}

// appending adds an import, a function and its test at the places where every such change goes.
func appending(name, imported, value string) testkit.Files {
	imports := slices.Sorted(slices.Values([]string{"strings", imported}))
	code := strings.Replace(dayCode, `"strings"`, fmt.Sprintf("(\n\t%q\n\t%q\n)", imports[0], imports[1]), 1)
	return testkit.Files{
		"words.go":      code + fmt.Sprintf("\nfunc %s() string {\n\treturn %s\n}\n", name, value),
		"words_test.go": dayTests + testOf("Count", `Count("a b") == 2`) + testOf(name, name+`() == "1"`),
	}
}

// adding puts a function and its test into files of their own.
func adding(file, imports, name, value string) testkit.Files {
	return testkit.Files{
		file + ".go":      fmt.Sprintf("package words\n%s\nfunc %s() int { return %s }\n", imports, name, value),
		file + "_test.go": dayTests + testOf(strings.ToUpper(file), name+"() > 0"),
	}
}

// task is one epic of the day.
type task struct {
	id         string
	changes    testkit.Files
	correction testkit.Files // for a refusal; without one the worker gives up
	stackedOn  string        // it starts from that one's pull request
	after      string        // it starts from that one's code, and is submitted before it
}

var day = []task{
	{id: "wc-1", changes: appending("Printed", "fmt", "fmt.Sprint(1)")},
	{id: "wc-2", changes: appending("Converted", "strconv", "strconv.Itoa(1)")},
	{id: "wc-3", changes: adding("left", "\nimport \"example.com/left\"\n", "Left", "left.One")},
	{id: "wc-4", changes: adding("right", "\nimport \"example.com/right\"\n", "Right", "right.One")},
	{id: "wc-5", changes: adding("chars", "", "Size", "1"), correction: adding("chars", "", "Chars", "1")},
	{id: "wc-6", changes: adding("lines", "", "Size", "2"), correction: adding("lines", "", "Lines", "2")},
	{id: "wc-7", changes: adding("below", "", "Below", "1")},
	{id: "wc-8", changes: adding("above", "", "Above", "Below()"), stackedOn: "wc-7"},
	{id: "wc-9", changes: adding("needed", "", "Needed", "1")},
	{id: "wc-10", changes: adding("needing", "", "Needing", "Needed()"), after: "wc-9"},
	{id: "wc-11", changes: testkit.Files{"flaky_test.go": flakyTest}},
	{id: "wc-12", changes: testkit.Files{"README.md": "It counts words.\n"}},
}

// moduleProxy serves two modules from a folder, and returns the variables that make Go use it.
func moduleProxy(b *testing.B) []string {
	b.Helper()
	dir := b.TempDir()
	for _, name := range []string{"left", "right"} {
		module := "example.com/" + name
		versions, goMod := filepath.Join(dir, module, "@v"), []byte("module "+module+"\n")
		testkit.Must(b, os.CopyFS(versions, fstest.MapFS{
			"list": {Data: []byte("v1.0.0\n")}, "v1.0.0.info": {Data: []byte(`{"Version": "v1.0.0"}`)}, "v1.0.0.mod": {Data: goMod},
		}))
		file, err := os.Create(filepath.Join(versions, "v1.0.0.zip"))
		testkit.Must(b, err)
		archive := zip.NewWriter(file)
		for path, content := range map[string][]byte{"go.mod": goMod, "one.go": []byte("package " + name + "\n\nconst One = 1\n")} {
			entry, err := archive.Create(module + "@v1.0.0/" + path)
			testkit.Must(b, err)
			_, err = entry.Write(content)
			testkit.Must(b, err)
		}
		testkit.Must(b, errors.Join(archive.Close(), file.Close()))
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	testkit.Must(b, err)
	return []string{
		"GOPROXY=file://" + dir, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + b.TempDir(),
		"GOCACHE=" + strings.TrimSpace(string(cache)), "PATH=" + os.Getenv("PATH"),
	}
}

// crew has a clone for each epic.
type crew struct {
	*world.World
	b      *testing.B
	goEnv  []string
	clones map[string]*testkit.Git
	work   sync.WaitGroup

	mu       sync.Mutex
	commands int
	returned []string
}

// write does an epic's work on a branch of its own.
func (f *crew) write(t task, from string) {
	clone := testkit.NewGit(f.b)
	f.clones[t.id] = clone
	clone.Run("remote", "add", "origin", f.Remote)
	clone.Run("pull", "-q", from, "HEAD")
	clone.Run("checkout", "-q", "-b", "claude/"+t.id)
	clone.Commit("work on "+t.id, t.changes)
	tidy := exec.Command("go", "mod", "tidy")
	tidy.Dir, tidy.Env = clone.Dir, append(os.Environ(), f.goEnv...)
	if out := f.Finished(tidy); out.Code != 0 {
		f.b.Fatal(out.Stderr)
	}
	clone.Run("add", "-A")
	clone.Run("commit", "-q", "--amend", "--no-edit")
}

// submit runs the worker's one command in the background, and again after a correction.
func (f *crew) submit(t task, flags ...string) {
	f.work.Go(func() {
		for correction := t.correction; ; correction = nil {
			cmd := f.InCheckout(f.clones[t.id], slices.Concat([]string{"submit", t.id, "--timeout=10m"}, flags, []string{"--", "go", "test", "./..."})...)
			cmd.Env = append(cmd.Env, f.goEnv...)
			out := f.Finished(cmd)
			f.mu.Lock()
			f.commands++
			if out.Code != 0 {
				f.returned = append(f.returned, t.id)
				f.b.Logf("%s exited %d:\n%s%s", t.id, out.Code, out.Stderr, out.Stdout)
			}
			f.mu.Unlock()
			if out.Code == 0 || correction == nil {
				return
			}
			f.clones[t.id].Commit("correct "+t.id, correction)
		}
	})
}

// awaitPull returns once an epic's evidence is the head of a pull request.
func (f *crew) awaitPull(id string) {
	f.Until("the pull request of "+id, func() bool {
		return f.Server.Run("for-each-ref", "--points-at", string(f.clones[id].ID("HEAD")), "refs/pull") != ""
	})
}

// BenchmarkDay has twelve workers land their epics in one Go module, each with `landbot submit`.
func BenchmarkDay(b *testing.B) {
	f := &crew{b: b, goEnv: moduleProxy(b), clones: map[string]*testkit.Git{}}
	flake := filepath.Join(b.TempDir(), "flaked")
	gateEnv := []string{fmt.Sprintf("FLAKE: %q", flake)}
	for _, variable := range f.goEnv {
		name, value, _ := strings.Cut(variable, "=")
		gateEnv = append(gateEnv, fmt.Sprintf("%s: %q", name, value))
	}
	f.World = world.New(b, world.Options{Host: startGitea(b), Settings: defaultPoll, Policy: world.YAML{
		"rules": `[{epic: "*", paths: ["**"]}]`, "auto_resolve": `["*.go", go.mod, go.sum]`, "tests": "true", "guards": "true",
		"gate": `{command: "go test -json ./... >report.json", reports: [report.json], retries: 1, slots: 2, sandbox: none, env: {` + strings.Join(gateEnv, ", ") + `}}`,
	}})
	f.PushMain(testkit.Files{"go.mod": "module words\n\ngo 1.22\n", "words.go": dayCode, "words_test.go": dayTests + testOf("Count", `Count("a b") == 2`)})
	f.InstallHook()
	serve(b, f.World)
	for _, t := range day {
		if t.stackedOn+t.after == "" {
			f.write(t, f.Work.Dir)
		}
	}

	began := time.Now()
	for _, t := range day {
		if t.after != "" {
			f.write(t, f.clones[t.after].Dir)
			f.submit(t, "--after", t.after)
			f.awaitPull(t.id)
		}
	}
	for _, t := range day {
		switch {
		case t.stackedOn != "":
			f.awaitPull(t.stackedOn)
			f.write(t, f.clones[t.stackedOn].Dir)
			f.submit(t, "--base", "claude/"+t.stackedOn)
		case t.after == "":
			f.submit(t)
		}
	}
	f.work.Wait()

	landed := len(slices.DeleteFunc(slices.Clone(day), func(t task) bool { return !f.Holds(f.clones[t.id].ID("HEAD")) }))
	if _, err := os.Stat(flake); err != nil {
		b.Error("the flaky test never failed")
	}
	f.Verify()
	report(b, map[string]float64{"landed": float64(landed), "commands": float64(f.commands), "lost-turns": float64(len(f.returned)), "day-s": time.Since(began).Seconds()})
	onlyTheClash := slices.Equal(f.returned, []string{"wc-5"}) || slices.Equal(f.returned, []string{"wc-6"})
	verdict(b, landed == len(day) && f.commands == len(day)+1 && onlyTheClash,
		"%d of %d epics landed with %d commands, and %v were returned; one command for each attempt, and only the clash returned, wanted", landed, len(day), f.commands, f.returned)
}
