// Package ledger says what landed on a branch, and what has become of each landing since. It reads
// that from git alone, so the lander, the replies and the dashboard cannot disagree about it.
//
// It takes a first-parent commit's record at its word, so that a verdict is the same with and
// without the keys. Whoever tells users about a landing verifies its record first.
package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Ledger follows one branch. Its zero value is empty.
type Ledger struct {
	// IsEvidence tells an epic's handoff and run files from its work. It is required.
	IsEvidence func(path string, epic protocol.EpicID) bool

	tip        object.ID
	oldest     object.ID // the first merge
	byMerge    map[object.ID]*life.Landing
	byEpic     map[string][]*life.Landing
	byReady    map[object.ID]*life.Landing   // the newest of each sha
	byPull     map[int]*life.Landing         // the newest of each pull request
	followers  map[object.ID][]*life.Landing // by the merge that they came after
	turned     []*life.Landing               // those whose work has ever left the branch
	lastRevert object.ID
}

// turn is a first-parent commit that says it undoes another commit.
type turn struct {
	commit object.ID
	time   time.Time
	target object.ID
	revert life.Revert
}

// Advance reads the commits up to tip that the ledger has not seen.
func (l *Ledger) Advance(ctx context.Context, repo *git.Repo, tip object.ID) error {
	if tip == l.tip {
		return nil
	}
	since := l.tip
	l.tip = "" // an error must leave nothing half read
	if since != "" {
		// What was read holds only while the old tip is on the first-parent chain. An error may mean
		// that a new clone lacks it. Reading all again is right either way.
		if arrival, err := repo.Arrival(ctx, since, tip); err != nil || arrival != since {
			since = ""
		}
	}
	if since == "" {
		*l = Ledger{
			IsEvidence: l.IsEvidence, byMerge: map[object.ID]*life.Landing{}, byEpic: map[string][]*life.Landing{},
			byReady: map[object.ID]*life.Landing{}, byPull: map[int]*life.Landing{}, followers: map[object.ID][]*life.Landing{},
		}
	}
	var turns []turn
	// Off the first-parent chain a record is only a worker's text.
	err := repo.Log(ctx, git.Search{Tip: tip, Since: since, Text: "Landing-Kind: ", FirstParent: true}, func(id object.ID, commit object.Commit) {
		turns = append(turns, l.addRecord(id, commit)...)
	})
	if err == nil && l.oldest != "" {
		turns, err = withGitReverts(ctx, repo, cmp.Or(since, l.oldest), tip, turns)
	}
	for _, turn := range turns {
		if err == nil {
			err = l.take(ctx, repo, turn)
		}
	}
	if err == nil {
		l.tip = tip
	}
	return err
}

func (l *Ledger) addRecord(id object.ID, commit object.Commit) []turn {
	entry, err := record.Parse(commit.Message)
	switch {
	case err != nil:
	case entry.Kind == record.Revert:
		revert := life.Revert{Commit: id, Recorded: true, By: entry.By, Reason: entry.Reason}
		return []turn{{commit: id, time: commit.Time, target: entry.Reverts, revert: revert}}
	case (entry.Kind == record.Epic || entry.Kind == record.Override) && len(commit.Parents) == 2:
		l.add(landingOf(id, commit, entry), entry)
	}
	return nil
}

// landingOf clones its texts, or each landing would keep its whole commit object in memory.
func landingOf(id object.ID, commit object.Commit, entry record.Record) *life.Landing {
	landing := &life.Landing{
		Epic: protocol.EpicID(strings.Clone(entry.Epic)), Ready: object.ID(strings.Clone(string(commit.Parents[1]))),
		Merge: id, Brief: strings.Clone(entry.Brief), Time: commit.Time, Proof: entry.Proof,
	}
	_, landing.Pull, _ = protocol.PullNumber(entry.Pull)
	for _, path := range entry.Resolved {
		landing.Resolved = append(landing.Resolved, strings.Clone(path))
	}
	if proof := landing.Proof; proof != nil {
		proof.Old, proof.Red = record.Shown(strings.Clone(string(proof.Old))), record.Shown(strings.Clone(string(proof.Red)))
	}
	return landing
}

func (l *Ledger) add(landing *life.Landing, entry record.Record) {
	l.byMerge[landing.Merge], l.byReady[landing.Ready], l.oldest = landing, landing, cmp.Or(l.oldest, landing.Merge)
	if entry.Kind != record.Epic {
		return
	}
	for _, epic := range entry.After {
		for _, before := range l.byEpic[protocol.EpicID(epic).Key()] {
			l.followers[before.Merge] = append(l.followers[before.Merge], landing)
		}
	}
	l.byEpic[landing.Epic.Key()] = append(l.byEpic[landing.Epic.Key()], landing)
	if landing.Pull != 0 {
		l.byPull[landing.Pull] = landing
	}
}

// take follows a turn, for the landing that it targets and for those that its target had turned.
func (l *Ledger) take(ctx context.Context, repo *git.Repo, t turn) error {
	concerned := slices.DeleteFunc(slices.Clone(l.turned), func(landing *life.Landing) bool { return landing.Turned != t.target })
	if landing := l.byMerge[t.target]; landing != nil {
		concerned = append(concerned, landing)
	}
	for _, landing := range concerned {
		turns, err := l.turns(ctx, repo, t, *landing)
		if err != nil {
			return err
		}
		if !turns {
			continue
		}
		if landing.Turned == "" {
			l.turned = append(l.turned, landing)
		}
		landing.Turned, landing.TurnedTime = t.commit, t.time
		if landing.Reverted() {
			landing.Revert = life.Revert{}
		} else {
			landing.Revert, l.lastRevert = t.revert, t.commit
		}
	}
	return nil
}

// turns reports whether a commit really takes a landing's work away, or brings it back.
func (l *Ledger) turns(ctx context.Context, repo *git.Repo, t turn, landing life.Landing) (bool, error) {
	if t.revert.Recorded && t.target == landing.Merge {
		return !landing.Reverted(), nil
	}
	if t.commit == landing.Turned || t.commit == landing.Merge {
		return false, nil
	}
	effect := effect{repo: repo, landing: landing, isEvidence: l.IsEvidence}
	if !landing.Reverted() {
		return effect.takenBackBy(ctx, t.commit)
	}
	// Work that comes back with the epic's own fix belongs to that landing.
	if fix := l.byMerge[t.commit]; fix != nil && fix.Epic != "" && fix.Epic.Is(landing.Epic) {
		return false, nil
	}
	return effect.broughtBackBy(ctx, t.commit)
}

// Restored reports whether a tree has all the work of a reverted landing again, however it came back.
func (l *Ledger) Restored(ctx context.Context, repo *git.Repo, landing life.Landing, tree object.ID) (bool, error) {
	return effect{repo: repo, landing: landing, isEvidence: l.IsEvidence}.wholeIn(ctx, tree)
}
