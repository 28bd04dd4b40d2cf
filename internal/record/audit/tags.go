package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
)

// Tag is a tag, by its name below refs/tags, and the object that it leads to.
type Tag struct {
	Name   string
	Target object.ID
}

// StrayTags returns the tags that match a pattern and are on no tip's first-parent chain, by name.
func StrayTags(ctx context.Context, repo *git.Repo, tagPatterns []string, tips []object.ID) ([]Tag, error) {
	if len(tagPatterns) == 0 {
		return nil, nil
	}
	refs, err := repo.ListRefs(ctx, refname.Tags)
	if err != nil {
		return nil, err
	}
	var tags []Tag
	var targets []object.ID
	err = repo.WithLookup(ctx, func(objects *git.Lookup) error {
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if !refname.Matches(refname.Tags, tagPatterns, ref) {
				continue
			}
			target, err := objects.Peel(refs[ref].ID)
			if err != nil {
				return err
			}
			tags, targets = append(tags, Tag{refname.Short(ref), target}), append(targets, target)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	stray, err := repo.OffFirstParents(ctx, tips, targets)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tags, func(tag Tag) bool { return !stray[tag.Target] }), nil
}

// SinceFirst leaves out the tags that are older than a branch's first record: they are dated no
// later, and their commit neither follows that record nor came with a landing. Git does not store
// when a tag arrived, so one whose dates were forged passes for old.
func SinceFirst(ctx context.Context, repo *git.Repo, tags []Tag, first Entry, tip object.ID) ([]Tag, error) {
	if len(tags) == 0 {
		return nil, nil
	}
	filters := [][]string{nil, {"--contains=" + string(first.Commit)}, {"--merged=" + string(tip), "--no-merged=" + string(first.Commit) + "^"}}
	found := make([]map[string]time.Time, len(filters))
	for i, filter := range filters {
		var err error
		if found[i], err = repo.TagDates(ctx, filter...); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(tags), func(tag Tag) bool {
		_, follows := found[1][refname.Tags+tag.Name]
		_, landed := found[2][refname.Tags+tag.Name]
		return !follows && !landed && !found[0][refname.Tags+tag.Name].After(first.Time)
	}), nil
}
