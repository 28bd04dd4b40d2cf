package checks

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// MergeFacts is the result of merging the sha onto the commit before it.
type MergeFacts struct {
	Unrelated bool
	Conflicts []string
	Resolved  []string         // the paths whose conflicts auto_resolve settled
	Clashes   map[string]Clash // by path
	Changes   []object.Change
	Lost      []LostWork
}

// LostWork is a reverted landing that the sha builds on, and that its merge would not bring back.
type LostWork struct {
	Epic      protocol.EpicID
	Ready     object.ID
	Revert    object.ID
	HasRevert bool // the sha already contains the revert
}

// merge: git's own merge is clean, changes something, and drops nothing that the work needs.
func merge(f Facts) []Finding {
	if f.stacked() {
		return nil
	}
	var findings []Finding
	refuse := func(path, message, fix string) {
		findings = append(findings, Finding{Check: Merge, Path: path, Message: message, Fix: fix})
	}
	for _, path := range f.Merge.Conflicts {
		findings = append(findings, conflict(f.Base, path, f.Merge.Clashes[path]))
	}
	for _, lost := range f.Merge.Lost {
		refuse("", fmt.Sprintf("This work builds on %s (%s), which %s reverted; it would land without that work.",
			lost.Epic, lost.Ready.Short(), lost.Revert.Short()), regain(f, lost)+" "+recordAnew)
	}
	for _, change := range f.Merge.Changes {
		if !change.Deleted() && slices.ContainsFunc(strings.Split(change.Path, "/"), forbiddenName) {
			refuse(change.Path, fmt.Sprintf("Git refuses to check out the path %s, so it would break every clone.", shown(change.Path)),
				"Rewrite the branch without it. "+recordAnew)
		}
	}
	for _, path := range f.Work.LFSPointers {
		refuse(path, fmt.Sprintf("%s is a Git LFS pointer from a fork, whose object this repository may lack.", shown(path)),
			"Push the branch, with its LFS objects, to this repository, and open the pull request from there.")
	}
	switch {
	case f.Merge.Unrelated:
		refuse("", fmt.Sprintf("This work shares no history with %s.", f.Base), fmt.Sprintf("Redo it on a branch from origin/%s.", f.Base))
	case len(findings) == 0 && len(f.Merge.Changes) == 0:
		findings = append(findings, NothingToLand(f.Base))
	}
	return findings
}

func forbiddenName(name string) bool {
	return name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git")
}

// NothingToLand refuses a READY whose merge would change nothing.
func NothingToLand(base string) Finding {
	return Finding{
		Check:   Merge,
		Message: fmt.Sprintf("There is nothing to land: merging this changes nothing on %s.", base),
		Fix:     "Push the work and write a new READY line, or close the pull request.",
	}
}

func regain(f Facts, lost LostWork) string {
	restore := fmt.Sprintf("git revert --no-edit %s", lost.Revert)
	if !lost.HasRevert {
		restore = fmt.Sprintf("git fetch origin && git merge origin/%s && %s", f.Base, restore)
	}
	if lost.Epic.Is(f.Epic) {
		return fmt.Sprintf("Bring it back with `%s`.", restore)
	}
	return fmt.Sprintf("Do without it: `git fetch origin && git rebase origin/%s`. Or bring it back: `%s`.", f.Base, restore)
}
