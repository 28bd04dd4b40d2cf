package followup

import (
	"context"
	"slices"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/store"
)

const (
	// branchTries bounds the tries to delete a branch. With their pauses they span about nine minutes.
	branchTries = 10
	// oldLanding is the age from which a landing whose pull request is merged already keeps its branch.
	oldLanding = 24 * time.Hour
)

// spentBranch is the branch of a merged pull request, until it is deleted or left for good.
type spentBranch struct {
	Request string    `json:"request"` // the key of the READY that landed
	Name    string    `json:"name"`
	Head    object.ID `json:"head"`
	Noted   time.Time `json:"noted"`
	Tries   int       `json:"tries,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
}

const spentBranches store.Memo[[]spentBranch] = "spent-branches"

func editSpent(ctx context.Context, db *store.Store, repo string, edit func([]spentBranch) []spentBranch) error {
	return db.Write(ctx, func(tx *store.Tx) error {
		all, err := spentBranches.Load(ctx, tx.Reader, repo)
		if err != nil {
			return err
		}
		return spentBranches.Put(ctx, tx, repo, edit(all))
	})
}

// isSpent reports whether a landing has used up its pull request's branch. pull is as it was read
// before landbot marked it. One that was merged by then counts only after a recent landing of
// landbot's own: what somebody else merged, or a lost database brings back, keeps its branch.
func isSpent(request life.Request, pull forge.Pull, now time.Time) bool {
	if pull.Fork || pull.Base != request.Base || pull.Head != request.SHA && pull.Head != request.Head {
		return false
	}
	return pull.Open || pull.Merged && !request.Recovered && !request.Earlier && now.Sub(request.Decided) < oldLanding
}

func mayDelete(branch string, settings forge.Settings, policies config.Policies) bool {
	return settings.DeleteMerged && branch != settings.DefaultBranch && policies.For(branch) == nil
}

// inUse reports whether deleting a branch would close one of the open pull requests.
func inUse(branch string, open []forge.Pull) bool {
	return slices.ContainsFunc(open, func(pull forge.Pull) bool { return pull.Base == branch || pull.Branch == branch && !pull.Fork })
}

// afterTry drops a request's branch from the list, or sets the time of its next try.
func afterTry(all []spentBranch, request string, done bool, now time.Time) []spentBranch {
	at := slices.IndexFunc(all, func(branch spentBranch) bool { return branch.Request == request })
	if at < 0 {
		return all
	}
	all[at].Tries++
	if done || all[at].Tries >= branchTries {
		return slices.Delete(all, at, at+1)
	}
	all[at].RetryAt = now.Add(max(loop.Backoff(all[at].Tries, time.Hour), openPullsLife))
	return all
}
