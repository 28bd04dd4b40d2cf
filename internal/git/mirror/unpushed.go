package mirror

import (
	"context"
	"maps"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Borrow finds those of the shas that a checkout has and the remote lacks, and maps each to the
// checkout's branches that contain it. Until the next Refresh, Git is then an annex at dir that holds
// these commits too. The copy itself gains nothing, so its next user cannot take them for pushed.
func (m *Mirror) Borrow(ctx context.Context, checkout *git.Repo, dir string, shas []object.ID) (map[object.ID]map[string]object.ID, error) {
	mirrored, err := m.repo.Headers(ctx, shas...)
	lacking := slices.DeleteFunc(slices.Clone(shas), func(sha object.ID) bool { return mirrored[sha].Type != "" })
	if err != nil || len(lacking) == 0 {
		return nil, err
	}
	annex, err := m.repo.OpenAnnex(ctx, dir, lacking[0])
	if err != nil {
		return nil, err
	}
	borrowed := map[object.ID]map[string]object.ID{}
	err = annex.Visiting(ctx, checkout, func() error {
		local, err := annex.Headers(ctx, lacking...)
		if err != nil {
			return err
		}
		var tips []object.ID
		for _, sha := range lacking {
			if local[sha].Type != "commit" || m.Seek(ctx, sha) {
				continue
			}
			if borrowed[sha], err = checkout.BranchesWith(ctx, sha); err != nil {
				return err
			}
			tips = slices.AppendSeq(append(tips, sha), maps.Values(borrowed[sha]))
		}
		if len(tips) == 0 {
			return nil
		}
		return annex.Keep(ctx, tips, slices.Collect(maps.Values(m.refs)))
	})
	if err == nil && len(borrowed) > 0 {
		m.repo = annex.Repo
	}
	return borrowed, err
}

// Suppose has a ref stand at tip until the next Refresh, as a push would leave it. It does nothing,
// and says so, if the remote has a commit there that sha lacks.
func (m *Mirror) Suppose(ctx context.Context, ref string, sha, tip object.ID) (bool, error) {
	if pushed, exists := m.refs[ref]; exists && pushed != tip {
		if behind, err := m.repo.IsAncestor(ctx, pushed, sha); err != nil || !behind {
			return false, err
		}
	}
	m.refs[ref] = tip
	return true, nil
}
