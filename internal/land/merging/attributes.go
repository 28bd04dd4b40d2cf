package merging

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

const (
	// rememberedTrees is well above the length of a chain. Most trees share one list of files.
	rememberedTrees   = 4096
	rememberedAnswers = 256
)

// Merger remembers where trees have attribute files, and what those say.
// Its zero value is ready, and it is not safe for concurrent use.
type Merger struct {
	files    *simplelru.LRU[object.ID, git.AttributeFiles]
	answers  *simplelru.LRU[[sha256.Size]byte, map[string]git.Driver] // by the files and the paths
	foreseen map[git.Pair]git.Merged
}

func (m *Merger) known() *simplelru.LRU[object.ID, git.AttributeFiles] {
	if m.files == nil {
		// These fail only for a size of zero.
		m.files, _ = simplelru.NewLRU[object.ID, git.AttributeFiles](rememberedTrees, nil)
		m.answers, _ = simplelru.NewLRU[[sha256.Size]byte, map[string]git.Driver](rememberedAnswers, nil)
	}
	return m.files
}

// Follow carries what is known of one tree over to the one that some edits make of it, so that git
// need not be asked again when the next merge goes onto that.
func (m *Merger) Follow(before, after object.ID, edits []object.Edit) {
	files, found := m.known().Get(before)
	if !found {
		return
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit object.Edit) bool {
		return files[edit.Path] == "" && !git.IsAttributeFile(edit.Path, edit.NewMode)
	})
	if len(edits) > 0 {
		files = maps.Clone(files)
	}
	for _, edit := range edits {
		delete(files, edit.Path)
		if git.IsAttributeFile(edit.Path, edit.NewMode) {
			files[edit.Path] = edit.NewID
		}
	}
	m.known().Add(after, files)
}

// drivers says what the attribute files of a tree or commit ask for the paths.
func (m *Merger) drivers(ctx context.Context, repo *git.Repo, tree object.ID, paths []string) (map[string]git.Driver, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, found := m.known().Get(tree)
	if !found {
		var err error
		if files, err = repo.AttributeFiles(ctx, tree); err != nil {
			return nil, err
		}
		m.known().Add(tree, files)
	}
	question := sha256.Sum256(fmt.Appendf(nil, "%q %q", files, paths))
	if drivers, found := m.answers.Get(question); found {
		return drivers, nil
	}
	drivers, err := repo.MergeDrivers(ctx, files, paths)
	if err == nil {
		m.answers.Add(question, drivers)
	}
	return drivers, err
}

// withBinary adds to git's conflicts the files that it merged as text against their attributes.
func withBinary(merged git.Merged, drivers map[string]git.Driver) []string {
	binary := slices.DeleteFunc(slices.Clone(merged.Blended), func(path string) bool { return drivers[path] != git.Binary })
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(merged.Conflicts, binary))))
}

// Undo takes a commit's change back out of a tree, and merges no file that the tree's attributes call
// binary. It settles nothing: a union would keep the very lines that are to go.
func Undo(ctx context.Context, repo *git.Repo, tree, commit object.ID) (git.Merged, error) {
	return replay(ctx, repo, repo.Undo, tree, commit)
}

// Redo makes a commit's change again in a tree, by the same rules.
func Redo(ctx context.Context, repo *git.Repo, tree, commit object.ID) (git.Merged, error) {
	return replay(ctx, repo, repo.Redo, tree, commit)
}

func replay(ctx context.Context, repo *git.Repo, merge func(context.Context, object.ID, object.ID) (git.Merged, error), tree, commit object.ID) (git.Merged, error) {
	merged, err := merge(ctx, tree, commit)
	if err != nil {
		return git.Merged{}, err
	}
	drivers, err := new(Merger).drivers(ctx, repo, tree, merged.Blended)
	merged.Conflicts = withBinary(merged, drivers)
	return merged, err
}
