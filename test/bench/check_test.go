//go:build bench

package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

// sourceFile is about a kilobyte of code that no other file has.
func sourceFile(n int) (path, content string) {
	var text strings.Builder
	fmt.Fprintf(&text, "package part%d\n", n/100)
	for f := range 8 {
		fmt.Fprintf(&text, "\n// total%[1]d_%[2]d adds up the items.\nfunc total%[1]d_%[2]d(items []int) int {\n\treturn sum(items) + %[2]d\n}\n", n, f)
	}
	return fmt.Sprintf("src/area%d/part%d/file%d.go", n/5000, n/100, n), text.String()
}

// BenchmarkLargeCheck times `landbot check` with a warm mirror, on 5,000 changed files among
// 100,000, against the git commands that a check cannot do without.
func BenchmarkLargeCheck(b *testing.B) {
	const files, changed, rounds = 100_000, 5_000, 5
	w := world.New(b, world.Options{})
	all, changes := testkit.Files{}, testkit.Files{}
	for n := range files {
		path, content := sourceFile(n)
		all[path] = content
		if n%(files/changed) == 0 {
			changes[path] = content + fmt.Sprintf("\nfunc count%d(items []int) int {\n\treturn len(items)\n}\n", n)
		}
	}
	base := importCommits(b, w.Server, commit{"main", string(w.Main()), all})[0]
	epic := importEpics(b, w.Server, "big", changes)[0]
	// Main has moved on, so the merge is a real one.
	importCommits(b, w.Server, commit{"main", string(base), testkit.Files{"src/area0/part0/new.go": "package part0\n"}})

	mirror := testkit.NewGit(b, "--bare")
	var checks, bares []float64
	for range 1 + rounds {
		checks = append(checks, timed(func() { w.Run(0, "check", "--remote", w.Remote, epic.Line()) }))
		bares = append(bares, timed(func() { bareCheck(b, mirror, w.Remote, epic) }))
	}
	// The first round only warms the mirrors.
	check, bare := slices.Sorted(slices.Values(checks[1:]))[rounds/2], slices.Sorted(slices.Values(bares[1:]))[rounds/2]
	report(b, map[string]float64{"check-s": check, "git-s": bare, "check/git": check / bare})
	verdict(b, check <= 2*bare, "%.2f s is %.2f times bare git's %.2f s; at most 2 wanted", check, check/bare, bare)
}

// bareCheck gets a check's facts from git, and looks at none of them.
func bareCheck(b *testing.B, mirror *testkit.Git, remote string, epic *world.Epic) {
	b.Helper()
	sha := string(epic.SHA)
	discard := func(args ...string) {
		cmd := mirror.Command(args...)
		cmd.Stdout = io.Discard
		testkit.Must(b, cmd.Run())
	}
	discard("fetch", "--quiet", "--prune", "--no-auto-maintenance", remote, "+refs/heads/*:refs/heads/*")
	discard("rev-list", "--parents", "main.."+sha)
	base := mirror.Run("merge-base", "main", sha)
	merged := mirror.Run("merge-tree", "--write-tree", "main", sha)
	discard("diff-tree", "-r", "--no-renames", base, sha)      // scope, on the branch
	discard("diff-tree", "-r", "--no-renames", "main", merged) // scope, after the merge
	discard("diff-tree", "-r", "--no-renames", sha+"^", sha)   // since the lane
	discard("log", "--patch", "--unified=0", "main.."+sha)     // for the secret scan
	discard("show", sha+":handoff/"+epic.ID+".json", sha+":runs/run-"+epic.ID+".json")
}
