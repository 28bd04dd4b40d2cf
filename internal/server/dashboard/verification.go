package dashboard

import (
	"context"

	"landbot/internal/bot"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

// ledger is where a repository's records can be read, and whose signatures count.
type ledger struct {
	mirrorDir string
	trust     record.Trust
}

func ledgerOf(b *bot.Bot, repo string) ledger {
	l := ledger{trust: record.Trust{Repo: repo, Keys: b.Config().HistoryKeys(b.PublicKey())}}
	for _, served := range b.Repos() {
		if served.Name != repo {
			continue
		}
		l.mirrorDir = served.MirrorDir
		for _, policy := range served.Policies {
			l.trust.OverrideKeys = append(l.trust.OverrideKeys, policy.OverrideKeys...)
		}
	}
	return l
}

// landing is a merge that the store says is on a branch.
type landing struct {
	Merge  object.ID
	Branch string
}

// verification is what git, and not the store, says about a landing. With neither a record nor a fault,
// the merge could not be read here.
type verification struct {
	landing
	Record *record.Record
	Fault  string
}

func (l ledger) verify(ctx context.Context, claimed landing, formerNames []string) *verification {
	v := &verification{landing: claimed}
	if l.mirrorDir == "" {
		return v
	}
	var raw []byte
	keep := func(_ object.ID, content []byte) error { raw = content; return nil }
	if git.Open(l.mirrorDir).ReadObjects(ctx, []object.ID{claimed.Merge}, keep) != nil {
		return v
	}
	l.trust.FormerRepos, l.trust.Branch = formerNames, mirror.Heads+claimed.Branch
	if verified, err := l.trust.Verify(raw); err != nil {
		v.Fault = err.Error()
	} else {
		v.Record = &verified
	}
	return v
}
