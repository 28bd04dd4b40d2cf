package desk_test

import (
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/store"
	"landbot/test/testkit"
)

const silentAfter = 2 * time.Hour

func quietOffice(t *testing.T) *office {
	o := newOffice(t)
	o.policy.Desk.SilentAfter = silentAfter
	o.commit("first")
	return o
}

func (o *office) commit(seed string) {
	o.t.Helper()
	o.work(func(epic *life.Epic) { epic.Head, epic.HeadMoved = sha(seed), o.now })
	o.wait(0)
}

func (o *office) wantAskedAfter(wait time.Duration, count int) {
	o.t.Helper()
	o.wait(wait)
	o.wantSaid(o.thread, "@alice, what is the status of wc-3?", count)
}

func TestTwoUnansweredQuestionsRaiseACard(t *testing.T) {
	o := quietOffice(t)
	o.wantAskedAfter(silentAfter-time.Minute, 0)
	o.wantAskedAfter(time.Minute, 1)
	o.Comment(t, bob, o.thread, "Not my epic.")
	o.wantAskedAfter(silentAfter, 2)
	o.wantLabelled("action", 0)
	o.wantAskedAfter(silentAfter, 2)
	card := o.wantLabelled("action", 1)[0]

	o.loseDatabase()
	o.commit("first")
	o.wantAskedAfter(time.Hour, 2)
	o.wantAskedAfter(silentAfter, 2)
	o.wantOpen(true, o.wantLabelled("action", 1)[0].Number)

	o.Comment(t, alice, o.thread, "Still here.")
	o.desk.Heard([]forge.Event{{Kind: forge.EventComment, Number: o.thread}})
	o.wait(0)
	o.wantOpen(false, card.Number)
	o.wantAskedAfter(silentAfter, 3)
}

func TestACommentOrACommitAnswers(t *testing.T) {
	o := quietOffice(t)
	o.wantAskedAfter(silentAfter, 1)
	o.Comment(t, alice, o.thread, "Thinking.")
	o.wantAskedAfter(silentAfter, 1)
	o.wantAskedAfter(silentAfter, 2)
	o.wantAskedAfter(silentAfter, 3)
	o.commit("second")
	o.wantAskedAfter(silentAfter, 4)
	o.wantLabelled("action", 0)
}

func TestAnEpicThatSaidHowItStandsIsNotSilent(t *testing.T) {
	o := quietOffice(t)
	for _, state := range []life.EpicState{life.EpicPaused, life.EpicBlocked, life.EpicQueued, life.EpicWaiting, life.EpicLanded} {
		o.work(func(epic *life.Epic) { epic.State = state })
		o.wantAskedAfter(2*silentAfter, 0)
	}
	o.work(func(epic *life.Epic) { epic.State = life.EpicReturned })
	o.wantAskedAfter(silentAfter, 1)
}

func TestOutagesCountForNothing(t *testing.T) {
	o := quietOffice(t)
	o.wantAskedAfter(time.Hour, 0)
	o.restart()
	o.wantAskedAfter(24*time.Hour, 0)
	o.wantAskedAfter(time.Hour, 1)

	testkit.Must(t, o.speak(store.Health{LastGood: o.now, Error: "the forge is out"}))
	o.wantAskedAfter(24*time.Hour, 1)
	o.wantAskedAfter(silentAfter-time.Minute, 1)
	o.wantAskedAfter(time.Minute, 2)
}

func TestWithoutFilingWorkersAreStillAsked(t *testing.T) {
	o := quietOffice(t)
	o.policy.Desk.FileIssues = false
	o.ask("which spaces?")
	for _, count := range []int{1, 2, 2} {
		o.wantAskedAfter(silentAfter, count)
	}
	if issues := o.Issues(t); len(issues) != 1 {
		t.Errorf("issues were filed: %+v", issues)
	}
}
