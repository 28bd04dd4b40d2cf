package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/git/object"
)

const attributesName = ".gitattributes"

// AttributeFiles maps the path of each attributes file in a tree to its content.
type AttributeFiles map[string]object.ID

// IsAttributeFile leaves out links, which git does not follow.
func IsAttributeFile(file string, mode object.Mode) bool {
	return path.Base(file) == attributesName && mode.IsRegular()
}

// AttributeFiles goes through the whole tree of a commit, or a tree.
func (r *Repo) AttributeFiles(ctx context.Context, tree object.ID) (AttributeFiles, error) {
	files := AttributeFiles{}
	return files, r.stream(ctx, call{args: []string{"ls-tree", "-r", "-z", "--full-tree", string(tree)}}, func(stdout io.Reader) error {
		for entries := bufio.NewReader(stdout); ; {
			entry, err := entries.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			meta, file, _ := strings.Cut(strings.TrimSuffix(entry, "\x00"), "\t")
			if mode, _, _ := strings.Cut(meta, " "); IsAttributeFile(file, object.Mode(mode)) {
				files[file] = object.ID(meta[strings.LastIndexByte(meta, ' ')+1:])
			}
		}
	})
}

// over picks the files in the folders that hold the paths.
func (f AttributeFiles) over(paths []string) (files []string) {
	for _, folder := range paths {
		for strings.Contains(folder, "/") {
			folder = folder[:strings.LastIndexByte(folder, '/')]
			files = append(files, folder+"/"+attributesName)
		}
		files = append(files, attributesName)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return f[file] == "" })
}

// Driver is what a path's merge attribute asks for.
type Driver int

// The drivers. Any other that an attribute names is Text, as it is for a git that does not know it.
const (
	Text Driver = iota
	Union
	Binary // `merge=binary`, `-merge`, or the macro `binary`
)

var driverNamed = map[string]Driver{"union": Union, "binary": Binary, "unset": Binary}

// MergeDrivers asks git what the files say of some paths. It asks in a scratch repository that holds
// nothing else, since git's versions differ in which other attributes they would read.
func (r *Repo) MergeDrivers(ctx context.Context, files AttributeFiles, paths []string) (_ map[string]Driver, err error) {
	// Git cannot be asked about a path such as ../x, which the merge check refuses anyway.
	paths = slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), leadsAstray) })
	relevant := files.over(paths)
	if len(relevant) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "landbot-attributes-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	gitDir, top := filepath.Join(dir, "git"), filepath.Join(dir, "files")
	err = errors.Join(put(gitDir, "HEAD", []byte("ref: refs/heads/main\n")), os.Mkdir(filepath.Join(gitDir, "objects"), 0o700), os.Mkdir(filepath.Join(gitDir, "refs"), 0o700))
	if err != nil {
		return nil, err
	}
	var blobs []object.ID
	for _, file := range relevant {
		blobs = append(blobs, files[file])
	}
	err = r.ReadObjects(ctx, blobs, func(_ object.ID, content []byte) error {
		file := relevant[0]
		relevant = relevant[1:]
		return put(top, file, content)
	})
	if err != nil {
		return nil, err
	}
	scratch := Open(top)
	scratch.env = slices.DeleteFunc(scratch.env, func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_ATTR_") || strings.HasPrefix(variable, "GIT_CONFIG")
	})
	out, err := scratch.run(ctx, call{
		args: []string{"check-attr", "-z", "--stdin", "merge"}, stdin: strings.NewReader(strings.Join(paths, "\x00") + "\x00"),
		config: []string{"core.attributesFile=" + os.DevNull},
		env:    append(withoutMachineConfig(dir), "GIT_ATTR_NOSYSTEM=1", "GIT_DIR=../git", "GIT_WORK_TREE=."),
	})
	drivers := map[string]Driver{}
	for answer := range slices.Chunk(strings.Split(string(out), "\x00"), 3) {
		if len(answer) == 3 {
			drivers[answer[0]] = driverNamed[answer[2]]
		}
	}
	return drivers, err
}

func leadsAstray(name string) bool { return name == "" || name == "." || name == ".." }

func put(top, file string, content []byte) error {
	name := filepath.Join(top, file)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o600)
}

// withoutMachineConfig has git look for the user's config in a scratch folder, which has none.
func withoutMachineConfig(scratch string) []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(scratch, "no-config")}
}

// withoutFiles is the repository as seen from its git directory. In a checkout, git would read the
// attributes of whatever is checked out.
func (r *Repo) withoutFiles(ctx context.Context) (*Repo, error) {
	if slices.Contains(r.env, "GIT_DIR=.") {
		return r, nil
	}
	gitDir, _, err := r.Folders(ctx)
	bare := mirrorAt(gitDir)
	bare.pool = nil // it is somebody's own repository
	return bare, err
}

// emptyTree is in every repository, in the same object format as some other id.
func emptyTree(like object.ID) object.ID {
	if like.IsSHA256() {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// attributeLines names each path literally.
func attributeLines(resolve map[string]Resolution) []byte {
	glob := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var lines bytes.Buffer
	for file, resolution := range resolve {
		fmt.Fprintf(&lines, "\"/%s\" merge=%s\n", quote.Replace(glob.Replace(file)), resolution)
	}
	return lines.Bytes()
}
