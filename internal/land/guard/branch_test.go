package guard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

type files = testkit.Files

const (
	gone = testkit.Deleted
	day  = 24 * time.Hour
)

// branch is a real repository in which each commit takes one process.
type branch struct {
	*testing.T
	git *testkit.Git
	tip object.ID
	now time.Time
}

func newBranch(t *testing.T, options ...string) *branch {
	return &branch{T: t, git: testkit.NewGit(t, append(options, "--bare")...), now: time.Unix(1_700_000_000, 0)}
}

// start begins another history in the same repository.
func (b branch) start(t *testing.T, root files) *branch {
	b.T, b.tip = t, ""
	b.land("start", root)
	return &b
}

// commits writes so many commits in a row, and gives the last. A link's content starts with an arrow.
func (b *branch) commits(count int, message string, changes files, parent object.ID, merged ...object.ID) object.ID {
	b.Helper()
	var script strings.Builder
	for n := range count {
		fmt.Fprintf(&script, "commit refs/heads/scratch\nmark :1\ncommitter w <w@example.invalid> %d +0000\ndata %d\n%s\n", b.now.Unix(), len(message), message)
		if n == 0 && parent != "" {
			fmt.Fprintf(&script, "from %s\n", parent)
		}
		for _, other := range merged {
			fmt.Fprintf(&script, "merge %s\n", other)
		}
		for path, content := range changes {
			switch target, isLink := strings.CutPrefix(content, "-> "); {
			case content == gone:
				fmt.Fprintf(&script, "D %s\n", path)
			case isLink:
				fmt.Fprintf(&script, "M 120000 inline %s\ndata %d\n%s\n", path, len(target), target)
			default:
				fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
			}
		}
	}
	cmd := b.git.Command("-c", "fastimport.unpackLimit=0", "-c", "core.fsync=none", "fast-import", "--quiet", "--force")
	cmd.Stdin = strings.NewReader(script.String() + "\nget-mark :1\n")
	out, err := cmd.Output()
	testkit.Must(b, err)
	return object.ID(strings.TrimSpace(string(out)))
}

func (b *branch) land(message string, changes files) object.ID {
	b.tip = b.commits(1, message, changes, b.tip)
	return b.tip
}

// idle lands so many commits that change nothing.
func (b *branch) idle(count int) { b.tip = b.commits(count, "idle", nil, b.tip) }

// merging shows look the merge of some work that grew from the tip.
func (b *branch) merging(work object.ID, look func(Merge) error) {
	b.Helper()
	repo := git.Open(b.git.Dir)
	edits, err := repo.Edits(b.Context(), b.tip, work)
	testkit.Must(b, err)
	testkit.Must(b, repo.WithReader(b.Context(), func(reader *git.Reader) error {
		before, err := reader.Commit(b.tip)
		testkit.Must(b, err)
		after, err := reader.Commit(work)
		testkit.Must(b, err)
		return look(Merge{
			Repo: repo, Reader: reader, Epic: "wc-3", Layout: checks.Layout{HandoffDir: "handoff", RunsDir: "runs"},
			Onto: b.tip, Before: before.Tree, After: after.Tree, Edits: edits,
		})
	}))
}
