package stories

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"landbot/internal/store"
	"landbot/test/forgetest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestPullRequestsThatCollideAreEachToldOnce(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"desk": "{collisions: true}"}))
	rewording := func(line, word string) testkit.Files {
		return testkit.Files{"src/count": strings.Replace(world.Lines("line"), line+"\n", word+"\n", 1)}
	}
	first, elsewhere := w.Open(w.Epic("wc-1", rewording("line 0", "uno"))), w.Open(w.Epic("wc-2", rewording("line 29", "last")))
	unlisted := w.OpenAs(world.Bob, w.Epic("wc-3", rewording("line 0", "eins")), forgetest.PullOptions{})
	closed := w.Open(w.Epic("wc-4", rewording("line 0", "yksi")))
	w.ClosePull(t, world.Alice, closed.Number)
	w.Serve()

	fork := w.Fork(t, world.Alice)
	w.Start("claude/forked")
	w.Work.Commit("work", rewording("line 0", "ichi"))
	draft := w.Record("wc-5")
	w.Work.Run("push", "-q", fork, draft.Branch)
	w.OpenAs(world.Alice, draft, forgetest.PullOptions{FromFork: true, Draft: true})
	w.WantWords(w.Told(first.Number, fmt.Sprintf("collides with #%d (`wc-5`)", draft.Number)), "src/count")
	w.WantWords(w.Told(draft.Number, fmt.Sprintf("collides with #%d (`wc-1`)", first.Number)), "src/count", "--after wc-1")

	w.Stop()
	w.Forget()
	w.Push(first.Branch, rewording("line 0", "une"))
	w.Serve()
	w.Until("the old collision to be found again", func() bool { return collisionsWritten(w) == 2 })
	w.Push(elsewhere.Branch, rewording("line 0", "en"))
	w.Until("the new collisions to be written", func() bool { return collisionsWritten(w) == 6 })
	for epic, count := range map[*world.Epic]int{first: 2, draft: 2, elsewhere: 2, unlisted: 0, closed: 0} {
		w.WantReplies(epic, count)
	}
}

// collisionsWritten counts the comments about collisions that the database knows to be on the forge.
func collisionsWritten(w *world.World) (count int) {
	w.Store(func(ctx context.Context, db *store.Store) error {
		notices, err := db.NoticesByPrefix(ctx, w.Name, "collision-")
		count = len(slices.DeleteFunc(notices, func(notice store.Notice) bool { return !notice.Sent }))
		return err
	})
	return count
}
