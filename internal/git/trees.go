package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git/object"
)

const (
	// maxCommit is how much of a commit is read. It cuts only an absurd message short.
	maxCommit = 1 << 20
	// MaxFolderBytes limits one tree object. It is room for some 300,000 names in one folder.
	MaxFolderBytes = 16 << 20
	// maxExpected is how many bytes are read ahead in one go.
	maxExpected = cacheBytes / 6
)

// ErrHugeFolder means that a tree object is past MaxFolderBytes.
var ErrHugeFolder = fmt.Errorf("a folder's list of names is larger than %d MiB", MaxFolderBytes>>20)

// load reads the first of some commits and trees, and of the others as many as are worth holding.
// It asks for their sizes first, since git takes a whole tree into memory before it sends any.
func (r *Reader) load(names []object.ID) (first *cached, _ error) {
	headers, err := r.Headers(names)
	if err != nil {
		return nil, err
	}
	switch header := headers[0]; {
	case header.Type == "":
		return nil, unreadObject(string(names[0]) + " missing")
	case header.Type == "tree" && header.Size > MaxFolderBytes:
		return nil, ErrHugeFolder
	}
	count, room := 1, maxExpected
	for count < len(names) && headers[count].Type != "" && headers[count].Size <= room {
		count, room = count+1, room-headers[count].Size
	}
	err = r.stream(names[:count], func(i int, id object.ID) error {
		limit := int64(maxCommit)
		if headers[i].Type == "tree" {
			limit = MaxFolderBytes
		}
		raw, err := r.read(limit)
		if err == nil {
			found := newCached(id, headers[i].Type, string(raw))
			first = cmp.Or(first, found)
			r.cache.put(id, found)
		}
		return err
	})
	return first, err
}

// object reads a commit or a tree, by any name that git knows.
func (r *Reader) object(name object.ID, kinds ...string) (found *cached, err error) {
	found = r.cache.get(name)
	if found == nil {
		if found, err = r.load([]object.ID{name}); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(kinds, found.kind) {
		return nil, unreadObject(fmt.Sprintf("%s is no %s", name, kinds[0]))
	}
	return found, nil
}

// Expect reads trees or commits in one go, which is faster than asking for each in turn.
func (r *Reader) Expect(ids []object.ID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id object.ID) bool { return id == "" || r.cache.get(id) != nil })
	if len(ids) == 0 {
		return nil
	}
	_, err := r.load(ids)
	return err
}

// Commit reads a commit.
func (r *Reader) Commit(id object.ID) (object.Commit, error) {
	found, err := r.object(id, "commit")
	if err != nil {
		return object.Commit{}, err
	}
	return object.ParseCommit([]byte(found.raw))
}

// FirstParents reads tip and the commits below it, newest first, and at most so many.
func (r *Reader) FirstParents(tip object.ID, most int) (commits []object.Commit, _ error) {
	for next := []object.ID{tip}; len(next) > 0 && len(commits) < most; next = commits[len(commits)-1].Parents {
		commit, err := r.Commit(next[0])
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// Tree lists a folder. The empty id stands for a folder that is not there.
func (r *Reader) Tree(id object.ID) (object.Tree, error) {
	if id == "" {
		return nil, nil
	}
	found, err := r.object(id, "tree")
	if err != nil {
		return nil, err
	}
	return found.tree()
}

// top is the tree of a commit, or the tree itself. The empty id stays empty.
func (r *Reader) top(name object.ID) (object.ID, error) {
	if name == "" {
		return "", nil
	}
	found, err := r.object(name, "commit", "tree")
	if err != nil {
		return "", err
	}
	if found.kind == "tree" {
		return found.id, nil
	}
	commit, err := object.ParseCommit([]byte(found.raw))
	return commit.Tree, err
}

// Find looks a path up in a commit or a tree. For one that is absent, the mode is ModeAbsent.
func (r *Reader) Find(commit object.ID, path string) (entry object.TreeEntry, _ error) {
	folder, err := r.top(commit)
	for name := range strings.SplitSeq(path, "/") {
		var tree object.Tree
		if err == nil {
			tree, err = r.Tree(folder)
		}
		entry = tree.Find(name)
		folder = entry.Folder()
	}
	return entry, err
}
