package dashboard

import (
	"context"

	"landbot/internal/bot"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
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

// claim is a commit that the store says landed an epic on a branch, or reverted it there.
type claim struct {
	Commit  object.ID
	Branch  string
	Epic    protocol.EpicID
	Reverts bool
}

// verdict is what git, and not the store, says about a claim.
type verdict string

const (
	verified verdict = "verified"
	anothers verdict = "not its own" // the record is valid, and that of an override or another epic
	dropped  verdict = "not on the branch"
	invalid  verdict = "not valid"
	unread   verdict = "not verified"
)

// verification is a claim, and its record.
type verification struct {
	claim
	Verdict  verdict
	Record   *record.Record // nil unless its signature holds
	Fault    string
	Command  string // with which anyone can check the branch
	BriefURL string
}

func (l ledger) verify(ctx context.Context, claimed claim) *verification {
	v := &verification{claim: claimed, Verdict: unread}
	if l.mirrorDir == "" {
		return v
	}
	repo := git.Open(l.mirrorDir)
	var raw []byte
	keep := func(_ object.ID, content []byte) error { raw = content; return nil }
	if repo.ReadObjects(ctx, []object.ID{claimed.Commit}, keep) != nil {
		return v
	}
	l.trust.Branch = mirror.Heads + claimed.Branch
	signed, err := l.trust.Verify(raw)
	if err != nil {
		v.Verdict, v.Fault = invalid, err.Error()
		return v
	}
	tip, err := repo.CommitNamed(ctx, l.trust.Branch)
	if err != nil {
		return v
	}
	held, err := repo.IsAncestor(ctx, claimed.Commit, tip)
	if err != nil {
		return v
	}
	v.Record, v.Verdict = &signed, verified
	switch {
	case !held:
		v.Verdict = dropped
	case !claimed.Epic.Is(protocol.EpicID(signed.Epic)):
		v.Verdict = anothers
	}
	return v
}

// link finds the text of the brief or grant that the record names.
func (v *verification) link(lines []life.Line) {
	for _, line := range lines {
		if v.Record != nil && line.Key == v.Record.Brief {
			v.BriefURL = line.Link
		}
	}
}
