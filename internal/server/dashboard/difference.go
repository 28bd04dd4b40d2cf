package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
)

// The most of a difference that a page shows.
const (
	diffBytes     = 128 << 10
	diffPaths     = 100
	diffFileBytes = 1 << 20
)

// difference is what an owner is asked to approve. Without lines, it could not be read here.
type difference struct {
	Lines   []diffLine
	Partial bool
	Command string // shows the whole in a clone
}

// diffLine is a line of a patch.
type diffLine struct{ Kind, Text string }

// awaitsApproval is false where a secret was found, which no page must show.
func awaitsApproval(request life.Request) bool {
	found := func(check checks.ID) bool {
		return slices.ContainsFunc(request.Findings, func(f checks.Finding) bool { return f.Check == check })
	}
	return !found(checks.Secrets) && (request.State == life.Waiting && (found(checks.Fence) || found(checks.Tests)) || checks.Clearable(request.Findings))
}

// toApprove reports, for a request that awaits an approval, whether a path is among its causes.
func toApprove(request life.Request, policy *config.Repo, path string) bool {
	return slices.ContainsFunc(request.Findings, func(f checks.Finding) bool {
		return f.Path == path || f.Check == checks.Tests && policy.Tests != nil && policy.Tests.Paths.Match(path)
	})
}

// difference is nil if no approval is asked for.
func (l ledger) difference(ctx context.Context, request life.Request, policy *config.Repo) *difference {
	if policy == nil || !awaitsApproval(request) {
		return nil
	}
	d := &difference{Command: fmt.Sprintf("git fetch origin refs/pull/%d/head && git diff %s", request.Number, quote.Shell("origin/"+request.Base+"..."+string(request.SHA)))}
	if l.mirrorDir == "" {
		return d
	}
	// Any error leaves the reader with the command.
	if text, whole, err := patchOf(ctx, git.Open(l.mirrorDir), request, policy); err == nil {
		d.Lines, d.Partial = diffLines(text), !whole
	}
	return d
}

func patchOf(ctx context.Context, repo *git.Repo, request life.Request, policy *config.Repo) (text string, whole bool, _ error) {
	tip, err := repo.CommitNamed(ctx, mirror.Heads+request.Base)
	if err != nil {
		return "", false, err
	}
	bases, err := repo.MergeBases(ctx, request.SHA, tip)
	if err != nil || len(bases) == 0 {
		return "", false, err
	}
	edits, err := repo.Edits(ctx, bases[0], request.SHA)
	if err != nil {
		return "", false, err
	}
	wanted := slices.DeleteFunc(slices.Clone(edits), func(edit object.Edit) bool { return !toApprove(request, policy, edit.Path) })
	if len(wanted) == 0 {
		wanted = edits // such as a test that is switched off outside the test paths
	}
	paths, err := showable(ctx, repo, wanted[:min(len(wanted), diffPaths)])
	if err != nil || len(paths) == 0 {
		return "", false, err
	}
	text, whole, err = repo.ShowDiff(ctx, bases[0], request.SHA, paths, diffBytes)
	return text, whole && len(paths) == len(wanted), err
}

// showable leaves out the files that git would spend much on.
func showable(ctx context.Context, repo *git.Repo, edits []object.Edit) (paths []string, _ error) {
	var blobs []object.ID
	for _, edit := range edits {
		blobs = append(blobs, edit.OldID, edit.NewID)
	}
	headers, err := repo.Headers(ctx, slices.DeleteFunc(blobs, func(id object.ID) bool { return id == "" })...)
	for _, edit := range edits {
		if max(headers[edit.OldID].Size, headers[edit.NewID].Size) <= diffFileBytes {
			paths = append(paths, edit.Path)
		}
	}
	return paths, err
}

var lineKinds = map[byte]string{'+': "added", '-': "removed", '@': "hunk", 'd': "file"}

func diffLines(patch string) (lines []diffLine) {
	inHeader := false
	for line := range strings.Lines(patch) {
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && line[0] != '@'
		kind := lineKinds[line[0]]
		if inHeader && !strings.HasPrefix(line, "diff ") {
			kind = "hunk"
		}
		if !inHeader || !slices.ContainsFunc([]string{"index ", "--- ", "+++ "}, func(start string) bool { return strings.HasPrefix(line, start) }) {
			lines = append(lines, diffLine{kind, visible(strings.TrimSuffix(line, "\n"))})
		}
	}
	return lines
}

// visible spells out the characters with which code could read otherwise than it runs.
func visible(line string) string {
	var shown strings.Builder
	for _, r := range line {
		if r == '\t' || unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, "‹%U›", r)
		}
	}
	return shown.String()
}
