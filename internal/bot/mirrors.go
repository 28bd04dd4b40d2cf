package bot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// mirrorLife is how long a mirror outlasts the serving of its repository. It is long, since a
// forge may leave a repository out of its list by mistake, and a new clone is dear.
const mirrorLife = 30 * 24 * time.Hour

// sweepMirrors deletes the mirrors of a forge's repositories that were renamed, deleted or taken out
// of the config, and those of forges that the config has lost. Only the forge's discovery may call it.
func (b *Bot) sweepMirrors(site *site) error {
	root, now := filepath.Join(b.WorkDir, "mirrors"), b.Now()
	found, failure := fs.Glob(os.DirFS(root), "*/*/*")
	for _, path := range found {
		forge, folder, _ := strings.Cut(path, "/")
		if forge != site.name && b.forges[forge] != nil {
			continue
		}
		dir := filepath.Join(root, path)
		// A mirror's submodules and LFS files lie beside it.
		served := b.repo(strings.TrimSuffix(strings.TrimSuffix(folder, ".supplies"), ".git"))
		info, err := os.Stat(dir)
		switch {
		case err != nil:
		case served != nil && served.site.name == forge:
			err = os.Chtimes(dir, now, now)
		case now.Sub(info.ModTime()) > mirrorLife:
			err = os.RemoveAll(dir)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}
