package starter

import (
	"io/fs"
	"path/filepath"
)

func goProject(dir fs.FS, m machine) (project, bool) {
	workspace := has(dir, "go.work")
	if !workspace && !has(dir, "go.mod") {
		return project{}, false
	}
	packages := "./..."
	if workspace {
		packages = "$(go list -m -f '{{.Dir}}/...')"
	}
	setup := "go mod download" // also while there is no dependency, so that an epic can add the first
	if has(dir, "vendor/modules.txt") {
		setup = ""
	}
	const report = "landbot-go.json"
	return project{
		// A cached result would hide a flake, and could have been put there by another run.
		kind: "a Go module", command: "go test -count=1 -json " + packages + " > " + report, report: report,
		tested: holds(dir, "*_test.go"),
		setup:  setup,
		tool:   m.locate([]string{"."}, "go", "env", "GOROOT"),
		cache:  m.cache,
		env: map[string]string{
			"GOCACHE": filepath.Join(m.cache, "go-build"), "GOPATH": filepath.Join(m.cache, "go"),
			"GOFLAGS": "-modcacherw", // so that the admin can delete the cache
		},
		fence: []string{"go.work"}, manifests: []string{"go.mod"},
	}, true
}
