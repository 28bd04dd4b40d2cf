package starter

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	systemPython = "/usr/bin/python3"
	pytestReport = "landbot-pytest.xml"
	runPytest    = " -m pytest --junitxml=" + pytestReport
	// venv is in the home that the setup and the command share, and differs for each project.
	venv = `"$HOME$PWD"`
)

var (
	requirementFiles = []string{
		"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements_dev.txt", "dev-requirements.txt", "test-requirements.txt",
	}
	pythonManifests = append([]string{"pyproject.toml", "setup.py", "setup.cfg"}, requirementFiles...)
	// testExtras are the usual names for what only the tests need.
	testExtras = []string{"test", "tests", "testing", "dev"}
)

type pyproject struct {
	Project struct {
		Dependencies []string
		Dynamic      []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	// Of these two tables it matters only whether they are there.
	Groups *struct{} `toml:"dependency-groups"`
	Tool   struct{ Poetry *struct{} }
}

func pythonProject(dir fs.FS, m machine) (project, bool) {
	manifests := present(dir, pythonManifests...)
	bareTests, _ := fs.Glob(dir, "tests/test_*.py")
	if len(manifests)+len(bareTests)+len(present(dir, "pytest.ini", "conftest.py")) == 0 {
		return project{}, false
	}
	p := project{
		kind: "a Python project (pytest)", report: pytestReport, tested: holds(dir, "test_*.py", "*_test.py"),
		// conftest.py is left to `tests`, since ordinary work adds fixtures to it.
		fence: []string{"*pytest.ini", "*pytest.toml", "tox.ini"}, manifests: manifests, env: map[string]string{},
	}
	if has(dir, "src") {
		p.env["PYTHONPATH"] = "src"
	}
	var settings pyproject
	if err := toml.Unmarshal([]byte(read(dir, "pyproject.toml")), &settings); err != nil {
		p.notes = append(p.notes, "pyproject.toml could not be read, so the setup installs none of its dependencies.")
	}
	if settings.Groups != nil || settings.Tool.Poetry != nil {
		p.notes = append(p.notes, "The setup installs no dependency group: add what else the tests need after pip install.")
	}
	wanted := pipArguments(dir, settings)
	if len(wanted) == 0 && m.ask(systemPython, "-I", "-c", "import pytest; print(pytest.__version__)") != "" {
		p.command = systemPython + runPytest
		p.notes = append(p.notes, "No dependencies are declared, so the command uses the system's pytest and installs nothing.")
		return p, true
	}
	install := strings.Join(append([]string{venv + "/bin/pip install -q pytest"}, wanted...), " ")
	p.setup, p.command = "python3 -m venv "+venv+" && "+install, venv+"/bin/python"+runPytest
	p.tool = m.locate([]string{"bin", "lib", "lib64"}, "python3", "-I", "-c", "import sys; print(sys.base_prefix)")
	p.cache, p.env["PIP_CACHE_DIR"] = m.cache, filepath.Join(m.cache, "pip")
	return p, true
}

// pipArguments is what the project needs beside pytest.
func pipArguments(dir fs.FS, settings pyproject) []string {
	var wanted []string
	for _, file := range present(dir, requirementFiles...) {
		wanted = append(wanted, "-r "+file)
	}
	declared := settings.Project
	extra := slices.IndexFunc(testExtras, func(name string) bool { return len(declared.Extras[name]) > 0 })
	switch {
	case extra >= 0:
		return append(wanted, "-e '.["+testExtras[extra]+"]'")
	case len(declared.Dependencies)+len(declared.Dynamic) > 0 || settings.Tool.Poetry != nil || has(dir, "setup.py"):
		return append(wanted, "-e .")
	}
	return wanted
}

func present(dir fs.FS, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !has(dir, name) })
}
