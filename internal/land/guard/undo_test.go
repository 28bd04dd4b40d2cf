package guard

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks/takeback"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

const (
	buggy = "first\nthe bug\nlast\n"
	fixed = "first\nthe fix\nlast\n"
	stale = buggy + "more\n"
	fresh = "a line of new work\nand another line\n"
)

func fix(b *branch) object.ID { return b.land("hotfix\n\nIt was urgent.", files{"src/deep/f": fixed}) }

func reverting(commit object.ID) string {
	return fmt.Sprintf("Revert\n\nThis reverts commit %s.\n", commit)
}

// longAgo puts the fix out of reach of all but a revert's own word.
func longAgo(b *branch) object.ID {
	defer b.idle(recentCommits)
	return fix(b)
}

func TestUndoFollowsEachFileThroughTheRecentLandings(t *testing.T) {
	repo := newBranch(t)
	huge := strings.Repeat("x", takeback.MaxBytes)
	staleCopy, restored := files{"src/deep/f": stale}, files{"src/deep/f": fixed + "more\n"}
	for rule, row := range map[string]struct {
		landings func(*branch)
		work     files
		want     string
	}{
		"a commit without a record": {func(b *branch) { fix(b) }, staleCopy, "src/deep/f: hotfix"},
		"a record names its epic": {func(b *branch) {
			b.land(record.Record{Kind: record.Epic, Repo: "a/b", Branch: "refs/heads/main", Epic: "fix-1", Ready: b.tip}.Message("Merge"), files{"src/deep/f": fixed})
		}, staleCopy, "src/deep/f: fix-1"},
		"the newest comes first": {func(b *branch) { fix(b); b.land("later", files{"src/deep/f": "top\n" + fixed}) }, staleCopy, "src/deep/f: later hotfix"},
		"the fiftieth is recent": {func(b *branch) { fix(b); b.idle(recentCommits - 1) }, staleCopy, "src/deep/f: hotfix"},
		"the next is not":        {func(b *branch) { longAgo(b) }, staleCopy, ""},
		"seven days are recent":  {func(b *branch) { fix(b); b.now = b.now.Add(7 * day); b.idle(1) }, staleCopy, "src/deep/f: hotfix"},
		"more are not":           {func(b *branch) { fix(b); b.now = b.now.Add(7*day + time.Second); b.idle(1) }, staleCopy, ""},
		"the root is no landing": {func(*branch) {}, files{"src/deep/f": gone}, ""},

		"a new folder is deleted":       {func(b *branch) { b.land("add", files{"new/g": fresh}) }, files{"new/g": gone}, "new/g: add"},
		"a new binary file is moved":    {func(b *branch) { b.land("add", files{"g": "\x00"}) }, files{"g": gone, "h": "\x00"}, ""},
		"a new file is moved, edited":   {func(b *branch) { b.land("add", files{"g": fresh}) }, files{"g": gone, "h": fresh + "more\n"}, ""},
		"it is rewritten elsewhere":     {func(b *branch) { b.land("add", files{"g": fresh}) }, files{"g": gone, "lib/g": "other\n"}, ""},
		"a new file becomes a folder":   {func(b *branch) { b.land("add", files{"g": fresh}) }, files{"g/h": fresh + "more\n"}, ""},
		"added lines move to a file":    {func(b *branch) { b.land("add", files{"src/deep/f": buggy + fresh}) }, files{"src/deep/f": buggy, "h": fresh}, ""},
		"an old copy under a new name":  {func(b *branch) { fix(b) }, files{"src/deep/f": gone, "lib/f": stale}, "src/deep/f: hotfix"},
		"the file was renamed since":    {func(b *branch) { fix(b); b.land("move", files{"src/deep/f": gone, "g": fixed}) }, files{"g": stale}, "g: hotfix"},
		"a rename is taken back":        {func(b *branch) { b.land("move", files{"src/deep/f": gone, "g": buggy}) }, files{"g": gone, "src/deep/f": stale}, "src/deep/f: move"},
		"a renamed file is not new":     {func(b *branch) { b.land("move", files{"src/deep/f": gone, "g": buggy}) }, files{"g": gone}, ""},
		"a link's old target":           {func(b *branch) { b.land("point", files{"link": "-> v2"}) }, files{"link": "-> v1"}, "link: point"},
		"a huge file, as a whole":       {func(b *branch) { b.land("1", files{"g": huge + buggy}); b.land("2", files{"g": huge + fixed}) }, files{"g": huge + buggy}, "g: 2"},
		"evidence is the files check's": {func(b *branch) { b.land("add", files{"handoff/wc-3.json": "a", "runs/1.json": "b"}) }, files{"handoff/wc-3.json": gone, "runs/1.json": gone}, ""},
		"a generated file is rebuilt":   {func(b *branch) { b.land("add", files{"generated": fresh}) }, files{"generated": gone}, ""},

		"a silent revert of older work": {func(b *branch) { fix(b); b.now = b.now.Add(30 * day); b.land("back", files{"src/deep/f": buggy}) }, restored, ""},
		"git's revert of any age":       {func(b *branch) { b.land(reverting(longAgo(b)[:9]), files{"src/deep/f": buggy}) }, restored, ""},
		"landbot's revert": {func(b *branch) {
			b.land(record.Record{Kind: record.Revert, Repo: "a/b", Branch: "refs/heads/main", Epic: "fix-1", Ready: b.tip, Reverts: longAgo(b), Reason: "red"}.Message("Back"), files{"src/deep/f": buggy})
		}, restored, ""},
		"a revert that a merge brought": {func(b *branch) {
			target, both := longAgo(b), files{"src/deep/f": buggy, "g": fresh}
			side := b.commits(1, "also", both, b.commits(1, reverting(target), files{"src/deep/f": buggy}, b.tip))
			b.tip = b.commits(1, "merge", both, b.tip, side)
		}, files{"src/deep/f": fixed, "g": gone}, "g: merge"},
		"a branch that reverts itself is no revert": {func(b *branch) {
			attempt := b.commits(1, "try", files{"src/deep/f": fresh}, b.tip)
			b.tip = b.commits(1, "merge", files{"src/deep/f": fixed}, b.tip, b.commits(1, reverting(attempt), files{"src/deep/f": fixed}, attempt))
		}, staleCopy, "src/deep/f: merge"},
		"nor is what restores work": {func(b *branch) {
			b.land(reverting(longAgo(b)), files{"src/deep/f": buggy})
			b.land("again", files{"src/deep/f": fixed})
		}, staleCopy, "src/deep/f: again"},
		"nor is the revert of a revert": {func(b *branch) {
			revert := b.land(reverting(fix(b)), files{"src/deep/f": buggy})
			b.idle(recentCommits)
			b.land(reverting(revert), files{"src/deep/f": fixed})
		}, staleCopy, "src/deep/f: Revert"},
	} {
		t.Run(rule, func(t *testing.T) {
			b := repo.start(t, files{"src/deep/f": buggy, "link": "-> v1"})
			row.landings(b)
			if got := b.undoneBy(row.work); got != row.want {
				t.Errorf("found %q, want %q", got, row.want)
			}
		})
	}
}

func TestUndoReadsSHA256Trees(t *testing.T) {
	b := newBranch(t, "--object-format=sha256").start(t, files{"src/deep/f": buggy})
	fix(b)
	if got := b.undoneBy(files{"src/deep/f": stale}); got != "src/deep/f: hotfix" {
		t.Errorf("found %q", got)
	}
}

// undoneBy lists each path with its landings.
func (b *branch) undoneBy(work files) string {
	var words []string
	b.merging(b.commits(1, "work", work, b.tip), func(merge Merge) error {
		all, err := merge.Undone(b.Context(), nil, func(path string) bool { return path == "generated" })
		for _, undone := range all {
			words = append(words, undone.Path+":")
			for _, landing := range undone.Landings {
				words = append(words, cmp.Or(string(landing.Epic), landing.Subject))
			}
		}
		return err
	})
	return strings.Join(words, " ")
}
