package watch

import (
	"context"
	"maps"
	"strings"

	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/record/audit"
	"landbot/internal/report"
	"landbot/internal/store"
)

// knownTags holds the protected tags as they were last audited.
const knownTags store.Memo[map[string]object.ID] = "tags"

// AuditTags reports each protected tag that has appeared or moved, and points at no commit of
// the protected branches. The tags that were there before landbot are taken as they are.
func AuditTags(ctx context.Context, db *store.Store, repo string, policy *config.Repo, clone *mirror.Mirror, branches []string) error {
	known, err := knownTags.Of(policy.Branches[0]).Load(ctx, db.Reader, repo)
	if err != nil {
		return err
	}
	tags := map[string]object.ID{}
	for ref, id := range clone.Refs() {
		if name, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
			tags[name] = id
		}
	}
	if known != nil && maps.Equal(known, tags) {
		return nil
	}
	var tips []object.ID
	for _, branch := range branches {
		tips = append(tips, clone.Tip(branch))
	}
	strays, err := audit.StrayTags(ctx, clone.Git(), policy.ProtectedTags, tips)
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		for _, tag := range strays {
			if known != nil && known[tag.Name] != tags[tag.Name] {
				if err := alert(ctx, tx, policy, life.Event{Repo: repo, Commit: tag.Target, Message: report.StrayTag(tag.Name, tag.Target)}); err != nil {
					return err
				}
			}
		}
		return knownTags.Of(policy.Branches[0]).Put(ctx, tx, repo, tags)
	})
}
