package gate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"landbot/internal/checks/testreport"
	"landbot/internal/protocol/scope"
)

// The limits on the search for one pattern's reports.
const (
	maxSearchEntries = 1_000_000
	maxSearchDepth   = 100
)

// clearReports removes the files that the patterns match, so that one which was committed is never
// read as a report. Folders stay, since the command may expect to write into them.
func clearReports(dir string, patterns scope.Set) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, pattern := range patterns.Patterns() {
		found, err := searchReports(root, pattern)
		if err != nil {
			return fmt.Errorf("the checkout has %w", err)
		}
		for name := range found.files {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// readReports reads what a command left in its checkout. Each pattern must match a file. The text
// of an error completes the sentence "The gate's command …".
func readReports(dir string, patterns scope.Set) (*testreport.Report, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("left its checkout unreadable (%w)", cause(err))
	}
	defer func() { _ = root.Close() }()
	files := map[string]fs.FileMode{}
	for _, pattern := range patterns.Patterns() {
		found, err := searchReports(root, pattern)
		switch {
		case err != nil:
			return nil, fmt.Errorf("left %w", err)
		case found.linkOnTheWay != "":
			return nil, fmt.Errorf("left %s, which is a symbolic link, on the way to %s", shownPath(found.linkOnTheWay), shownPath(pattern))
		case len(found.files) == 0:
			return nil, fmt.Errorf("left no report at %s", shownPath(pattern))
		}
		maps.Copy(files, found.files)
	}
	var reader testreport.Reader
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if err := addReport(&reader, root, name, files[name]); err != nil {
			return nil, fmt.Errorf("left %s, which %w", shownPath(name), err)
		}
	}
	report := reader.Report()
	switch {
	case len(report.Tests)+len(report.Broken) > 0:
		return report, nil
	case len(names) == 1:
		return nil, fmt.Errorf("left %s, which names no test", shownPath(names[0]))
	}
	return nil, fmt.Errorf("left %d reports, which name no test", len(names))
}

func addReport(reader *testreport.Reader, root *os.Root, name string, kind fs.FileMode) error {
	if err := wantPlainFile(kind); err != nil {
		return err
	}
	// A process that outlived the command may have put a FIFO here since, whose opening would block.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return fmt.Errorf("could not be opened (%w)", cause(err))
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("could not be read (%w)", cause(err))
	}
	if err := wantPlainFile(info.Mode()); err != nil {
		return err
	}
	if err := reader.Fits(info.Size()); err != nil {
		return err
	}
	return reader.Add(file)
}

func wantPlainFile(mode fs.FileMode) error {
	switch {
	case mode.IsRegular():
		return nil
	case mode&fs.ModeSymlink != 0:
		return errors.New("is a symbolic link and not a plain file")
	case mode&fs.ModeNamedPipe != 0:
		return errors.New("is a FIFO and not a plain file")
	}
	return errors.New("is not a plain file")
}

// reportSearch finds what one pattern matches. It follows no link, never enters .git, and lists
// only the folders in which the pattern's wildcards leave room for a match.
type reportSearch struct {
	root     *os.Root
	pattern  scope.Set
	segments []string
	anywhere bool // a match may lie at any depth
	entries  int

	files        map[string]fs.FileMode // all but folders
	linkOnTheWay string                 // a link where the pattern names a folder
}

// searchReports gives errors that name a thing: "x, which cannot be searched".
func searchReports(root *os.Root, pattern string) (*reportSearch, error) {
	s := &reportSearch{
		root: root, pattern: scope.MustSet(pattern), files: map[string]fs.FileMode{},
		segments: strings.Split(strings.TrimPrefix(path.Clean(pattern), "/"), "/"),
		anywhere: strings.Contains(pattern, "**") || pattern[0] == '*' && !strings.Contains(pattern, "/"),
	}
	if strings.HasSuffix(pattern, "/") {
		s.segments = append(s.segments, "*")
	}
	name := ""
	for depth, segment := range s.segments {
		if strings.Contains(segment, "*") {
			return s, s.list(name, depth)
		}
		name = path.Join(name, segment)
		info, err := root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist), isGitDir(segment):
			return s, nil
		case err != nil:
			return nil, unsearchable(name, err)
		case info.IsDir():
			continue
		case s.pattern.Match(name):
			s.files[name] = info.Mode()
		case info.Mode()&fs.ModeSymlink != 0:
			s.linkOnTheWay = name
		}
		return s, nil
	}
	return s, s.list(name, len(s.segments))
}

func (s *reportSearch) list(folder string, depth int) error {
	if depth > maxSearchDepth {
		return fmt.Errorf("%s, which is over the limit of %d folders deep", shownPath(folder), maxSearchDepth)
	}
	entries, err := s.read(folder)
	if err != nil {
		return unsearchable(folder, err)
	}
	s.entries += len(entries)
	if s.entries > maxSearchEntries {
		return fmt.Errorf("more files than the limit of %d to search for %s", maxSearchEntries, shownPath(s.pattern.Patterns()[0]))
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		matches := s.pattern.Match(name)
		switch {
		case isGitDir(entry.Name()):
		case !entry.IsDir() && matches:
			s.files[name] = entry.Type()
		case entry.IsDir() && (matches || s.anywhere || depth+1 < len(s.segments)):
			if err := s.list(name, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// read lists a folder, as far as one entry past the limit.
func (s *reportSearch) read(folder string) ([]fs.DirEntry, error) {
	dir, err := s.root.OpenFile(path.Clean(folder), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(maxSearchEntries - s.entries + 1)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return entries, err
}

func isGitDir(name string) bool { return strings.EqualFold(name, ".git") }

func unsearchable(name string, err error) error {
	return fmt.Errorf("%s, which cannot be searched (%w)", shownPath(path.Clean(name)), cause(err))
}

// cause leaves out the path, which may be the server's own or of any length.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// shownPath makes a path fit for a sentence: bounded, and quoted unless it is plain.
func shownPath(name string) string {
	if quoted := fmt.Sprintf("%.200q", name); quoted != `"`+name+`"` || strings.Contains(name, " ") {
		return quoted
	}
	return name
}
