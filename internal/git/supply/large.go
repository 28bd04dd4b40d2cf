package supply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/lfs"
	"landbot/internal/git/object"
)

const (
	maxLargeFiles = 100_000
	maxLargeBytes = 20 << 30
)

var (
	errTooLarge = fmt.Errorf("a checkout takes at most %d LFS files, of %d GiB in all", maxLargeFiles, maxLargeBytes>>30)
	errNoRoute  = errors.New("landbot fetches LFS files only from a path, or over HTTP with the credentials in the remote's URL")
)

// large is a pointer in a checkout.
type large struct {
	git.Leaf
	lfs.Pointer
}

// expand puts the content of a module's LFS files in the place of their pointers.
func (f *filling) expand(ctx context.Context, checkout *git.Checkout, m *module) error {
	files, err := pointersIn(ctx, checkout, m)
	if err != nil || len(files) == 0 {
		return err
	}
	if err := f.connect(ctx); err != nil {
		return err
	}
	from, lacking := f.addressOf(m), map[lfs.Pointer]error{}
	var wanted []lfs.Pointer
	for _, file := range files {
		if f.files >= maxLargeFiles || file.Size > maxLargeBytes-f.bytes {
			lacking[file.Pointer] = errTooLarge
			continue
		}
		f.files, f.bytes = f.files+1, f.bytes+file.Size
		if !cached(f.objectEntry(from, file.Pointer)) {
			wanted = append(wanted, file.Pointer)
		}
	}
	for batch := range slices.Chunk(wanted, lfs.BatchSize) {
		if err := f.download(ctx, from, batch, lacking); err != nil {
			return &Outage{What: "the Git LFS files of " + from.String(), Err: err}
		}
	}
	var present []git.LargeFile
	for _, file := range files {
		if lack := lacking[file.Pointer]; lack == nil {
			present = append(present, git.LargeFile{Path: file.Path, Source: f.objectEntry(from, file.Pointer), SHA256: file.OID})
		} else if err := f.lacksLarge(ctx, m, file, lack); err != nil {
			return err
		}
	}
	return checkout.Expand(ctx, present)
}

func (f *filling) objectEntry(from address, pointer lfs.Pointer) string {
	return f.entry(from, fmt.Sprintf("%s-%d", pointer.OID, pointer.Size))
}

// pointersIn leaves out the pointers that no attribute gives to LFS: to git they are plain text.
func pointersIn(ctx context.Context, checkout *git.Checkout, m *module) ([]large, error) {
	files := slices.DeleteFunc(slices.Clone(m.leaves), func(leaf git.Leaf) bool { return !leaf.Mode.IsRegular() })
	if !slices.ContainsFunc(files, func(leaf git.Leaf) bool { return path.Base(leaf.Path) == ".gitattributes" }) {
		return nil, nil
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	tracked, err := checkout.TrackedByLFS(ctx, paths)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(leaf git.Leaf) bool { return !tracked[leaf.Path] })
	var blobs []object.ID
	for _, file := range files {
		blobs = append(blobs, file.ID)
	}
	headers, err := m.repo.Headers(ctx, blobs...)
	if err != nil {
		return nil, err
	}
	pointers := map[object.ID]lfs.Pointer{}
	blobs = slices.DeleteFunc(blobs, func(id object.ID) bool { return headers[id].Size >= lfs.MaxPointer })
	err = m.repo.ReadObjects(ctx, blobs, func(id object.ID, content []byte) error {
		if pointer, ok := lfs.Parse(content); ok {
			pointers[id] = pointer
		}
		return nil
	})
	var found []large
	for _, file := range files {
		if pointer, ok := pointers[file.ID]; ok {
			found = append(found, large{file, pointer})
		}
	}
	return found, err
}

// download caches objects, and notes why it could not get the others. An error is an outage.
func (f *filling) download(ctx context.Context, from address, batch []lfs.Pointer, lacking map[lfs.Pointer]error) error {
	if err := f.connect(ctx); err != nil {
		return err
	}
	open := f.source(ctx, from, batch)
	for _, pointer := range batch {
		err := f.cache.fill(ctx, f.objectEntry(from, pointer), func(dir string) (string, error) { return save(dir, pointer, open) })
		switch {
		case errors.Is(err, lfs.ErrMissing), errors.Is(err, lfs.ErrMismatch), errors.Is(err, errNoRoute), declined(err):
			lacking[pointer] = err
		case err != nil:
			return err
		}
	}
	return nil
}

// declined reports whether a server gives landbot no objects, as opposed to failing for a while.
func declined(err error) bool {
	status, answered := errors.AsType[*lfs.StatusError](err)
	return answered && (status.Code < http.StatusInternalServerError && status.Code != http.StatusTooManyRequests || status.Code == http.StatusNotImplemented)
}

type opener func(lfs.Pointer) (io.ReadCloser, error)

func (f *filling) source(ctx context.Context, from address, batch []lfs.Pointer) opener {
	if from.scheme == "file" {
		return func(pointer lfs.Pointer) (io.ReadCloser, error) { return openStored(from, pointer) }
	}
	server, offers, err := lfs.Server{Remote: f.remoteAt(from), Client: client}, map[string]lfs.Offer{}, errNoRoute
	if from.overHTTP() {
		offers, err = server.Offers(ctx, batch)
	}
	status, answered := errors.AsType[*lfs.StatusError](err)
	switch {
	case !answered:
	case status.Code == http.StatusUnauthorized && f.remote.User == "":
		err = errNoRoute // git may have credentials of its own
	case status.Code < http.StatusBadRequest || status.Code == http.StatusUnauthorized || status.Code == http.StatusNotFound:
		// A forge may redirect only git's own requests for a renamed repository.
		if renamed, readable, _ := f.follow(ctx, from, true); readable && renamed.key() != from.key() {
			server.Remote = f.remoteAt(renamed)
			offers, err = server.Offers(ctx, batch)
		}
	}
	return func(pointer lfs.Pointer) (io.ReadCloser, error) {
		if err != nil {
			return nil, err
		}
		return server.Open(ctx, offers[pointer.OID])
	}
}

// openStored reads an object where git-lfs leaves it in a repository on this machine.
func openStored(repo address, pointer lfs.Pointer) (io.ReadCloser, error) {
	dir := strings.TrimPrefix(repo.url(), "file://")
	for _, gitDir := range []string{dir, dir + "/.git", dir + ".git"} {
		file, err := os.Open(filepath.Join(gitDir, "lfs", "objects", pointer.OID[:2], pointer.OID[2:4], pointer.OID))
		if !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, lfs.ErrMissing
}

func save(dir string, pointer lfs.Pointer, open opener) (string, error) {
	content, err := open(pointer)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	file, err := os.Create(filepath.Join(dir, "object"))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(pointer.Copy(file, content), file.Sync(), file.Close())
}

// lacksLarge decides whose trouble it is that a file stays a pointer.
func (f *filling) lacksLarge(ctx context.Context, m *module, file large, lack error) error {
	known, err := f.knownOnMain(ctx)
	if err != nil {
		return err
	}
	gap := Gap{What: fmt.Sprintf("the Git LFS file %.200q", path.Join(m.path, file.Path)), Why: lack.Error(), Mend: "upload it with `git lfs push --all`"}
	excused := known.blobs[file.ID] || known.ownLFS[f.addressOf(m).key()]
	switch {
	case errors.Is(lack, errTooLarge):
		gap.Mend, excused = "use a gate of checks", true
	case errors.Is(lack, errNoRoute):
		gap.Mend, excused = "give landbot such a remote", true
	case known.ownLFS[f.addressOf(m).key()]:
		gap.Mend = "upload it to this repository's own LFS server, since landbot uses none that .lfsconfig names"
	case declined(lack):
		gap.Mend = "switch LFS on for the repository, and check its quota and landbot's access"
		if !excused {
			return &Outage{What: gap.What, Err: fmt.Errorf("%w: an admin must %s", lack, gap.Mend)}
		}
	}
	return f.lacks(gap, excused, known)
}
