package checks

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"landbot/internal/checks/hazard"
	"landbot/internal/git/object"
	"landbot/internal/protocol/quote"
)

// Oversized is a blob over the limit, and a commit that adds it.
type Oversized struct {
	Commit, Blob object.ID
	Path         string
	Size         int64
}

// files: the merge adds nothing that would trip up a clone, a later merge or another epic.
func files(f Facts) []Finding {
	if !f.Guarding().Files {
		return nil
	}
	var findings []Finding
	refuse := func(path, message, fix string) {
		findings = append(findings, Finding{Check: Files, Path: path, Message: message, Fix: fix + " " + unlessMeant(f)})
	}
	for _, markers := range f.Guarded.Markers {
		refuse(markers.Path, fmt.Sprintf("%s holds conflict markers, from line %d to line %d.", shown(markers.Path), markers.First, markers.Last),
			"Resolve the conflict there, and delete the marker lines. In an example, indent them.")
	}
	for _, twins := range f.Guarded.Twins {
		refuse(twins.Path, twinned(twins), fmt.Sprintf("Use the other spelling, or give it another name with `git mv -- %s NAME`.", pasted(twins.Path, quote.Shell)))
	}
	for _, blob := range f.Guarded.Oversized {
		refuse(blob.Path, fmt.Sprintf("Commit %s adds %s, of %s; the limit is %s.", blob.Commit.Short(), shown(blob.Path), sized(blob.Size), sized(f.Policy.Guards.MaxFileSize)),
			fmt.Sprintf("Deleting it in a later commit would leave it in every clone. Run `git reset $(git merge-base HEAD origin/%s)`, "+
				"commit again without it, and push with --force-with-lease.", f.Base))
	}
	for _, link := range f.Guarded.Escapes {
		refuse(link.Path, escaping(link), fmt.Sprintf("Give it a relative target inside the repository, or remove it with `git rm -- %s`.", pathspec(link.Path)))
	}
	for _, change := range f.Merge.Changes {
		if whose := othersEvidence(f, change); whose != "" {
			refuse(change.Path, fmt.Sprintf("%s is %s, which this epic may not change or delete.", shown(change.Path), whose),
				fmt.Sprintf("Run %s.", restoring(f, change)))
		}
	}
	for _, attribute := range f.Guarded.Attributes {
		message, fix := attributed(attribute)
		refuse(attribute.Path, message, fix)
	}
	return findings
}

func twinned(twins hazard.Twins) string {
	if twins.OnlyInForm() { // they would look the same
		return fmt.Sprintf("%s differs from %s only in Unicode form, so a checkout on macOS can hold only one of them.",
			strconv.QuoteToASCII(shown(twins.Path)), strconv.QuoteToASCII(shown(twins.Other)))
	}
	return fmt.Sprintf("%s differs from %s only in letter case, so a checkout on macOS or Windows can hold only one of them.", shown(twins.Path), shown(twins.Other))
}

// sized gives the bytes too, since a size just over the limit would round to it.
func sized(bytes int64) string {
	return fmt.Sprintf("%s (%s bytes)", humanize.IBytes(uint64(bytes)), humanize.Comma(bytes))
}

func escaping(link hazard.Escape) string {
	where := "out of the repository"
	if link.IntoGit {
		where = "into .git"
	}
	return fmt.Sprintf("%s is a symbolic link to %s, which leads %s.", shown(link.Path), shown(link.Target), where)
}

// othersEvidence says whose evidence a change alters, or is empty. Adding a file alters none:
// that is how another epic's reverted work comes back.
func othersEvidence(f Facts, change object.Change) string {
	owner, isHandoff := f.Policy.Layout.HandoffOf(change.Path)
	switch {
	case change.Added(), slices.Contains(f.Guarded.OwnRuns, change.Path), isHandoff && owner.Is(f.Epic):
		return ""
	case f.Policy.Layout.IsRun(change.Path):
		return "another epic's run file"
	case isHandoff:
		return fmt.Sprintf("the handoff of %s", owner)
	}
	return ""
}

func attributed(attribute hazard.Attribute) (message, fix string) {
	if attribute.Line == 0 {
		return fmt.Sprintf("%s is over %d MiB, too large to check for merge attributes.", shown(attribute.Path), hazard.MaxAttributesBytes>>20),
			"Shorten it with patterns, or split it among the folders that it speaks of."
	}
	return fmt.Sprintf("%s, line %d, sets %s for %s, which changes how other people's work is merged.",
		shown(attribute.Path), attribute.Line, shown(attribute.Setting), shown(attribute.Pattern)), "Take that attribute out of the line."
}
