package clash

import (
	"context"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
	"landbot/internal/land/merging/lines"
)

// Lines are compared in so many of the files, and in so many versions of each.
const (
	maxFiles    = 10
	maxVersions = 20
)

// Conflicts says where some paths of a merge conflict, and with whose work.
func (s Search) Conflicts(ctx context.Context, merge merging.Result, paths []string) (map[string]checks.Clash, error) {
	steps, _, err := s.Repo.StepsLacked(ctx, s.Worker, s.Onto, maxLandings)
	if err != nil {
		return nil, err
	}
	clashes, history := map[string]checks.Clash{}, historyOf(steps)
	return clashes, s.Repo.WithReader(ctx, func(reader *git.Reader) error {
		for i, path := range paths[:min(len(paths), checks.MaxFindings)] {
			sides, clash := merge.Sides[path], checks.Clash{Whole: slices.Contains(merge.Whole, path)}
			versions := history.of(path, sides.Ours.ID)
			if i < maxFiles && sides.OnlyLines && !clash.Whole {
				if clash.Lines, versions, err = narrow(reader, sides, versions); err != nil {
					return err
				}
			}
			clash.Others = max(0, len(versions)-checks.MaxNamed)
			for _, version := range versions[:len(versions)-clash.Others] {
				landing, err := s.named(reader, version.commit)
				if err != nil {
					return err
				}
				clash.With = append(clash.With, landing)
			}
			clashes[path] = clash
		}
		return nil
	})
}

// version is what one landing did to one file.
type version struct {
	object.Edit
	commit object.ID
	age    int // how many landings are newer
}

// history is each path's versions, newest first.
type history struct {
	versions map[string][]version
	made     map[object.ID]string // where some content was written
	deleted  map[object.ID]string // and where it was deleted
}

func historyOf(steps []git.Step) history {
	h := history{map[string][]version{}, map[object.ID]string{}, map[object.ID]string{}}
	for age, step := range steps {
		for _, edit := range step.Edits {
			h.versions[edit.Path], h.made[edit.NewID] = append(h.versions[edit.Path], version{edit, step.Commit, age}), edit.Path
			if edit.Deleted() {
				h.deleted[edit.OldID] = edit.Path
			}
		}
	}
	return h
}

// of lists a file's versions. It goes by the branch's content if the epic has renamed the file, and
// adds the versions from before the branch moved it.
func (h history) of(path string, content object.ID) []version {
	versions := h.versions[path]
	if len(versions) == 0 {
		return h.versions[h.made[content]]
	}
	oldest := versions[len(versions)-1]
	if !oldest.Added() {
		return versions
	}
	earlier := slices.DeleteFunc(slices.Clone(h.versions[h.deleted[oldest.NewID]]), func(v version) bool { return v.age <= oldest.age })
	if len(earlier) == 0 {
		return versions
	}
	return slices.Concat(versions[:len(versions)-1], earlier)
}

// narrow finds the worker's lines that conflict, and the versions that changed those. If it finds none, any may have.
func narrow(reader *git.Reader, sides git.Sides, versions []version) (at []checks.Lines, involved []version, err error) {
	allText := true
	read := func(blob object.ID) []string {
		if err != nil || blob.IsZero() {
			return nil
		}
		var content []byte
		content, err = reader.Head(blob, lines.MaxBytes+1)
		text, isText := lines.Split(content)
		allText = allText && isText
		return text
	}
	base, text, theirs := read(sides.Base.ID), read(sides.Ours.ID), read(sides.Theirs.ID)
	if err != nil || !allText {
		return nil, versions, err
	}
	places, inTheirs := lines.Contested(base, text, theirs)
	for _, span := range inTheirs {
		// Lines that the worker has removed are named by the one before them.
		first := max(1, min(span.Start+1, span.End))
		at = append(at, checks.Lines{First: first, Last: max(first, span.End)})
	}
	for _, v := range versions[:min(len(versions), maxVersions)] {
		if v.OldMode == object.ModeSubmodule {
			break
		}
		before := read(v.OldID)
		if err != nil || !allText {
			break
		}
		earlier, touched := lines.Trace(places, before, text)
		if touched {
			involved = append(involved, v)
		}
		places, text = earlier, before
	}
	if len(involved) == 0 {
		return at, versions, err
	}
	return at, involved, err
}
