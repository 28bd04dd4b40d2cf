package starter

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"landbot/internal/config"
	"landbot/test/testkit"
)

// host is a machine on which each program answers as given, and no lib64 exists.
func host(answers map[string]string) machine {
	return machine{
		cache:  "/srv/a b/cache",
		ask:    func(program string, _ ...string) string { return answers[program] },
		exists: func(path string) bool { return !strings.HasSuffix(path, "lib64") },
	}
}

var debian = host(map[string]string{"go": "/usr/lib/go", "node": "/usr", "python3": "/usr", systemPython: "7.2.1"})

// switchedOn gives the entry, and the file, that an admin has after deleting the marks.
func switchedOn(t *testing.T, files testkit.Files, m machine) (config.Repo, string) {
	t.Helper()
	top := fstest.MapFS{}
	for name, content := range files {
		top[name] = &fstest.MapFile{Data: []byte(content)}
	}
	marked, err := config.Starter{Kind: config.Gitea, Repo: "acme/toy", Branch: "main", Proposal: propose(findProjects(top, m))}.Render()
	testkit.Must(t, err)
	text := regexp.MustCompile("(?m)^"+config.ProposalMark).ReplaceAll(marked, nil)
	cfg, err := config.Parse("landbot.yaml", text, nil)
	testkit.Must(t, err)
	for _, warning := range cfg.Warnings() {
		if !strings.Contains(warning, "without gate.reports") {
			t.Errorf("the proposal gets a warning: %s", warning)
		}
	}
	return cfg.Repos[0], string(text)
}

func TestEachKindOfProjectGetsItsGate(t *testing.T) {
	const vitest = `{"devDependencies": {"vitest": "^3"}}`
	type files = testkit.Files
	for name, c := range map[string]struct {
		files            files
		command, reports string
		setup            bool
		fenced, free     string
		note             string
	}{
		"Go": {
			files: files{"go.mod": "module toy", "a/a_test.go": ""}, command: "go mod download && go test -count=1 -json ./... > landbot-go.json", setup: true,
			reports: "landbot-go.json", fenced: "go.work", free: "go.mod", note: "honest work adds dependencies: go.mod",
		},
		"Go without tests": {files: files{"go.mod": "module toy"}, reports: "landbot-go.json", setup: true, note: "No test was found"},
		"Go, vendored":     {files: files{"go.mod": "require a v1", "vendor/modules.txt": ""}, reports: "landbot-go.json"},
		"a Go workspace":   {files: files{"go.work": ""}, command: "$(go list -m", reports: "landbot-go.json", setup: true},
		"Python without dependencies": {
			files: files{"tests/test_a.py": "", "src/a.py": ""}, command: "/usr/bin/python3 -m pytest --junitxml=landbot-pytest.xml",
			reports: pytestReport, fenced: "tests/pytest.ini", free: "conftest.py", note: `PYTHONPATH: "src"`,
		},
		"Python with requirements": {
			files: files{"requirements.txt": "", "requirements-dev.txt": ""}, reports: pytestReport, setup: true, free: "requirements.txt",
			command: "pip install -q pytest -r requirements.txt -r requirements-dev.txt &&",
		},
		"Python with dependencies": {
			files: files{"pyproject.toml": "\ufeff[project]\r\ndependencies = ['a']\r\n"}, command: "pytest -e . &&",
			reports: pytestReport, setup: true, free: "pyproject.toml",
		},
		"Python with an extra": {
			files: files{"pyproject.toml": "[project.optional-dependencies]\ndev = ['a']\ntests = ['b']"}, command: "-e '.[tests]' &&",
			reports: pytestReport, setup: true,
		},
		"poetry": {
			files: files{"pyproject.toml": "[tool.poetry.dependencies]\na = '1'"}, command: "pytest -e . &&",
			reports: pytestReport, setup: true, note: "no dependency group",
		},
		"a dependency group": {
			files:   files{"pyproject.toml": "[project]\ndependencies = ['a']\n[dependency-groups]\ndev = ['b', {include-group = 'c'}]"},
			reports: pytestReport, setup: true, note: "no dependency group",
		},
		"a broken pyproject.toml": {files: files{"pyproject.toml": "[["}, reports: pytestReport, note: "could not be read"},
		"vitest": {
			files: files{"package.json": "\ufeff" + vitest, "package-lock.json": ""}, reports: vitestReport, setup: true,
			command: "npm ci --ignore-scripts --no-audit && node_modules/.bin/vitest run", fenced: "vitest.config.ts", free: "package.json",
		},
		"pnpm, pinned": {
			files:   files{"package.json": `{"packageManager": "pnpm@9.1.0+sha512.a; false", "scripts": {"test": "vitest"}}`, "pnpm-lock.yaml": ""},
			command: "npx --yes pnpm@9.1.0 install", reports: vitestReport, setup: true, fenced: ".pnpmfile.cjs",
		},
		"Jest": {
			files: files{"package.json": `{"scripts": {"test": "jest"}}`}, command: "npm install --ignore-scripts --no-audit && npm test",
			setup: true, fenced: "package.json",
		},
		"tooling beside the project": {
			files:   files{"go.mod": "", "a_test.go": "", "requirements.txt": "", "package.json": "{}", "node_modules/a/test_a.py": ""},
			reports: "landbot-go.json", setup: true,
		},
		"several kinds": {
			files: files{
				".git": "", "go.mod": "", "a_test.go": "", "web/package.json": vitest, "web/a.test.ts": "",
				"examples/tests/test_a.py": "", "$(x)/tests/test_a.py": "",
			},
			command: "go mod download &&\n(cd web && npm install", reports: "landbot-go.json web/" + vitestReport, setup: true, fenced: "web/.npmrc",
		},
		"folders outside a checkout": {files: files{"a/go.mod": "", "a/a_test.go": ""}, command: "make test", fenced: "Makefile"},
		"nothing known":              {files: files{"package.json": "{"}, command: "make test", fenced: "GNUmakefile"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, text := switchedOn(t, c.files, debian)
			if !strings.Contains(repo.Gate.Setup+" && "+repo.Gate.Command, c.command) || strings.Join(repo.Gate.Reports.Patterns(), " ") != c.reports ||
				repo.Sandbox.Network || (repo.Gate.Setup != "") != c.setup || !strings.Contains(text, c.note) {
				t.Errorf("want %+v in:\n%s", c, text)
			}
			if c.fenced != "" && !repo.Fence.Match(c.fenced) || repo.Fence.Match(c.free) {
				t.Errorf("the fence is %q", repo.Fence.Patterns())
			}
		})
	}
}

func TestToolsOutsideUsrAreMountedButNeverAWholeHome(t *testing.T) {
	files := testkit.Files{"go.mod": "", "package.json": "{}", "pytest.ini": ""}
	repo, _ := switchedOn(t, files, host(map[string]string{"go": "/opt/go", "node": "/home/a", "python3": "/usr/local"}))
	if !slices.Equal(repo.Sandbox.Mounts, []string{"/opt/go", "/home/a/bin", "/home/a/lib"}) || repo.Sandbox.Cache != debian.cache ||
		repo.Sandbox.Env["PATH"] != "/opt/go/bin:/home/a/bin:/usr/local/bin:/usr/bin:/bin" {
		t.Errorf("got %+v", repo.Sandbox)
	}
	_, text := switchedOn(t, files, host(nil))
	if !strings.Contains(text, "node was not found here") || !strings.Contains(text, "python3 -m venv") {
		t.Errorf("without any tool, init wrote:\n%s", text)
	}
}

func TestEveryProjectRunsAndAnyFailureFailsTheGate(t *testing.T) {
	for first, passes := range map[string]bool{"true": true, "false": false} {
		lines := commandFor([]project{{dir: ".", command: first + " && true"}, {dir: ".", command: "echo ran"}})
		out, err := exec.Command("sh", "-c", strings.Join(lines, "\n")).Output()
		if string(out) != "ran\n" || (err == nil) != passes {
			t.Errorf("%q printed %q, and gave %v", lines, out, err)
		}
	}
}
