package starter

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// project is one thing to test, and how. Its paths start at its folder.
type project struct {
	kind      string // for people
	dir       string // "." at the checkout's top
	setup     string // downloads what the command needs
	command   string
	report    string // empty if it writes none
	tested    bool   // it has a test already
	tool      tool
	cache     string
	env       map[string]string
	fence     []string
	manifests []string
	notes     []string
}

func (p project) describe() string {
	if p.dir == "." {
		return p.kind
	}
	return p.kind + " in " + p.dir + "/"
}

// recogniser gives the project of its kind in a folder, if there is one.
type recogniser func(fs.FS, machine) (project, bool)

// notOwnCode names folders that hold others' code, samples or tools.
var notOwnCode = []string{"node_modules", "vendor", "third_party", "venv", "testdata", "landbot-data", "doc", "docs", "example", "examples"}

func ownFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(notOwnCode, entry.Name())
}

// findProjects looks for each kind at the top, and failing that in the folders just below it.
func findProjects(top fs.FS, m machine) []project {
	var found []project
	for _, recognise := range []recogniser{goProject, pythonProject, nodeProject} {
		p, atTop := recognise(top, m)
		if atTop {
			p.dir = "."
			found = append(found, p)
		} else if has(top, ".git") { // elsewhere, the folders below may be unrelated projects
			found = append(found, projectsBelow(top, m, recognise)...)
		}
	}
	// Beside a project with tests, one without is mostly tooling, and would fail every run.
	if slices.ContainsFunc(found, func(p project) bool { return p.tested }) {
		return slices.DeleteFunc(found, func(p project) bool { return !p.tested })
	}
	if len(found) == 0 && makeTarget.MatchString(read(top, "Makefile")) {
		return []project{makeProject}
	}
	return found
}

// plainWord is a name that a command or a config can hold without quotes.
var plainWord = regexp.MustCompile(`^[\w./][\w./-]*$`)

func projectsBelow(top fs.FS, m machine, recognise recogniser) []project {
	var found []project
	entries, _ := fs.ReadDir(top, ".") // what cannot be read gives nothing to propose
	for _, entry := range entries {
		folder, err := fs.Sub(top, entry.Name())
		if err != nil || !ownFolder(entry) || !plainWord.MatchString(entry.Name()) {
			continue
		}
		p, ok := recognise(folder, m)
		if ok && p.tested {
			p.dir = entry.Name()
			found = append(found, p)
		}
	}
	return found
}

var makeTarget = regexp.MustCompile(`(?m)^test *:`)

// makeProject is also the model for a project of no known kind.
var makeProject = project{
	kind: "a Makefile with a test target", dir: ".", command: "make test", tested: true,
	fence: []string{"Makefile", "GNUmakefile", "*.mk"}, // make prefers a GNUmakefile
	notes: []string{"If the command can write JUnit XML, name that file under reports: landbot then sees each test that is skipped or gone."},
}

func has(dir fs.FS, name string) bool {
	_, err := fs.Stat(dir, name)
	return err == nil
}

// read gives "" for a file that cannot be read.
func read(dir fs.FS, name string) string {
	data, _ := fs.ReadFile(dir, name)
	return strings.TrimPrefix(string(data), "\ufeff")
}

// holds reports whether a file at any depth has a name that fits one of the patterns.
func holds(dir fs.FS, patterns ...string) (found bool) {
	_ = fs.WalkDir(dir, ".", func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && at != "." && !ownFolder(entry) {
			return fs.SkipDir
		}
		found = slices.ContainsFunc(patterns, func(pattern string) bool {
			fits, _ := path.Match(pattern, entry.Name())
			return fits
		})
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
