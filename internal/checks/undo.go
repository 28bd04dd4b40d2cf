package checks

import (
	"fmt"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// Undone is a file in which a merge takes back all that some recent landings did.
type Undone struct {
	object.Change
	Landings []Landing // newest first
}

// Landing is a first-parent commit of the branch, or a merge that waits to become one.
type Landing struct {
	Epic    protocol.EpicID // empty if it has no record
	Commit  object.ID       // empty while it waits
	Subject string
}

func (l Landing) name() string {
	switch {
	case l.Epic == "":
		return fmt.Sprintf("commit %s (%s)", l.Commit.Short(), shown(l.Subject))
	case l.Commit == "":
		return shown(string(l.Epic))
	}
	return fmt.Sprintf("%s (%s)", shown(string(l.Epic)), l.Commit.Short())
}

// undo: the merge takes back no recent landing's work on a file, as a stale copy of that file would.
func undo(f Facts) []Finding {
	if !f.Guarding().Undo {
		return nil
	}
	var findings []Finding
	for _, undone := range f.Guarded.Undone {
		restore := restoring(f, undone.Change)
		if !undone.Added() && !undone.Deleted() {
			restore += ", then make your own edits to it again"
		}
		findings = append(findings, Finding{
			Check: Undo, Path: undone.Path,
			Message: fmt.Sprintf("This takes back all that %s did to %s, as an old copy of the file would.", named(undone.Landings), shown(undone.Path)),
			Fix:     fmt.Sprintf("Run %s. %s", restore, unlessMeant(f)),
		})
	}
	return findings
}

func named(landings []Landing) string {
	const most = 3
	var names []string
	for _, landing := range landings[:min(len(landings), most)] {
		names = append(names, landing.name())
	}
	if len(landings) > most {
		names = append(names, fmt.Sprintf("%d more", len(landings)-most))
	}
	return strings.Join(names, " and ")
}

// restoring is the command that makes a path as the branch has it.
func restoring(f Facts, change object.Change) string {
	restore := fmt.Sprintf("git checkout origin/%s --", f.Base)
	if change.Added() {
		restore = "git rm --"
	}
	return fmt.Sprintf("`git fetch origin && git merge origin/%s && %s %s`", f.Base, restore, pathspec(change.Path))
}

// unlessMeant ends a guard's fix.
func unlessMeant(f Facts) string {
	return fmt.Sprintf("%s If it is meant, an owner can %s.", recordAnew, approving(f))
}
