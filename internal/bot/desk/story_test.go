package desk_test

import (
	"fmt"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/protocol"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestAWholeEpic(t *testing.T) {
	t.Parallel()
	t.Run("github", func(t *testing.T) { playWholeEpic(t, github) })
	t.Run("gitea", func(t *testing.T) { playWholeEpic(t, giteatest.Shared(t)) })
}

// playWholeEpic runs the real service: brief, BLOCKED, grant, the fence, a landing, the database
// deleted, a card answered, a silent worker, and a second landing under the same id.
func playWholeEpic(t *testing.T, host forgetest.Host) {
	t.Parallel()
	w := world.New(t, world.Options{Host: host, Policy: world.YAML{"desk": "{silent_after: 2h}"}})
	issue := func(label string, nth int) forge.Issue {
		t.Helper()
		w.Until(fmt.Sprint("issue ", nth, " labelled ", label), func() bool { return len(labelled(t, w, label)) >= nth })
		return labelled(t, w, label)[nth-1]
	}
	words, spaces := w.OpenIssue(t, carol, "wc-3.1: words", ""), w.OpenIssue(t, carol, "[wc-3.2] spaces", "")
	thread := w.OpenIssue(t, carol, "Count words", "")
	w.Serve()
	w.Comment(t, carol, thread, "EPIC wc-3: branch claude/words, scope src/ check.sh, grants none")
	w.Told(thread, "reads the scope")

	w.Comment(t, alice, thread, "EPIC wc-3 BLOCKED need vault/policy")
	blocked := issue("action", 1)
	w.Comment(t, dave, blocked.Number, "EPIC wc-3 GRANT vault/policy")
	w.Told(blocked.Number, "With this grant")

	loose := func(e *world.Evidence) {
		e.Handoff.Children = append(done("wc-3.1"), protocol.Child{ID: "wc-3.2", Outcome: "deferred", Note: "waits on the owner"})
		e.Handoff.Discovered, e.Handoff.Questions = found("files are ignored"), []protocol.Question{{Text: "which spaces count?"}}
	}
	w.Start("claude/words")
	w.Work.Commit("words", testkit.Files{"src/words": "words\n", "vault/policy": "open\n", "check.sh": "true\n"})
	first := w.Open(w.Finish("wc-3", loose))
	w.Ready(first)
	w.Told(blocked.Number, "no longer blocked")
	question, fence := issue("decision", 1), issue("decision", 2)
	if question.Title != "Question from wc-3: which spaces count?" {
		question, fence = fence, question
	}
	w.Comment(t, dave, fence.Number, fmt.Sprintf("EPIC wc-3 APPROVE %s", first.SHA))
	merge := w.WantLanded(first)
	w.Told(first.Number, fmt.Sprintf("closed #%d", words))
	w.Told(words, string(merge))
	w.Told(fence.Number, "no longer waits at the fence")

	w.Stop()
	w.Forget()
	w.Serve()
	w.Comment(t, dave, question.Number, "Every Unicode space.")
	w.AddLabel(t, dave, question.Number, "answered")
	issue("done", 1)

	w.Comment(t, carol, thread, "EPIC wc-3: branch claude/spaces, scope src/, grants none")
	w.Told(thread, "claude/spaces")
	w.Until("a status question", func() bool {
		w.Clock.Skip(30 * time.Minute)
		return len(w.Replies(thread)) > 2
	})
	w.Told(thread, "is the status of wc-3?")
	w.Start("claude/spaces")
	w.Work.Commit("spaces", testkit.Files{"src/spaces": "spaces\n"})
	second := w.Open(w.Finish("wc-3", loose, func(e *world.Evidence) { e.Handoff.Children = done("wc-3.2") }))
	w.Ready(second)
	w.WantLanded(second)
	w.WantWords(w.Told(second.Number, fmt.Sprintf("closed #%d", spaces)), "filed before", "was on the desk")
	w.Told(first.Number, "Every Unicode space.")
	if tasks, cards := labelled(t, w, "discovered"), labelled(t, w, "decision"); len(tasks) != 1 || len(cards) != 2 || len(w.Replies(words)) != 1 {
		t.Errorf("something was written twice: %+v, %+v, %q", tasks, cards, w.Replies(words))
	}
}
