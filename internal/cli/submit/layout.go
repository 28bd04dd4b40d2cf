package submit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// mostFolders bounds the folders that are looked into for handoffs.
const mostFolders = 20

var (
	defaultLayout = checks.Layout{HandoffDir: "handoff", RunsDir: "runs"}
	// A handoff in such a folder is a project's sample, not its evidence.
	sampleFolder = regexp.MustCompile(`(?i)(?:^|/)_*(?:testdata|fixtures?|examples?|samples?|vendor|node_modules)_*/`)
)

// findLayout takes each folder from the first source that names it.
func (s *submission) findLayout(ctx context.Context) (checks.Layout, error) {
	layout := checks.Layout{HandoffDir: s.HandoffDir, RunsDir: s.RunsDir}
	entry := cmp.Or(s.target.entryFor(s.base.name), s.target.entryFor(s.target.mainBranch()))
	if entry != nil {
		layout = filled(layout, checks.Layout{HandoffDir: entry.Evidence.HandoffDir, RunsDir: entry.Evidence.RunsDir})
	}
	layout = filled(layout, checks.Layout{HandoffDir: s.notes.HandoffDir, RunsDir: s.notes.RunsDir})
	layout = filled(layout, s.target.layout)
	for _, source := range []func(context.Context) (checks.Layout, error){s.layoutOfBase, s.layoutOfBranch} {
		if layout.HandoffDir != "" && layout.RunsDir != "" {
			break
		}
		found, err := source(ctx)
		if err != nil {
			return layout, err
		}
		layout = filled(layout, found)
	}
	return filled(layout, defaultLayout), nil
}

func filled(layout, from checks.Layout) checks.Layout {
	if layout.HandoffDir == "" && holdsEvidence(from.HandoffDir) {
		layout.HandoffDir = from.HandoffDir
	}
	if layout.RunsDir == "" && holdsEvidence(from.RunsDir) {
		layout.RunsDir = from.RunsDir
	}
	return layout
}

// epicOf names the epic whose handoff a file would be, in whatever folder.
func epicOf(file string) (protocol.EpicID, bool) {
	if sampleFolder.MatchString(file) {
		return "", false
	}
	return checks.Layout{HandoffDir: path.Dir(file)}.HandoffOf(file)
}

// asHandoff is a file's content if it is the handoff that its name promises, or nil.
func asHandoff(file string, content []byte) *protocol.Handoff {
	epic, named := epicOf(file)
	handoff, _ := protocol.ParseHandoff(content)
	if !named || handoff == nil || !handoff.Epic.Is(epic) || handoff.Status == "" {
		return nil
	}
	return handoff
}

// layoutOfBase is where the base keeps the handoff that it got last.
func (s *submission) layoutOfBase(ctx context.Context) (checks.Layout, error) {
	files, err := s.git.Files(ctx, s.base.tip, ".json")
	if err != nil {
		return checks.Layout{}, err
	}
	paths := slices.Sorted(maps.Keys(files))
	folders, err := s.handoffFolders(ctx, paths, files)
	if err != nil || len(folders) == 0 {
		return checks.Layout{}, err
	}
	_, newest, err := s.git.LastChange(ctx, s.base.tip, slices.Sorted(maps.Keys(folders))...)
	if err != nil {
		return checks.Layout{}, err
	}
	if folders[path.Dir(newest)] == nil {
		newest = path.Join(slices.Min(slices.Collect(maps.Keys(folders))), "none")
	}
	handoff := folders[path.Dir(newest)]
	if files[newest].ID != "" {
		content, err := s.blob(ctx, files[newest].ID)
		if err != nil {
			return checks.Layout{}, err
		}
		handoff = cmp.Or(asHandoff(newest, content), handoff)
	}
	return checks.Layout{HandoffDir: path.Dir(newest), RunsDir: runsFolder(handoff, paths)}, nil
}

// handoffFolders finds the folders that hold handoffs, with one from each. It reads only a few
// files of a folder, since many others are named like an epic, package-lock.json among them.
func (s *submission) handoffFolders(ctx context.Context, paths []string, files map[string]git.Entry) (map[string]*protocol.Handoff, error) {
	const tries = 3
	tried := map[string]int{}
	var candidates []string
	var blobs []object.ID
	for _, file := range paths {
		_, named := epicOf(file)
		folder := path.Dir(file)
		likely := strings.Contains(strings.ToLower(folder), "hand") || strings.ContainsAny(path.Base(file), "0123456789")
		if named && likely && !strings.HasPrefix(path.Base(file), "run-") && tried[folder] < tries && len(blobs) < tries*mostFolders {
			tried[folder]++
			candidates, blobs = append(candidates, file), append(blobs, files[file].ID)
		}
	}
	folders := map[string]*protocol.Handoff{}
	err := s.git.ReadObjects(ctx, blobs, func(_ object.ID, content []byte) error {
		file := candidates[0]
		candidates = candidates[1:]
		handoff := asHandoff(file, content)
		if handoff != nil {
			folders[path.Dir(file)] = handoff
		}
		return nil
	})
	return folders, err
}

// layoutOfBranch is where the worker has put this epic's handoff, committed or not.
func (s *submission) layoutOfBranch(ctx context.Context) (checks.Layout, error) {
	paths, err := s.touched(ctx)
	for _, file := range paths {
		handoff := s.ownHandoffAt(file)
		if handoff != nil {
			return checks.Layout{HandoffDir: path.Dir(file), RunsDir: runsFolder(handoff, paths)}, nil
		}
	}
	return checks.Layout{}, err
}

// runsFolder is where, among paths, the newest run of a handoff is. It may be empty.
func runsFolder(handoff *protocol.Handoff, paths []string) string {
	for _, id := range slices.Backward(handoff.Runs) {
		for _, file := range paths {
			if path.Base(file) == id+".json" && !sampleFolder.MatchString(file) {
				return path.Dir(file)
			}
		}
	}
	return ""
}

// touched lists the paths that the branch or the checkout changes.
func (s *submission) touched(ctx context.Context) ([]string, error) {
	status, err := s.git.Status(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := s.changes(ctx)
	paths := slices.Concat(status.Changed, status.Untracked)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// ownHandoffAt is this epic's handoff, if the checkout has it at that path.
func (s *submission) ownHandoffAt(file string) *protocol.Handoff {
	epic, _ := epicOf(file)
	if !epic.Is(s.epic) {
		return nil
	}
	content, _ := s.files.ReadFile(file) // one that cannot be read is none
	return asHandoff(file, content)
}
