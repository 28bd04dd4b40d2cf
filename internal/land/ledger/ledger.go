// Package ledger indexes the landings and reverts in a branch's history. Git is the truth about
// both, so nothing here is stored.
package ledger

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Landing is an epic's merge.
type Landing struct {
	Epic   protocol.EpicID
	Ready  object.ID
	Merge  object.ID
	Brief  string // the key of the newest brief or grant that it used
	Time   time.Time
	Revert object.ID // the commit that undid it, unless that was undone in turn
}

// Ledger follows one branch. Its zero value is empty.
type Ledger struct {
	tip        object.ID
	byMerge    map[object.ID]*Landing
	byEpic     map[string][]*Landing
	undone     map[object.ID]*Landing // by revert
	lastRevert object.ID
}

const revertText = "This reverts commit "

var revertsCommit = regexp.MustCompile(`(?m)^` + revertText + `([0-9a-f]{40,64})`)

// Advance reads the commits up to tip that the ledger has not seen.
func (l *Ledger) Advance(ctx context.Context, repo *git.Repo, tip object.ID) error {
	if tip == l.tip {
		return nil
	}
	since := l.tip
	l.tip = "" // an error must leave nothing half read
	if since != "" {
		if kept, err := repo.IsAncestor(ctx, since, tip); err != nil || !kept {
			since = ""
		}
	}
	if since == "" {
		*l = Ledger{byMerge: map[object.ID]*Landing{}, byEpic: map[string][]*Landing{}, undone: map[object.ID]*Landing{}}
	}
	// Off the first-parent chain a record is only a worker's text.
	if err := repo.Log(ctx, git.Search{Tip: tip, Since: since, Text: "Landing-Kind: ", FirstParent: true}, l.addRecord); err != nil {
		return err
	}
	if len(l.byMerge) > 0 {
		if err := l.addGitReverts(ctx, repo, tip, since); err != nil {
			return err
		}
	}
	l.tip = tip
	return nil
}

func (l *Ledger) addRecord(id object.ID, commit object.Commit) {
	entry, err := record.Parse(commit.Message)
	if err != nil {
		return
	}
	switch {
	case entry.Kind == record.Revert:
		l.revert(entry.Reverts, id)
	case entry.Kind == record.Epic && len(commit.Parents) == 2:
		// Cloned, or each landing would keep its whole commit object in memory.
		landing := &Landing{
			Epic: protocol.EpicID(strings.Clone(entry.Epic)), Ready: object.ID(strings.Clone(string(commit.Parents[1]))),
			Merge: id, Brief: strings.Clone(entry.Brief), Time: commit.Time,
		}
		l.byMerge[id] = landing
		l.byEpic[landing.Epic.Key()] = append(l.byEpic[landing.Epic.Key()], landing)
	}
}

// addGitReverts follows `git revert`, with which a person undoes a landing or a revert.
func (l *Ledger) addGitReverts(ctx context.Context, repo *git.Repo, tip, since object.ID) error {
	type claim struct{ by, target object.ID }
	var claims []claim
	err := repo.Log(ctx, git.Search{Tip: tip, Since: since, Text: revertText}, func(id object.ID, commit object.Commit) {
		for _, target := range Reverted(commit.Message) {
			if len(commit.Parents) > 0 {
				claims = append(claims, claim{id, target})
			}
		}
	})
	for _, c := range claims {
		if err != nil || l.byMerge[c.target] == nil && l.undone[c.target] == nil {
			continue
		}
		// Anyone can write that sentence, so the commit must at least change what the target did.
		var plausible bool
		plausible, err = overlap(ctx, repo, c.by, c.target)
		if !plausible {
			continue
		}
		if landing := l.undone[c.target]; landing != nil {
			landing.Revert = ""
			delete(l.undone, c.target)
		}
		l.revert(c.target, c.by)
	}
	return err
}

// overlap reports whether two commits change a path in common.
func overlap(ctx context.Context, repo *git.Repo, a, b object.ID) (bool, error) {
	changed := map[string]bool{}
	for _, commit := range []object.ID{a, b} {
		changes, err := repo.Diff(ctx, commit+"^", commit)
		if err != nil {
			return false, err
		}
		for _, change := range changes {
			if changed[change.Path] {
				return true, nil
			}
			changed[change.Path] = true
		}
	}
	return false, nil
}

func (l *Ledger) revert(merge, by object.ID) {
	if landing := l.byMerge[merge]; landing != nil && landing.Revert == "" {
		landing.Revert, l.undone[by], l.lastRevert = by, landing, by
	}
}

// LastRevert is the newest commit that undid a landing, or empty.
func (l *Ledger) LastRevert() object.ID { return l.lastRevert }

// Reverted lists the commits that a message by `git revert` says it undoes.
func Reverted(message string) []object.ID {
	var ids []object.ID
	for _, match := range revertsCommit.FindAllStringSubmatch(message, -1) {
		ids = append(ids, object.ID(match[1]))
	}
	return ids
}

// Of lists an epic's landings, oldest first.
func (l *Ledger) Of(epic protocol.EpicID) []Landing {
	var landings []Landing
	for _, landing := range l.byEpic[epic.Key()] {
		landings = append(landings, *landing)
	}
	return landings
}

// Outstanding lists the reverted landings whose epic has not landed since, oldest first.
func (l *Ledger) Outstanding() []Landing {
	var landings []Landing
	for _, landing := range l.undone {
		if all := l.byEpic[landing.Epic.Key()]; all[len(all)-1] == landing {
			landings = append(landings, *landing)
		}
	}
	slices.SortFunc(landings, func(a, b Landing) int { return a.Time.Compare(b.Time) })
	return landings
}
