package guard

import (
	"slices"
	"sort"
	"strings"
	"time"

	"landbot/internal/checks/takeback"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

// A landing is recent if it is among the newest so many first-parent commits, and at most so much older than the newest.
const (
	recentCommits = 50
	recentTime    = 7 * 24 * time.Hour
)

// landing is a first-parent commit that has a parent.
type landing struct {
	object.Commit
	id         object.ID
	parentTree object.ID
}

// history is the newest landings of a branch.
type history struct {
	reader   *git.Reader
	landings []landing // newest first
	recent   int       // how many of them are
}

func historyOf(reader *git.Reader, tip object.ID) (*history, error) {
	commits, err := reader.FirstParents(tip, recentCommits+1)
	if err != nil {
		return nil, err
	}
	h := &history{reader: reader}
	for i, parent := range commits[1:] {
		h.landings = append(h.landings, landing{Commit: commits[i], id: tip, parentTree: parent.Tree})
		tip = commits[i].Parents[0]
		if commits[0].Time.Sub(commits[i].Time) <= recentTime {
			h.recent = i + 1
		}
	}
	return h, nil
}

// file is a path that the merge changes, followed back through the landings.
type file struct {
	edit  object.Edit
	path  string           // under which the walk looks for it
	was   takeback.Version // as far back as the walk has come
	steps []takeback.Step  // oldest first
	by    []int            // for each step, its landing's index
}

// follow takes the files back through a range of the landings.
func (h *history) follow(files []*file, from, to int) error {
	var tops []object.ID
	for _, landing := range h.landings[from:to] {
		tops = append(tops, landing.Tree, landing.parentTree)
	}
	if err := h.reader.Expect(slices.Compact(tops)); err != nil {
		return err
	}
	byPath := func(a, b *file) int { return strings.Compare(a.path, b.path) }
	files = slices.SortedFunc(slices.Values(files), byPath)
	for i := from; i < to; i++ {
		var differing []found
		landing := h.landings[i]
		if err := h.compare(landing.Tree, landing.parentTree, 0, files, &differing); err != nil {
			return err
		}
		var gone map[object.ID]string
		for _, f := range differing {
			if f.before.ID == "" && gone == nil {
				gone = map[object.ID]string{}
				if err := h.deleted(landing.Tree, landing.parentTree, "", gone); err != nil {
					return err
				}
			}
			if source, moved := gone[f.was.ID]; moved && f.before.ID == "" {
				f.path = source
				continue
			}
			f.steps, f.by = slices.Insert(f.steps, 0, takeback.Step{Before: f.before, After: f.was}), slices.Insert(f.by, 0, i)
			f.was = f.before
		}
		if len(gone) > 0 {
			slices.SortFunc(files, byPath)
		}
	}
	return nil
}

// found is a file that a landing changed.
type found struct {
	*file
	before takeback.Version
}

// compare finds the files that differ between two versions of a folder, whose path takes up the
// first so many bytes of theirs. They come sorted. It opens only the folders that hold one of them and have changed.
func (h *history) compare(newer, older object.ID, prefix int, files []*file, differing *[]found) error {
	if newer == older {
		return nil
	}
	before, err := h.reader.Tree(older)
	if err != nil {
		return err
	}
	for len(files) > 0 {
		f := files[0]
		name, _, deeper := strings.Cut(f.path[prefix:], "/")
		if !deeper || older == "" {
			entry := before.Find(name)
			if version := versionOf(entry.Mode, entry.ID()); version != f.was {
				*differing = append(*differing, found{f, version})
			}
			files = files[1:]
			continue
		}
		after, err := h.reader.Tree(newer)
		if err != nil {
			return err
		}
		folder := f.path[:prefix+len(name)+1]
		inside := sort.Search(len(files), func(i int) bool { return !strings.HasPrefix(files[i].path, folder) })
		if err := h.compare(after.Find(name).Folder(), before.Find(name).Folder(), len(folder), files[:inside], differing); err != nil {
			return err
		}
		files = files[inside:]
	}
	return nil
}

// deleted notes, by their content, the files that the older version of a folder has and the newer lacks.
func (h *history) deleted(newer, older object.ID, prefix string, gone map[object.ID]string) error {
	before, err := h.reader.Tree(older)
	if err != nil {
		return err
	}
	after, err := h.reader.Tree(newer)
	if err != nil {
		return err
	}
	for _, old := range before {
		switch entry := after.Find(old.Name); {
		case entry.Same(old):
		case old.Mode == object.ModeFolder:
			if err := h.deleted(entry.Folder(), old.ID(), prefix+old.Name+"/", gone); err != nil {
				return err
			}
		case entry.Mode == object.ModeAbsent:
			gone[old.ID()] = prefix + old.Name
		}
	}
	return nil
}
