package land

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/terms"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

const (
	// maxRuns is how many of a handoff's runs are read, from the end of its list.
	maxRuns = 100
	// maxRunProblems is how many characters one finding may spend on the form of a run file.
	maxRunProblems = 2000
)

// evidence reads the handoff and its runs at the request's sha, and what changed after the lane.
func (l *Lander) evidence(ctx context.Context, request Request, brought git.Graph, work *checks.Work) (err error) {
	repo := l.Mirror.Git()
	if work.Handoff, err = ReadHandoff(ctx, repo, terms.Layout(l.Policy), request.Epic, request.SHA, work.Changes); err != nil {
		return err
	}
	handoff := work.Handoff.Content
	if handoff == nil {
		return nil
	}
	if work.Runs, err = l.runs(ctx, request.SHA, handoff.Runs); err != nil {
		return err
	}
	if handoff.Lane == nil || len(handoff.Lane.Head) != len(request.SHA) {
		return nil
	}
	if work.LaneReached, err = l.reaches(ctx, request.SHA, handoff.Lane.Head, brought); err != nil || !work.LaneReached {
		return err
	}
	work.SinceLane, err = repo.Diff(ctx, handoff.Lane.Head, request.SHA)
	return err
}

func (l *Lander) reaches(ctx context.Context, sha, ancestor object.ID, brought git.Graph) (bool, error) {
	if _, own := brought[ancestor]; own {
		return true, nil
	}
	headers, err := l.Mirror.Git().Headers(ctx, ancestor)
	if err != nil || headers[ancestor].Type != "commit" {
		return false, err
	}
	return l.Mirror.Git().IsAncestor(ctx, ancestor, sha)
}

// ReadHandoff reads an epic's handoff at a commit. Ids compare ignoring case, so the file may be
// spelled otherwise than the epic; a spelling among changes goes first.
func ReadHandoff(ctx context.Context, repo *git.Repo, layout checks.Layout, epic protocol.EpicID, sha object.ID, changes []object.Change) (checks.HandoffFile, error) {
	var spellings []string
	for _, change := range changes {
		if layout.IsHandoff(change.Path, epic) && len(spellings) < 10 {
			spellings = append(spellings, change.Path)
		}
	}
	for _, id := range []string{string(epic), epic.Key(), strings.ToUpper(string(epic))} {
		spellings = append(spellings, layout.HandoffPath(protocol.EpicID(id)))
	}
	entries, err := repo.Entries(ctx, sha, spellings)
	found := slices.IndexFunc(spellings, func(path string) bool { return entries[path].ID != "" })
	if err != nil || found < 0 {
		return checks.HandoffFile{Path: layout.HandoffPath(epic), Missing: true}, err
	}
	file, entry := checks.HandoffFile{Path: spellings[found]}, entries[spellings[found]]
	if problem := unreadable(entry, protocol.MaxHandoffBytes); problem != "" {
		file.Problems = []string{problem}
		return file, nil
	}
	err = repo.ReadObjects(ctx, []object.ID{entry.ID}, func(_ object.ID, content []byte) error {
		file.Content, file.Problems = protocol.ParseHandoff(content)
		return nil
	})
	return file, err
}

func (l *Lander) runs(ctx context.Context, sha object.ID, ids []string) ([]checks.RunFile, error) {
	layout := terms.Layout(l.Policy)
	var files []checks.RunFile
	var paths []string
	for _, id := range ids[max(0, len(ids)-maxRuns):] {
		// An id that is no plain file name is the handoff's fault, and is reported there.
		if file := layout.RunPath(id); path.Base(file) == id+".json" && len(id) < 256 && !strings.ContainsRune(id, 0) && !slices.Contains(paths, file) {
			files, paths = append(files, checks.RunFile{ID: id, Path: file}), append(paths, file)
		}
	}
	entries, err := l.Mirror.Git().Entries(ctx, sha, paths)
	if err != nil {
		return nil, err
	}
	var readable []*checks.RunFile
	var blobs []object.ID
	total := 0
	for i := range files {
		entry := entries[files[i].Path]
		files[i].Problem = unreadable(entry, protocol.MaxRunBytes)
		if files[i].Problem == "" {
			readable, blobs, total = append(readable, &files[i]), append(blobs, entry.ID), total+entry.Size
		}
	}
	if total > checks.MaxRunsBytes {
		return nil, checks.LargeRuns
	}
	err = l.Mirror.Git().ReadObjects(ctx, blobs, func(_ object.ID, content []byte) error {
		file := readable[0]
		readable = readable[1:]
		var problems []string
		file.Content, problems = protocol.ParseFinishedRun(content)
		file.Problem = quote.Clip(strings.Join(problems, "; "), maxRunProblems)
		return nil
	})
	if failuresIn(files) > checks.MaxFailures {
		return nil, checks.ManyFailures
	}
	return files, err
}

func failuresIn(files []checks.RunFile) (count int) {
	for _, file := range files {
		if file.Content == nil {
			continue
		}
		for _, result := range file.Content.Results {
			if result.Outcome != "passed" && result.Outcome != "skipped" {
				count++
			}
		}
	}
	return count
}

// unreadable says why an entry is not worth reading, before any of it is in memory.
func unreadable(entry git.Entry, limit int) string {
	switch {
	case entry.ID == "":
		return "the file is missing"
	case !entry.Mode.IsRegular():
		return "it is not a regular file"
	case entry.Size > limit:
		return fmt.Sprintf("its size of %d bytes is over the limit of %d MiB", entry.Size, limit>>20)
	}
	return ""
}
