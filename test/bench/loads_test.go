//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/test/testkit"
	"landbot/test/world"
)

const passes = "passes every check"

var pastLimits = []load{
	{"MillionPaths", string(checks.ManyPaths), func(m builder) *world.Epic { return m.holding(m.nest(m.file("x"), 1, 10, 10, 10, 10, 10, 10)) }},
	{"BillionPaths", string(checks.ManyPaths), func(m builder) *world.Epic {
		return m.holding(m.nest(m.file("x"), 1, 10, 10, 10, 10, 10, 10, 10, 10, 10))
	}},
	{"Commits", string(checks.ManyCommits), func(m builder) *world.Epic { return m.commits(15 * checks.MaxCommits) }},
	{"Depth", string(checks.DeepPaths), func(m builder) *world.Epic { return m.deep(2 * checks.MaxDepth) }},
	{"Names", string(checks.LongPaths), func(m builder) *world.Epic { return m.holding(m.nest(m.file("x"), 250, 20, 20, 20, 20)) }},
	{"OneFolder", string(checks.LargeTrees), func(m builder) *world.Epic { return m.holding(m.nest(m.file("x"), 250, 100_000)) }},
	{"Folders", string(checks.LargeTrees), func(m builder) *world.Epic { return m.churn(150) }},
	{"Merges", string(checks.ManyMerged), func(m builder) *world.Epic { return m.merges(60) }},
	{"Files", string(checks.LargeFiles), func(m builder) *world.Epic { return m.holding(m.nest(m.file(code(8<<20)), 1, 100, 100)) }},
	{"HundredRuns", string(checks.LargeRuns), func(m builder) *world.Epic { return m.runs(100, filled(`{"gates":{"results":[`, `{},`, `{}]}}`)) }},
	{"Failures", string(checks.ManyFailures), func(m builder) *world.Epic { return m.runs(2, results("failed", mostResults)) }},
	{"HugeRun", "over the limit", func(m builder) *world.Epic { return m.runs(1, strings.Repeat(" ", 100<<20)) }},
	{"HugeHandoff", "over the limit", func(m builder) *world.Epic { return m.handoff(strings.Repeat(" ", 100<<20)) }},
	// These are within the limits of size, and as bad as JSON can be.
	{"RunsOfEmptyObjects", "is missing", func(m builder) *world.Epic { return m.runs(2, filled(`{"gates":{"results":[`, `{},`, `{}]}}`)) }},
	{"RunsOfNumbers", "must be an object", func(m builder) *world.Epic { return m.runs(2, filled(`{"gates":{"results":[`, `0,`, `0]}}`)) }},
	{"RunsOfKeys", "is missing", func(m builder) *world.Epic { return m.runs(2, filled(`{"gates":{"results":[{`, `"":0,`, `"":0}]}}`)) }},
	{"RunsOfOneKey", "more than once", func(m builder) *world.Epic { return m.runs(2, filled(`{`, `"id":0,`, `"id":0}`)) }},
	{"RunsOfBrackets", "not valid JSON", func(m builder) *world.Epic { return m.runs(2, filled(`{"gates":`, `[`, ``)) }},
	{"HandoffOfNumbers", "must be a string", func(m builder) *world.Epic {
		return m.handoff(`{"runs":[` + strings.Repeat(`0,`, protocol.MaxHandoffBytes/2-10) + `0]}`)
	}},
}

var withinLimits = []load{
	{"Paths", passes, func(m builder) *world.Epic { return m.holding(m.nest(m.file("x"), 1, 58, 58, 58)) }},
	{"Commits", passes, func(m builder) *world.Epic { return m.commits(checks.MaxCommits - 1) }},
	{"Depth", passes, func(m builder) *world.Epic { return m.deep(checks.MaxDepth - 2) }},
	{"Names", passes, func(m builder) *world.Epic { return m.holding(m.nest(m.file("x"), 250, 34, 34, 34)) }},
	{"Folders", passes, func(m builder) *world.Epic { return m.churn(90) }},
	{"Merges", passes, func(m builder) *world.Epic { return m.merges(45) }},
	// The secret scan reads every byte, and would take minutes at the limit.
	{"SixteenthOfFiles", passes, func(m builder) *world.Epic { return m.holding(m.nest(m.file(code(4<<20)), 1, 8, 8)) }},
	{"Runs", passes, func(m builder) *world.Epic { return m.runs(2, results("passed", mostResults)) }},
	{"Failures", "is failed", func(m builder) *world.Epic { return m.runs(1, results("failed", checks.MaxFailures)) }},
}

// mostResults is about as many as a run file has room for.
const mostResults = 275_000

func results(outcome string, count int) string {
	result := fmt.Sprintf(`{"id":"x","outcome":%q}`, outcome)
	return `{"gates":{"status":"passed","head":"HEAD","results":[` + strings.Repeat(result+",", count-1) + result + `]}}`
}

// filled is a run file of the largest size.
func filled(head, again, tail string) string {
	return head + strings.Repeat(again, (protocol.MaxRunBytes-len(head)-len(tail))/len(again)) + tail
}

func code(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		_, content := sourceFile(n)
		text.WriteString(content)
	}
	return text.String()[:size]
}

// builder writes an epic straight into a remote.
type builder struct {
	b *testing.B
	*testkit.Git
}

// item is a file or a folder, as git lists it without its name.
type item string

func (m builder) pipe(input string, args ...string) string {
	cmd := m.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	testkit.Must(m.b, err)
	return strings.TrimSpace(string(out))
}

func (m builder) file(content string) item {
	return item("100644 " + m.pipe(content, "hash-object", "-w", "--stdin"))
}

// nest makes, for each width, a folder that holds the one before so many times.
func (m builder) nest(inner item, nameLength int, widths ...int) item {
	for _, width := range widths {
		var list strings.Builder
		mode, id, _ := strings.Cut(string(inner), " ")
		kind := map[string]string{"100644": "blob", "040000": "tree"}[mode]
		for n := range width {
			fmt.Fprintf(&list, "%s %s %s\t%0*d\n", mode, kind, id, nameLength, n)
		}
		inner = item("040000 " + m.pipe(list.String(), "mktree"))
	}
	return inner
}

// history writes commits on top of main, each from its commands for git fast-import, and lists the last.
func (m builder) history(commits ...string) object.ID {
	var script strings.Builder
	fmt.Fprintf(&script, "reset refs/heads/claude/big-1\nfrom %s\n", m.ID("refs/heads/main"))
	for n, commands := range commits {
		fmt.Fprintf(&script, "commit refs/heads/claude/big-1\nmark :%d\ncommitter worker <worker@example.invalid> %d +0000\ndata 4\nwork\n%s\n", n+1, time.Now().Unix(), commands)
	}
	m.pipe(script.String(), "fast-import", "--quiet")
	return m.ID("refs/heads/claude/big-1")
}

func put(what item, path string) string { return fmt.Sprintf("M %s %s\n", what, path) }

// finish adds the evidence of a check at head. spoil, if set, may change its files.
func (m builder) finish(head object.ID, spoil func(testkit.Files)) *world.Epic {
	epic := &world.Epic{ID: "big-1", Branch: "claude/big-1"}
	files := evidence(m.b, epic, head)
	if spoil != nil {
		spoil(files)
	}
	epic.SHA = importCommits(m.b, m.Git, commit{epic.Branch, string(m.ID("refs/heads/" + epic.Branch)), files})[0]
	return epic
}

func (m builder) holding(what item) *world.Epic {
	return m.finish(m.history(put(what, "src/big")), nil)
}

func (m builder) deep(folders int) *world.Epic {
	return m.finish(m.history(put(m.file("x"), "src/"+strings.Repeat("d/", folders)+"file")), nil)
}

// inTurns is so many commits, which write one file now this way and now that.
func (m builder) inTurns(count int, path string) []string {
	commits, turns := make([]string, count), []string{put(m.file("even"), path), put(m.file("odd"), path)}
	for n := range commits {
		commits[n] = turns[n%2]
	}
	return commits
}

func (m builder) commits(count int) *world.Epic {
	return m.finish(m.history(m.inTurns(count, "src/file")...), nil)
}

// churn changes a folder that lists over 5 MiB of names, so many times.
func (m builder) churn(count int) *world.Epic {
	folder := put(m.nest(m.file("x"), 250, 20_000), "src/big")
	return m.finish(m.history(append([]string{folder}, m.inTurns(count, "src/big/file")...)...), nil)
}

// merges has 100,000 paths, and then merges so many commits that lack them.
func (m builder) merges(count int) *world.Epic {
	main, commits := m.ID("refs/heads/main"), []string{}
	for n := range count {
		commits = append(commits, fmt.Sprintf("from %s\n", main)+put(m.file(fmt.Sprint(n)), "src/side"))
	}
	commits = append(commits, fmt.Sprintf("from %s\n", main)+put(m.nest(m.file("x"), 1, 320, 320), "src/big"))
	for n := range count {
		commits = append(commits, fmt.Sprintf("merge :%d\n", n+1))
	}
	return m.finish(m.history(commits...), nil)
}

// runs has a handoff that lists so many run files with this content, in which HEAD stands for the lane's head.
func (m builder) runs(count int, content string) *world.Epic {
	head := m.history(put(m.file("x"), "src/file"))
	blob, puts := m.file(strings.Replace(content, "HEAD", string(head), 1)), fmt.Sprintf("from %s\n", head)
	var ids []string
	for n := range count {
		puts, ids = puts+put(blob, fmt.Sprintf("runs/run-big-1-%d.json", n)), append(ids, fmt.Sprintf(`"run-big-1-%d"`, n))
	}
	m.history(puts)
	return m.finish(head, func(files testkit.Files) {
		delete(files, "runs/run-big-1.json")
		files["handoff/big-1.json"] = strings.Replace(files["handoff/big-1.json"], `"run-big-1"`, strings.Join(ids, ","), 1)
	})
}

func (m builder) handoff(content string) *world.Epic {
	return m.finish(m.history(put(m.file("x"), "src/file")), func(files testkit.Files) { files["handoff/big-1.json"] = content })
}
