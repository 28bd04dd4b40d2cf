package stories

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/report"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestCommandNeverSeesIgnoredFilesAndTheyStillLand(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	w := onPlainRemote(t, world.YAML{
		"rules": `[{paths: ["**"]}]`, "regenerate": "[{paths: [count], command: ls src | wc -l > count}]",
		"gate": "{command: sh check.sh, sandbox: none, slots: 1, ignore: [docs/]}",
	})
	w.PushMain(files{"docs/old": "x", "check.sh": "echo >> " + runs + `
git log --name-only | grep -e ^docs/ -e ^runs/ -e ^handoff/ && exit 1
test ! -e src/reader || cat docs/old
`})
	w.InstallHook()
	results := land(t, w, w.Epic("code-1", nil), w.Epic("docs-1", files{"docs/new": "x"}))
	want(t, results, "landed", "landed")
	w.WantWords(w.Trailer(results[1].Merge, "Landing-Tested"), "by=ignored")
	ran, err := os.ReadFile(runs)
	testkit.Must(t, err)
	if count := strings.Count(string(ran), "\n"); count != 1 || !w.Has("docs/old") || !w.Has("docs/new") || !w.Has("count") || !w.Has("handoff/code-1.json") {
		t.Errorf("after %d runs main has %v", count, w.Files(w.Main()))
	}
	w.Verify()

	results = land(t, w, w.Epic("read-1", files{"src/reader": "x"}))
	want(t, results, "refused gate")
	w.WantWords(report.Plain(results[0].Answer), "the checkout lacked the files under gate.ignore")
}

func TestRedFirstAsksNothingOfTestsAndIgnoredFiles(t *testing.T) {
	w := calculator(t, "ignore: ['*.md']", "red_first: true")
	results := land(t, w, w.Epic("more-1", files{"tests/more.sh": "true\n", "README.md": "x"}))
	want(t, results, "landed")
	wantProof(t, w, results[0], "old=passed edited=0")
}
