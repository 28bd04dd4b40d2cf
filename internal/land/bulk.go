package land

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/secrets"
)

var (
	mostChanged = git.Bulk{Paths: checks.MaxPaths, Letters: checks.MaxPathBytes, Depth: checks.MaxDepth, Compared: checks.MaxTreeBytes}
	mostMerged  = git.Bulk{Paths: checks.MaxMergedPaths, Letters: math.MaxInt32, Depth: checks.MaxDepth, Compared: checks.MaxTreeBytes}
)

// weighed is what a request's own commits write, unless they are past a limit.
type weighed struct {
	patches []git.Patch
	excess  checks.Excess
}

// weigh comes before anything else reads the commits that a request brings. Past a limit its error
// is a checks.Excess.
func (l *Lander) weigh(ctx context.Context, sha object.ID, growth growth) ([]git.Patch, error) {
	found, err := l.weights.get(growth.key(sha), func() (found weighed, err error) {
		secrets.Prepare()
		found.patches, err = patchesWithinLimits(ctx, l.Mirror.Git(), sha, growth.brought)
		if errors.As(err, &found.excess) {
			return weighed{excess: found.excess}, nil
		}
		return found, err
	})
	if found.excess != "" {
		return nil, found.excess
	}
	return found.patches, err
}

func patchesWithinLimits(ctx context.Context, repo *git.Repo, sha object.ID, brought git.Graph) ([]git.Patch, error) {
	if len(brought) > checks.MaxCommits {
		return nil, checks.ManyCommits
	}
	if err := repo.WithReader(ctx, func(reader *git.Reader) error { return measure(reader, brought.ParentsFirst(sha), brought) }); err != nil {
		return nil, err
	}
	patches, err := repo.Patches(ctx, sha, brought)
	if err != nil {
		return nil, err
	}
	uses := map[object.ID]int64{}
	for _, patch := range patches {
		for _, file := range patch.Files {
			for _, blob := range append([]object.ID{file.After}, file.Before...) {
				uses[blob]++
			}
		}
	}
	return patches, repo.WithReader(ctx, func(reader *git.Reader) error {
		sizes, err := reader.Sizes(slices.Collect(maps.Keys(uses)))
		var total int64
		for blob, size := range sizes {
			total += size * uses[blob]
		}
		if total > checks.MaxFileBytes {
			return checks.LargeFiles
		}
		return err
	})
}

func measure(reader *git.Reader, commits []object.ID, graph git.Graph) error {
	var changed, merged git.Bulk
	scale := git.Scale{Reader: reader, Limit: mostMerged}
	for _, commit := range commits {
		parents := graph[commit]
		if len(parents) == 0 {
			parents = []object.ID{""}
		}
		var nearest git.Bulk
		for i, parent := range parents {
			bulk, err := scale.Measure(parent, commit)
			merged = merged.Plus(bulk)
			if err != nil {
				return err
			}
			if i == 0 || bulk.Paths < nearest.Paths {
				nearest = bulk
			}
			if merged.Exceeds(mostMerged) {
				break
			}
		}
		changed = changed.Plus(nearest)
		switch {
		case merged.Depth > checks.MaxDepth:
			return checks.DeepPaths
		case changed.Paths > checks.MaxPaths:
			return checks.ManyPaths
		case merged.Compared > checks.MaxTreeBytes:
			return checks.LargeTrees
		case changed.Exceeds(mostChanged):
			return checks.LongPaths
		case merged.Exceeds(mostMerged):
			return checks.ManyMerged
		}
	}
	return nil
}

// TooFarApart reports whether the diff between two commits is past what a READY may change. It is
// for work that has not been weighed.
func TooFarApart(ctx context.Context, repo *git.Repo, from, to object.ID) (far bool, _ error) {
	err := repo.WithReader(ctx, func(reader *git.Reader) error {
		bulk, err := (&git.Scale{Reader: reader, Limit: mostChanged}).Measure(from, to)
		far = bulk.Exceeds(mostChanged)
		return err
	})
	return far, err
}
