package git

import (
	"context"
	"fmt"
	"strings"

	"landbot/internal/git/object"
)

// Step is a commit on a first-parent chain, with what it changed there.
type Step struct {
	Commit object.ID
	Edits  []object.Edit
}

// StepsLacked lists the newest so many commits on tip's first-parent chain whose work another commit
// lacks, newest first. It has the work of a merge whose second parent it has. The count is of them all.
func (r *Repo) StepsLacked(ctx context.Context, commit, tip object.ID, most int) (steps []Step, count int, err error) {
	lacking, err := r.Brought(ctx, commit, tip)
	if err != nil {
		return nil, 0, err
	}
	var pairs strings.Builder
	for id := tip; len(lacking[id]) > 0; id = lacking[id][0] {
		parents := lacking[id]
		if _, lacks := lacking[parents[len(parents)-1]]; len(parents) > 1 && !lacks {
			continue
		}
		count++
		if count <= most {
			fmt.Fprintln(&pairs, id, parents[0])
		}
	}
	if count == 0 {
		return nil, 0, nil
	}
	out, err := r.run(ctx, call{
		args:  []string{"diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none"},
		stdin: strings.NewReader(pairs.String()),
	})
	if err != nil {
		return nil, 0, err
	}
	for fields := nulFields(out); len(fields) > 0; fields = fields[1:] {
		if !strings.HasPrefix(fields[0], ":") {
			steps = append(steps, Step{Commit: object.ID(fields[0])})
			continue
		}
		meta := strings.Fields(fields[0][1:])
		if len(meta) != 5 || len(fields) < 2 || len(steps) == 0 {
			return nil, 0, fmt.Errorf("git diff-tree: %q", fields[0])
		}
		fields = fields[1:]
		step := &steps[len(steps)-1]
		step.Edits = append(step.Edits, object.Edit{OldID: object.ID(meta[2]), Change: object.Change{
			Path: fields[0], OldMode: object.Mode(meta[0]), NewMode: object.Mode(meta[1]), NewID: object.ID(meta[3]),
		}})
	}
	return steps, count, nil
}
