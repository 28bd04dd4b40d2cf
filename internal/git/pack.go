package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"landbot/internal/git/object"
)

const (
	// mostLoose is how many objects a mirror may keep in files of their own.
	mostLoose = 1024
	mostPacks = 50
)

// Pack puts a mirror's loose objects into one pack once there are many, which costs what they do and
// not what the repository does. Once there are many packs, git joins them and drops what has been
// out of use for two weeks; Pack then reports true. While neither is due, it starts no process.
func (r *Repo) Pack(ctx context.Context) (pruned bool, _ error) {
	const folders, sampled = 256, 16
	if len(r.loose(sampled))*folders/sampled > mostLoose {
		pack := call{args: []string{"pack-objects", "--quiet", "--window-memory=32m", "objects/pack/pack"}, stdin: idLines(r.loose(folders)), limit: longDeadline}
		if _, err := r.run(ctx, pack); err != nil {
			return false, err
		}
		if _, err := r.output(ctx, "prune-packed", "--quiet"); err != nil {
			return false, err
		}
	}
	packs, _ := fs.Glob(os.DirFS(r.dir), "objects/pack/*.pack") // the pattern is valid
	if len(packs) <= mostPacks {
		return false, nil
	}
	// Without --cruft, git would unpack every trial merge into a file again.
	_, err := r.run(ctx, call{args: []string{"gc", "--quiet", "--cruft"}, limit: longDeadline})
	return true, err
}

// loose lists the objects in the first so many of the folders over which git spreads them.
func (r *Repo) loose(folders int) (ids []object.ID) {
	for n := range folders {
		prefix := fmt.Sprintf("%02x", n)
		files, _ := os.ReadDir(filepath.Join(r.dir, "objects", prefix)) // most are missing after a packing
		for _, file := range files {
			if id, valid := object.ParseID(prefix + file.Name()); valid {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
