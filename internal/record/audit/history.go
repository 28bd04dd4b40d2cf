// Package audit reads a branch's history and says which commits have no valid landing record.
package audit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

// ErrRewritten means that the branch no longer continues from the commit where the audit starts.
var ErrRewritten = errors.New("the history was rewritten: the starting commit is not on the branch's first-parent chain")

// Entry is one first-parent commit.
type Entry struct {
	Commit  object.ID      `json:"commit"`
	Time    time.Time      `json:"time"`
	Subject string         `json:"subject"`
	Record  *record.Record `json:"record"`           // nil unless it is valid
	Claimed *record.Record `json:"claimed,omitzero"` // what an invalid record says, for display only
	Problem string         `json:"problem,omitzero"` // empty: valid
}

// History returns tip's first-parent commits after since, oldest first. Without since it starts at
// the oldest commit that claims a record, so a history with none gives no entries.
//
// Records for another branch are valid below the branch's first record of its own: they are what
// it inherited when it was cut from that branch, or renamed.
func History(ctx context.Context, repo *git.Repo, tip, since object.ID, trust record.Trust) ([]Entry, error) {
	ids, err := chain(ctx, repo, tip, since)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	var raws [][]byte
	err = repo.ReadObjects(ctx, ids, func(id object.ID, raw []byte) error {
		commit, err := object.ParseCommit(raw)
		if err != nil {
			return err
		}
		if since != "" || len(entries) > 0 || claimsRecord(commit) {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			entries = append(entries, Entry{Commit: id, Time: commit.Time, Subject: strings.Clone(subject)})
			raws = append(raws, raw)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	anyBranch := trust
	anyBranch.Branch = ""
	results := anyBranch.VerifyAll(raws)

	begun := false // whether the branch has a record of its own so far
	if since != "" && hasForeign(results, trust.Branch) {
		earlier, err := History(ctx, repo, since, "", anyBranch)
		if err != nil {
			return nil, err
		}
		begun = slices.ContainsFunc(earlier, func(e Entry) bool { return e.Record != nil && e.Record.Branch == trust.Branch })
	}
	for i := range results {
		r, err := &results[i].Record, results[i].Err
		if err == nil && begun {
			err = r.CheckBranch(trust.Branch)
		}
		if err != nil {
			entries[i].Problem, entries[i].Claimed = err.Error(), claimed(raws[i])
			continue
		}
		entries[i].Record = r
		begun = begun || r.Branch == trust.Branch
	}
	return entries, nil
}

// chain lists the first-parent commits after since, oldest first.
func chain(ctx context.Context, repo *git.Repo, tip, since object.ID) ([]object.ID, error) {
	var ids []object.ID
	found := since == ""
	err := repo.WalkFirstParents(ctx, []object.ID{tip}, func(id object.ID) bool {
		if id == since {
			found = true
			return false
		}
		ids = append(ids, id)
		return true
	})
	if err == nil && !found {
		err = ErrRewritten
	}
	slices.Reverse(ids)
	return ids, err
}

func claimsRecord(commit object.Commit) bool {
	_, err := record.Parse(commit.Message)
	return !errors.Is(err, record.ErrNoRecord)
}

func claimed(raw []byte) *record.Record {
	commit, _ := object.ParseCommit(raw)
	if r, err := record.Parse(commit.Message); err == nil {
		return &r
	}
	return nil
}

func hasForeign(results []record.Verified, branch string) bool {
	return slices.ContainsFunc(results, func(v record.Verified) bool { return v.Err == nil && v.Record.CheckBranch(branch) != nil })
}

// ClaimedRepo is the repository that the newest record below tip names, unverified; or "".
func ClaimedRepo(ctx context.Context, repo *git.Repo, tip object.ID) (string, error) {
	ids, err := chain(ctx, repo, tip, "")
	if err != nil {
		return "", err
	}
	var name string
	err = repo.ReadObjects(ctx, ids, func(_ object.ID, raw []byte) error {
		if r := claimed(raw); r != nil {
			name = r.Repo
		}
		return nil
	})
	return name, err
}
