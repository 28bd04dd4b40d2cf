package audit

import (
	"context"
	"maps"
	"slices"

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
