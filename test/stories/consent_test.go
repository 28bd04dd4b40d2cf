package stories

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/test/world"
)

// deaf is a world in which no webhook comes and the next poll is far away, so that only the look
// before a push can learn what has changed.
func deaf() world.Options {
	return world.Options{NoWebhooks: true, Settings: world.YAML{"poll": "1h"}}
}

func approval(epic *world.Epic) string { return fmt.Sprintf("EPIC %s APPROVE %s", epic.ID, epic.SHA) }

// consents is an epic that needs all three of its lines, and the ids of their comments.
type consents struct {
	*world.Epic
	ready, approve, grant int64
}

// queueOnConsents starts the service paused, with such an epic at the head of the queue. Its
// lines have this age, and all but the READY stand on an issue.
func queueOnConsents(t *testing.T, w *world.World, age time.Duration) consents {
	epic := w.Open(w.Epic("wc-3", files{"src/wc-3": "x", "check.sh": "true\n", "vault/key": "x"}))
	thread := w.OpenIssue(t, world.Carol, "About wc-3", "")
	said := consents{
		Epic: epic, grant: w.Comment(t, world.Carol, thread, "EPIC wc-3 GRANT vault/key"),
		approve: w.Comment(t, world.Dave, thread, approval(epic)), ready: w.Ready(epic),
	}
	fake(w).Age(age)
	w.StartPaused()
	w.Hears(epic, "QUEUED")
	return said
}

// Each change has a world of its own, since one that stops a push has all the others heard.
func TestWhatWasSaidUnheardStopsTheLanding(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		say    func(*testing.T, *world.World, *world.Epic)
		answer string
	}{
		"a CANCEL on the pull request": {func(_ *testing.T, w *world.World, epic *world.Epic) {
			w.Say(world.Alice, epic, "EPIC wc-3 CANCEL")
		}, "WITHDRAWN"},
		"a CANCEL on another issue": {func(t *testing.T, w *world.World, _ *world.Epic) {
			w.Comment(t, world.Carol, w.OpenIssue(t, world.Carol, "Plans", ""), "EPIC wc-3 CANCEL")
		}, "WITHDRAWN"},
		"a CANCEL in an issue's body": {func(t *testing.T, w *world.World, _ *world.Epic) {
			w.OpenIssue(t, world.Carol, "Plans", "EPIC wc-3 CANCEL")
		}, "WITHDRAWN"},
		"a narrower brief": {func(_ *testing.T, w *world.World, epic *world.Epic) {
			w.Say(world.Carol, epic, brief(epic.Branch, "README.md"))
		}, "REFUSED scope"},
	} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, deaf())
			epic := w.Open(w.Epic("wc-3", nil))
			w.Ready(epic)
			fake(w).Age(time.Minute)
			w.StartPaused()
			w.Hears(epic, "QUEUED")
			c.say(t, w, epic)
			w.Run(0, "resume")
			wantStopped(w, epic, c.answer)
		})
	}
}

// wantStopped waits for an answer such as "WAITING fence", and makes sure that the epic is not on main.
func wantStopped(w *world.World, epic *world.Epic, answer string) {
	words := strings.Fields(answer)
	w.Hears(epic, words[0], words[1:]...)
	w.WantOut(epic)
}

func TestLineThatIsGoneNoLongerCounts(t *testing.T) {
	t.Parallel()
	ready, approve, grant := func(c consents) int64 { return c.ready }, func(c consents) int64 { return c.approve }, func(c consents) int64 { return c.grant }
	for name, c := range map[string]struct {
		comment      func(consents) int64
		age          time.Duration
		edited, down bool
		answer       string
	}{
		"a READY is deleted":                      {comment: ready, age: time.Minute, answer: "WITHDRAWN"},
		"an APPROVE is deleted":                   {comment: approve, age: time.Minute, answer: "WAITING fence"},
		"an old GRANT is deleted":                 {comment: grant, age: time.Hour, answer: "REFUSED scope"},
		"an old READY is deleted while down":      {comment: ready, age: time.Hour, down: true, answer: "WITHDRAWN"},
		"an old APPROVE is deleted while down":    {comment: approve, age: time.Hour, down: true, answer: "WAITING fence"},
		"a READY is edited away":                  {comment: ready, age: time.Minute, edited: true, answer: "WITHDRAWN"},
		"an old APPROVE is edited away":           {comment: approve, age: time.Hour, edited: true, answer: "WAITING fence"},
		"a GRANT is edited away while it is down": {comment: grant, age: time.Minute, edited: true, down: true, answer: "REFUSED scope"},
	} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, deaf())
			said := queueOnConsents(t, w, c.age)
			if c.down {
				w.Stop()
			}
			if c.edited {
				w.EditComment(t, world.Dave, c.comment(said), "Never mind.")
			} else {
				w.DeleteComment(t, world.Dave, c.comment(said))
			}
			if c.down {
				w.Serve()
			}
			w.Run(0, "resume")
			wantStopped(w, said.Epic, c.answer)
		})
	}
}

func TestOldLinesThatStillStandLand(t *testing.T) {
	w := onGitHub(t, deaf())
	said := queueOnConsents(t, w, time.Hour)
	w.EditComment(t, world.Dave, said.approve, "Looks right.\n\n"+approval(said.Epic))
	w.Run(0, "resume")
	w.WantWords(w.Trailer(w.WantLanded(said.Epic), "Landing-Approval"), "by=dave")
}

// beforeThePush resumes a deaf world, and acts while the pass that would land reads the comments again.
func beforeThePush(w *world.World, act func()) {
	reached, acted := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(reached); <-acted })
	w.Intercept(func(call *http.Request) int {
		if strings.HasSuffix(call.URL.Path, "/issues/comments") {
			hold()
		}
		return 0
	})
	defer close(acted)
	w.Run(0, "resume")
	w.Until("the look before the push", func() bool {
		select {
		case <-reached:
			return true
		default:
			return false
		}
	})
	act()
}

func TestAdminStopsALandingDuringItsPass(t *testing.T) {
	w := onGitHub(t, deaf())
	cancelled, held := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Ready(cancelled)
	w.Ready(held)
	fake(w).Age(time.Minute)
	w.StartPaused()
	w.Hears(held, "QUEUED")

	// Only the look before the push can hear this, so its refusal shows that that pass has ended.
	late := w.Open(w.Epic("wc-3", files{"vault/key": "x"}))
	w.Ready(late)
	beforeThePush(w, func() { w.Run(0, "pause") })
	w.WantRefused(late, "scope")
	w.WantOut(cancelled, held)

	beforeThePush(w, func() { w.Run(0, "cancel", "wc-1") })
	w.WantLanded(held)
	w.WantWords(w.Hears(cancelled, "WITHDRAWN"), life.NoteByAdmin)
	w.WantOut(cancelled)
	w.WantState(cancelled, status.Cancelled)
}

func TestReadyThatIsEditedAwayUnheardAndPutBackIsHeardAgain(t *testing.T) {
	w := onGitHub(t, deaf())
	said := queueOnConsents(t, w, time.Minute)
	w.EditComment(t, world.Alice, said.ready, "Not yet.")
	w.Run(0, "resume")
	w.Hears(said.Epic, "WITHDRAWN")
	w.SendWebhooks(t, w.WebhookURL())
	w.EditComment(t, world.Alice, said.ready, said.Line())
	w.WantLanded(said.Epic)
	w.WantReplies(said.Epic, 1)
}
