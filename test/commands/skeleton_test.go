package commands

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/test/testkit"
	"landbot/test/world"
)

var printedFile = regexp.MustCompile(`(?m)^(\S+\.json):\n(\{.*(?:\n .*)*)`)

func printedFiles(text string) testkit.Files {
	files := testkit.Files{}
	for _, match := range printedFile.FindAllStringSubmatch(text, -1) {
		files[match[1]] = match[2]
	}
	return files
}

func TestOneRefusalPrintsEvidenceThatPasses(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{Policy: world.YAML{"evidence": `{handoff_dir: .fleet/notes, runs_dir: .fleet/logs, results: [unit, 'a "b"']}`}})
	const handoff, run = ".fleet/notes/wc-3.json", ".fleet/logs/run-1.json"
	for name, c := range map[string]struct {
		written testkit.Files
		words   []string
	}{
		"missing": {testkit.Files{}, []string{handoff + " is missing", ".fleet/logs/run-wc-3-"}},
		"empty":   {testkit.Files{handoff: "\r\n"}, []string{"the file is empty"}},
		"bare":    {testkit.Files{handoff: "{}"}, []string{"epic is", "profile is", "session is", "branch is", "status is", "no lane", "no run"}},
		"both": {
			testkit.Files{handoff: `{"runs": ["run-1"], "lane": {"verdict": "failed"}}`, run: `{"epic": "wc-4", "gates": {"head": 1}}`},
			[]string{"lane.head is", "lane.verdict is failed", "gates.status is", "gates.head must", "gates.results is", "of epic wc-4", "result unit"},
		},
		"endless": {testkit.Files{handoff: `{"children": [` + strings.Repeat("{},", 200) + `{}]}`}, []string{"more findings"}},
	} {
		branch := `say"` + name
		w.Start(branch)
		c.written["src/new"] = name
		epic := &world.Epic{ID: "wc-3", SHA: w.Push(branch, c.written)}
		var verdict report.Verdict
		testkit.Must(t, json.Unmarshal([]byte(w.Run(exitRefused, "check", "--json", "--remote", w.Remote, epic.Line()).Stdout), &verdict))
		answer := life.Answer{Key: "k", State: life.Refused, Findings: verdict.Findings}
		w.WantWords(report.Plain(answer), append(c.words, "landbot submit wc-3")...)

		reply := report.Reply(answer)
		marker, _ := report.ReadMarker(reply)
		files := printedFiles(reply)
		for _, text := range []string{verdict.Findings[0].Fix, report.Plain(answer), report.Plain(*marker.Answer)} {
			if other := printedFiles(text); len(other) != 2 || len(files) != 2 || other[handoff] != files[handoff] {
				t.Fatalf("%s: the reply has %q, which differs from:\n%s", name, files, text)
			}
		}
		epic.SHA = w.Push(branch, files)
		w.Run(exitOK, "check", "--remote", w.Remote, epic.Line())
	}
}
