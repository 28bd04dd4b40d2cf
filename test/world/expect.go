package world

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/report"
)

// Replies lists what landbot wrote on an issue or pull request.
func (w *World) Replies(number int) []string {
	w.tb.Helper()
	var replies []string
	for _, comment := range w.Comments(w.tb, number) {
		if !slices.Contains([]string{Alice, Bob, Carol, Dave, Stranger}, comment.Author) {
			replies = append(replies, comment.Body)
		}
	}
	return replies
}

// Told waits for a comment by landbot that holds the words, and returns it.
func (w *World) Told(number int, words string) string {
	w.tb.Helper()
	return w.awaitReply(number, words, func(reply string) bool { return strings.Contains(reply, words) })
}

// Hears waits for a reply whose whole last line has this state and these check ids, in this order,
// and returns it. After LANDED and REVERTED the line ends with a commit's full sha.
func (w *World) Hears(epic *Epic, state string, checks ...string) string {
	w.tb.Helper()
	line := strings.Join(append([]string{"EPIC", epic.ID, state, string(epic.SHA)}, checks...), " ")
	commit := ""
	if state == "LANDED" || state == "REVERTED" {
		commit = fmt.Sprintf(" [0-9a-f]{%d}", len(epic.SHA))
	}
	lastLine := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(line) + commit + `\n?\z`)
	return w.awaitReply(epic.Number, line+commit, lastLine.MatchString)
}

func (w *World) awaitReply(number int, wanted string, fits func(reply string) bool) (reply string) {
	w.tb.Helper()
	var replies []string
	defer func() {
		if reply == "" {
			w.tb.Logf("landbot's comments on #%d: %q", number, replies)
		}
	}()
	w.Until(fmt.Sprintf("%q on #%d", wanted, number), func() bool {
		replies = w.Replies(number)
		at := slices.IndexFunc(replies, fits)
		if at >= 0 {
			reply = replies[at]
		}
		return at >= 0
	})
	return reply
}

// WantRefused waits for a refusal by these checks, and makes sure that the sha is not on main.
func (w *World) WantRefused(epic *Epic, checks ...string) string {
	w.tb.Helper()
	reply := w.Hears(epic, "REFUSED", checks...)
	w.WantOut(epic)
	return reply
}

// WantOut makes sure that the epics are not on main.
func (w *World) WantOut(epics ...*Epic) {
	w.tb.Helper()
	for _, epic := range epics {
		if w.Holds(epic.SHA) {
			w.tb.Fatalf("%s landed, and must not", epic.ID)
		}
	}
}

// WantLanded waits until the epic is on main by exactly one merge, its reply says so, and its
// pull request shows as merged. It returns the merge.
func (w *World) WantLanded(epic *Epic) object.ID {
	w.tb.Helper()
	marker, _ := report.ReadMarker(w.Hears(epic, "LANDED"))
	w.Until(fmt.Sprintf("#%d shown as merged", epic.Number), func() bool { return w.Pull(w.tb, epic.Number).Merged })
	if merges := w.Merges(epic); len(merges) != 1 || merges[0] != marker.Answer.Merge {
		w.tb.Fatalf("%s was merged by %v, and its reply names %s", epic.ID, merges, marker.Answer.Merge)
	}
	return marker.Answer.Merge
}

// Merges lists the commits on main's first-parent chain that merged the epic's sha.
func (w *World) Merges(epic *Epic) []object.ID {
	w.tb.Helper()
	var merges []object.ID
	for line := range strings.Lines(w.Server.Run("rev-list", "--first-parent", "--parents", "refs/heads/main")) {
		if ids := strings.Fields(line); len(ids) == 3 && ids[2] == string(epic.SHA) {
			merges = append(merges, object.ID(ids[0]))
		}
	}
	return merges
}

// WantReplies makes sure that landbot wrote so many comments on the epic's pull request.
func (w *World) WantReplies(epic *Epic, count int) {
	w.tb.Helper()
	if replies := w.Replies(epic.Number); len(replies) != count {
		w.tb.Fatalf("#%d has %d replies, want %d: %q", epic.Number, len(replies), count, replies)
	}
}

// WantWords makes sure that a text holds each of the words.
func (w *World) WantWords(text string, words ...string) {
	w.tb.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.tb.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

// Settle lands a later epic, which shows that landbot has dealt with all that was said before.
func (w *World) Settle() {
	w.tb.Helper()
	w.serial++
	marker := w.Open(w.Epic(fmt.Sprintf("mark-%d", w.serial), nil))
	w.Ready(marker)
	w.WantLanded(marker)
}
