package gitea_test

import (
	"fmt"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/forgetest"
)

func TestAWorkerReadsPastSmallAndEmptyPages(t *testing.T) {
	t.Parallel()
	p := newProject(t, "old", "work")
	p.tap.before = capPages
	worker := must(gitea.Contribute(p.server.URL, p.Name(), config.Secret(p.server.Token(alice)), p.tap))(t)
	old := p.open("old", "")
	p.ClosePull(t, alice, old)
	forgetest.NextSecond()
	for range 2 {
		p.ClosePull(t, alice, p.open("work", ""))
	}
	equal(t, "a closed pull request", numbers(must(worker.PullsFrom(t.Context(), forge.Head{Repo: p.Name(), Branch: "old"}))(t)), []int{old})

	// Gitea leaves others' unsent reviews out of the pages of reviews, and comments on code out of the timeline's.
	number := p.open("work", "")
	onCode := []body{{"path": "work.txt", "new_position": 1, "body": "a"}, {"path": "work.txt", "new_position": 1, "body": "b"}}
	for _, user := range []string{bob, carol} {
		p.Call(t, user, "POST", fmt.Sprintf("/pulls/%d/reviews", number), body{"event": "PENDING", "body": "unsent", "comments": onCode}, nil)
	}
	p.Review(t, dave, number, forge.ChangesRequested, "no")
	p.AddLabel(t, dave, number, "urgent")
	for range 3 {
		p.Comment(t, alice, number, "hello")
	}
	equal(t, "reviews", len(must(worker.ReviewTexts(t.Context(), number))(t)), 1)
	equal(t, "comments", len(must(worker.Comments(t.Context(), number))(t)), 3)
	equal(t, "who added a label", must(p.client.Labeler(t.Context(), number, "urgent"))(t).Login, dave)
}
