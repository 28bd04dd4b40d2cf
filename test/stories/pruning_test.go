package stories

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/store"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestWhatWasPrunedIsNeitherHeardNorSaidTwice(t *testing.T) {
	w := onGitHub(t, world.Options{})
	repo, epic := strings.ToLower(w.Name), w.Open(w.Epic("wc-3", nil))
	plan := brief(epic.Branch, "src/")
	thread := w.OpenIssue(t, world.Carol, "Plans", plan)
	misspoken := w.Say(world.Alice, epic, "EPIC wc-3 READY abc1234 pending")
	ready := w.Ready(epic)
	fake(w).Age(time.Minute)
	w.Serve()
	w.WantLanded(epic)
	w.Told(thread, "src/")
	var answer store.Notice
	w.Until("the texts and notices to be pruned", func() (pruned bool) {
		w.Store(func(ctx context.Context, db *store.Store) error {
			testkit.Must(t, db.Prune(ctx, time.Now().Add(time.Hour)))
			notices, err := db.NoticesByPrefix(ctx, repo, "")
			testkit.Must(t, err)
			pruned = len(notices) == 0
			if !pruned {
				answer = notices[0]
			}
			for _, text := range []life.Text{{Kind: life.TextBody, ID: int64(thread)}, {Kind: life.TextComment, ID: misspoken}, {Kind: life.TextComment, ID: ready}} {
				heard, err := db.Text(ctx, repo, text.Source())
				testkit.Must(t, err)
				pruned = pruned && heard.Updated.IsZero()
			}
			return nil
		})
		return pruned
	})

	refusals := len(w.Events(life.EventRefused))
	w.Store(func(ctx context.Context, db *store.Store) error {
		return db.Write(ctx, func(tx *store.Tx) error {
			return tx.Notify(ctx, repo, store.Notice{Key: answer.Key, Number: thread, Body: "Once more."})
		})
	})
	w.EditComment(t, world.Alice, misspoken, "Sorry.\n\nEPIC wc-3 READY abc1234 pending")
	w.EditComment(t, world.Alice, ready, "Done.\n\n"+epic.Line())
	w.EditBody(t, world.Carol, thread, plan+"\n\nEPIC wc-9 GRANT docs/")
	w.Told(thread, "wc-9")
	w.Settle()
	w.WantLanded(epic)
	w.WantReplies(epic, 2)
	if briefs, replies := w.Events(life.EventBriefed), w.Replies(thread); len(briefs) != 1 || len(replies) != 2 || len(w.Events(life.EventRefused)) != refusals {
		t.Errorf("something was heard or said again: briefs %v, replies %q, refusals %v", briefs, replies, w.Events(life.EventRefused))
	}
}

func TestMirrorsThatNobodyUsesAreDeleted(t *testing.T) {
	w := onGitHub(t, world.Options{})
	own, lastSpring := "mirrors/hub/"+strings.ToLower(w.Name)+".git.supplies", time.Now().AddDate(0, -6, 0)
	stays := map[string]bool{
		own: true, "mirrors/hub/acme/lately.git": true, "mirrors/hub/acme/renamed.git": false, "mirrors/former/acme/toy.git": false,
		"remotes/lately-0/.gitignore": true, "remotes/former-0/.gitignore": false,
	}
	for path := range stays {
		testkit.Must(t, os.MkdirAll(filepath.Join(w.DataDir(), path), 0o700))
		if !strings.Contains(path, "lately") {
			testkit.Must(t, os.Chtimes(filepath.Join(w.DataDir(), path), lastSpring, lastSpring))
		}
	}
	w.Serve()
	w.Settle()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Run(0, "check", epic.Line())
	for path, want := range stays {
		if _, err := os.Stat(filepath.Join(w.DataDir(), path)); (err == nil) != want {
			t.Errorf("%s should stay: %t, but: %v", path, want, err)
		}
	}
}
