package config

import (
	"slices"
	"strings"
	"testing"
)

func entryWith(t *testing.T, keys string) *Config {
	t.Helper()
	return mustParse(t, hosted+"    "+strings.ReplaceAll(keys, "; ", "\n    "))
}

func TestWhatIsIgnored(t *testing.T) {
	const docs = "gate: {checks: ci, ignore: [docs/, '*.md', NOTES.txt, .changeset, site.v2/]}; "
	for _, c := range []struct{ keys, ignored, read string }{
		{"", "", "README.md runs/a.json"},
		{"gate: {checks: ci, ignore: []}", "", "README.md runs/a.json handoff/wc-1.json"},
		{docs, "README.md src/a.md docs/a/b.png NOTES.txt .changeset/a site.v2/a", "src/a.go docs2/a"},
		{docs, "", "src/x.md/main.go NOTES.txt/main.go"},
		{docs, "runs/a.json handoff/wc-1.json", "runs/a.sh runs/a/b.json handoff/a_b!.json handoff/wc-1 src/wc-1.json"},
		{docs + "evidence: {handoff_dir: h, runs_dir: r}", "r/a.json h/wc-1.json", "runs/a.json handoff/wc-1.json"},
		{docs, "", "docs/.gitattributes docs/.GitModules docs/.lfsconfig docs/.gitignore"},
		{docs + "fence: [docs/policy, runs/]", "docs/a", "docs/Policy/a .github/a.md runs/a.json"},
		{docs, "spec/a.md", "src/testdata/a.md docs/a_test.go"},
		{docs + "tests: {paths: spec/}", "src/testdata/a.md", "spec/a.md"},
		{docs + "regenerate: [{paths: docs/api/, command: make}]", "docs/a", "docs/api/a"},
	} {
		r := entryWith(t, c.keys).Repos[0]
		for _, file := range strings.Fields(c.ignored + " " + c.read) {
			if want := slices.Contains(strings.Fields(c.ignored), file); r.Ignores(file) != want {
				t.Errorf("under %q, %s: want %t", c.keys, file, want)
			}
		}
	}
}

func TestIgnoreTermsAndDigestFollowWhatIsIgnored(t *testing.T) {
	const docs = "gate: {checks: ci, ignore: [a, b]}; "
	terms, digests := map[string]bool{}, map[string]bool{}
	for _, keys := range []string{
		docs, "gate: {checks: ci, ignore: [b, a]}", "gate: {checks: ci, ignore: a}", docs + "fence: a", docs + "tests: {paths: a}",
		docs + "evidence: {runs_dir: a}", docs + "evidence: {handoff_dir: a}",
	} {
		r := entryWith(t, keys).Repos[0]
		terms[r.IgnoreTerms()], digests[r.Digest] = true, true
	}
	if len(terms) != 6 || len(digests) != 6 {
		t.Errorf("got %d terms and %d digests, want 6 of each", len(terms), len(digests))
	}
}

func TestIgnoreNeedsAGate(t *testing.T) {
	_, err := parse(hosted + "    regenerate: [{paths: a, command: b}]\n    gate: {ignore: docs/}")
	if err == nil || !strings.Contains(err.Error(), "ignore: needs checks or command") {
		t.Errorf("got %v", err)
	}
}

func TestWarningsAboutIgnore(t *testing.T) {
	ignoring := func(patterns string) string { return "gate: {checks: ci, ignore: [" + patterns + "]}; " }
	for keys, want := range map[string]string{ // an empty want is no warning
		ignoring("docs/, '*.md'"): "",
		ignoring("'**'"):          "takes in every file",
		ignoring("src/"):          "such as src/main.go",
		ignoring("'*.txt'"):       "such as requirements.txt",
		ignoring("'*.yml'"):       "such as .gitlab-ci.yml",

		"gate: {command: sh docs/check.sh, ignore: docs/}":                       "such as docs/check.sh",
		"gate: {command: a, setup: sh docs/get.sh, ignore: docs/}":               "such as docs/get.sh",
		"gate: {command: sh docs/check.sh, ignore: docs/}; fence: docs/check.sh": "",

		ignoring(".github/docs/"): ".github/docs/ under gate.ignore has no effect",
		ignoring("tests/data/"):   "tests/data/ under gate.ignore has no effect",

		ignoring("docs/") + "evidence: {runs_dir: test/runs}":                  "handoff or run files are",
		ignoring("docs/") + "fence: handoff/":                                  "handoff or run files are",
		ignoring("docs/") + "evidence: {runs_dir: test/runs, required: false}": "",
	} {
		got := slices.DeleteFunc(entryWith(t, keys).Warnings(), func(warning string) bool { return !strings.Contains(warning, "gate.ignore") })
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%q warns %q, want %q", keys, got, want)
		}
	}
}
