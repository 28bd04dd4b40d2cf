package starter

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

const vitestReport = "landbot-vitest.xml"

var pinnedPnpm = regexp.MustCompile(`^pnpm@[0-9.]+`)

type packageFile struct {
	Scripts, Dependencies, DevDependencies map[string]string
	PackageManager                         string
}

func nodeProject(dir fs.FS, m machine) (project, bool) {
	var settings packageFile
	if err := json.Unmarshal([]byte(read(dir, "package.json")), &settings); err != nil {
		return project{}, false
	}
	p := project{
		tool:  m.locate([]string{"bin", "lib"}, "node", "-p", "path.resolve(process.execPath, '../..')"),
		cache: m.cache, env: map[string]string{"npm_config_cache": filepath.Join(m.cache, "npm")},
		fence: []string{".npmrc", "node_modules"}, // either could put another program in the runner's place
		notes: []string{"Install scripts could replace the test runner. Take out --ignore-scripts if a dependency needs its own."},
	}
	p.setup = "npm install --ignore-scripts --no-audit"
	switch {
	case has(dir, "package-lock.json"):
		p.setup = "npm ci --ignore-scripts --no-audit"
	case has(dir, "pnpm-lock.yaml"):
		p.setup = "npx --yes " + cmp.Or(pinnedPnpm.FindString(settings.PackageManager), "pnpm@10") + " install --ignore-scripts"
		p.env["npm_config_store_dir"], p.fence = filepath.Join(m.cache, "pnpm"), append(p.fence, ".pnpmfile.*")
	}
	script := settings.Scripts["test"]
	if settings.Dependencies["vitest"]+settings.DevDependencies["vitest"] != "" || strings.Contains(script, "vitest") {
		// Not `npm test`: package.json would then need a fence, and every new dependency an approval.
		p.command = "node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile.junit=" + vitestReport
		p.kind, p.report, p.tested = "a Node project (vitest)", vitestReport, holds(dir, "*.test.*", "*.spec.*")
		p.fence, p.manifests = append(p.fence, "vitest.*"), []string{"package.json"}
		return p, true
	}
	p.kind, p.command = "a Node project (npm test)", "npm test"
	p.tested = script != "" && !strings.Contains(script, "no test specified") // as `npm init` writes it
	p.fence = append(p.fence, "package.json", "jest.config.*", ".mocharc.*")
	p.notes = append(p.notes, "package.json is fenced for its test script. To lift that, call the runner here, and name its JUnit XML under reports.")
	return p, true
}
