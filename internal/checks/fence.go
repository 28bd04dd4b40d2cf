package checks

import (
	"fmt"
	"slices"
)

// fence: the paths that guard everything else change only with an owner's approval of this sha.
func fence(f Facts) []Finding {
	if f.Approved {
		return nil
	}
	var findings []Finding
	for _, path := range Fenced(f) {
		findings = append(findings, Finding{
			Check: Fence, Path: path, Waiting: true,
			Message: fmt.Sprintf("%s is fenced: only an owner can let a change to it through.", shown(path)),
			Fix:     fmt.Sprintf("Wait for an owner to %s, or undo the change.", approving(f)),
		})
	}
	return findings
}

// Fenced lists the fenced paths that the work, or its merge, changes.
func Fenced(f Facts) []string {
	var paths []string
	for _, change := range f.touched() {
		if f.Policy.Fence.Match(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func approving(f Facts) string {
	if f.Policy.SignedApprovals {
		return fmt.Sprintf("post the line that `landbot approve --key FILE --repo NAME %s %s` prints", f.Epic, f.SHA)
	}
	return fmt.Sprintf("write `EPIC %s APPROVE %s`", f.Epic, f.SHA)
}

// Cleared names those of fence and secrets that pass only by an owner's approval.
func Cleared(f Facts) (names []string) {
	if f.Approved && len(Fenced(f)) > 0 {
		names = append(names, string(Fence))
	}
	if f.Approved && len(f.Work.Leaks) > 0 {
		names = append(names, string(Secrets))
	}
	return names
}
