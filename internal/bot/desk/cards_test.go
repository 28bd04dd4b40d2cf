package desk_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/bot/desk"
	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
)

func TestOnlyAnOwnersOwnAnswerIsRelayed(t *testing.T) {
	t.Parallel()
	play := func(t *testing.T, host forgetest.Host) {
		o := officeOn(t, host)
		o.ask("first?", "second?")
		o.wait(0)
		cards := o.wantLabelled("decision", 2)
		first, second := cards[0].Number, cards[1].Number

		o.Comment(t, dave, first, "Let me think.")
		o.AddLabel(t, alice, first, "answered")
		o.Comment(t, alice, second, "The owner says yes.")
		o.AddLabel(t, dave, second, "answered")
		o.wait(poll)
		o.wantSaid(second, "no comment by an owner", 1)

		id := o.Comment(t, dave, second, "No.")
		time.Sleep(time.Second) // a forge's clock shows no quicker edit
		o.EditComment(t, alice, id, "Yes.")
		o.wait(poll)
		o.wantSaid(second, "was edited", 1)
		o.wantSaid(o.thread, "", 0)

		o.Comment(t, dave, second, "EPIC wc-3 CANCEL")
		o.wait(poll)
		relay := o.wantSaid(o.thread, "", 1)
		wantWords(t, relay, fmt.Sprintf("`dave` answered #%d", second), "> ```text\n> EPIC wc-3 CANCEL\n> ```")
		o.wantSaid(first, "`alice` added `answered`, and is not an owner", 1)
		o.wantOpen(true, first)
		o.wantOpen(false, o.wantLabelled("done", 1)[0].Number)
		o.wait(poll)
		o.wantLabelled("decision", 2)
	}
	t.Run("github", func(t *testing.T) { play(t, github) })
	t.Run("gitea", func(t *testing.T) { play(t, giteatest.Shared(t)) })
}

func TestAQuestionLastsWhileItIsAskedOrHasLanded(t *testing.T) {
	o := newOffice(t)
	o.ask("dropped?", "kept?")
	o.wait(0)
	cards := o.wantLabelled("decision", 2)
	o.ask("kept?")
	o.wait(0)
	o.wantSaid(cards[0].Number, "no longer asks", 1)
	o.wantLabelled("obsolete", 1)

	o.land("first", protocol.Handoff{Questions: []protocol.Question{{Text: "Kept?"}, {Text: "dropped?"}}})
	o.wait(poll)
	o.wait(poll)
	o.wantOpen(true, cards[1].Number, o.wantLabelled("decision", 3)[2].Number)
}

func TestEachBlockedReasonGetsOneCard(t *testing.T) {
	o := newOffice(t)
	o.block("need vault/", o.moment())
	o.block("need a token", o.moment())
	o.block("Need vault/", o.moment())
	o.wait(0)
	cards := o.wantLabelled("action", 2)
	o.answer(cards[0], "Granted.")
	o.wait(poll)
	o.wait(poll)
	o.wantLabelled("action", 2)

	again := o.moment()
	again.At = again.At.Add(time.Minute)
	o.block("need vault/", again)
	o.wait(0)
	third := o.wantLabelled("action", 3)[2]

	o.answer(third, "Granted now.") // in the same breath as the READY
	o.move(o.ready("first"), life.Queued)
	o.wait(0)
	o.wantSaid(o.thread, "Granted now.", 1)
	o.wantSaid(cards[1].Number, "no longer blocked", 1)
	o.wantOpen(false, cards[0].Number, cards[1].Number, third.Number)
}

func TestTheFenceCardSaysWhatToWrite(t *testing.T) {
	o := newOffice(t)
	fenced := checks.Finding{Check: checks.Fence, Path: "ci/run", Waiting: true}
	request := o.ready("first")
	o.move(request, life.Waiting, fenced)
	o.wait(0)
	card := o.wantLabelled("decision", 1)[0]
	wantWords(t, card.Body.Body, "`ci/run`", fmt.Sprintf("`EPIC wc-3 APPROVE %s`", request.SHA), "@dave")
	for _, line := range protocol.ParseText(card.Body.Body) {
		if line.Fault == nil {
			t.Errorf("a copy of the card would say %+v", line)
		}
	}
	o.move(request, life.Withdrawn)
	o.wait(0)
	o.wantOpen(false, card.Number)

	o.policy.OwnerKeys = make([]ssh.PublicKey, 1)
	o.loseDatabase()
	o.move(request, life.Waiting, fenced)
	o.wait(0)
	wantWords(t, o.wantLabelled("decision", 2)[1].Body.Body, fmt.Sprintf("landbot approve --key FILE --repo %s wc-3 %s", o.Name(), request.SHA))
}

func TestAWaitOnTestsGetsACardOfItsOwn(t *testing.T) {
	o := newOffice(t)
	o.policy.OwnerKeys = make([]ssh.PublicKey, 1)
	request := o.ready("first")
	o.move(request, life.Waiting, checks.Finding{Check: checks.Fence, Path: "ci/run", Waiting: true})
	o.wait(0)
	o.move(request, life.Waiting, checks.Finding{Check: checks.Tests, Message: "TestWords is gone.", Waiting: true})
	o.wait(0)
	cards := o.wantLabelled("decision", 2)
	wantWords(t, cards[1].Body.Body, "TestWords is gone.", fmt.Sprintf("landbot approve --tests --key FILE --repo %s wc-3 %s", o.Name(), request.SHA))
	o.wantOpen(false, cards[0].Number)
	o.wantOpen(true, cards[1].Number)
	o.move(request, life.Queued)
	o.wait(0)
	o.wantOpen(false, cards[1].Number)
}

func TestAStoppedEpicGoesToTheDesk(t *testing.T) {
	o := newOffice(t)
	refusal := checks.Finding{Check: checks.Scope, Message: "vault/policy is outside the scope."}
	o.move(o.ready("first"), life.Refused, refusal)
	o.wait(0)
	o.wantLabelled("decision", 0)
	o.move(o.ready("second"), life.Refused, refusal)
	o.wait(0)
	card := o.wantLabelled("decision", 1)[0]
	wantWords(t, card.Body.Body, "2 times in a row", refusal.Message)
	restart := o.ready("third")
	restart.Leads = true
	o.move(restart, life.New)
	o.wait(0)
	o.wantOpen(false, card.Number)
}

func TestAlertsBecomeCards(t *testing.T) {
	o := newOffice(t)
	alert := func(ctx context.Context, tx *store.Tx) error {
		for _, kind := range []life.EventKind{life.EventUnrecorded, life.EventRevertBlocked} {
			if err := tx.Log(ctx, life.Event{Repo: o.Name(), Kind: kind, Branch: "main", Commit: sha("bad"), Message: "trouble"}); err != nil {
				return err
			}
		}
		return tx.Pause(ctx, o.Name(), "trouble", time.Time{})
	}
	o.write(alert)
	o.wait(0)
	o.loseDatabase()
	o.write(alert)
	o.wait(0)
	o.wait(10 * time.Minute)
	cards := o.wantLabelled("action", 2)
	o.wantOpen(true, cards[0].Number, cards[1].Number)
	o.write(func(ctx context.Context, tx *store.Tx) error { return tx.Resume(ctx, o.Name()) })
	o.answer(cards[0], "That was me.")
	o.wait(poll)
	o.wantOpen(false, cards[0].Number, cards[1].Number)
}

func TestANewDatabaseFindsAnOldCardsAnswer(t *testing.T) {
	o := newOffice(t)
	o.ask("which spaces?")
	o.wait(0)
	o.answer(o.wantLabelled("decision", 1)[0], "Unicode ones.")
	o.loseDatabase()
	o.work(func(*life.Epic) {})
	o.wait(poll)
	o.wait(poll)
	o.wantSaid(o.thread, "Unicode ones.", 1)
}

func TestRemindersBackOff(t *testing.T) {
	o := newOffice(t)
	o.ask("which spaces?")
	o.wait(0)
	card := o.wantLabelled("decision", 1)[0]
	for _, step := range []struct {
		wait      time.Duration
		reminders int
	}{{59 * time.Minute, 0}, {time.Minute, 1}, {119 * time.Minute, 1}, {time.Minute, 2}, {100 * time.Hour, 3}, {time.Hour, 3}} {
		o.restart()
		o.wait(step.wait)
		o.wantSaid(card.Number, "Reminder", step.reminders)
	}
	_ = o.api.Close(t.Context(), card.Number)
	o.wait(100 * time.Hour)
	o.wantSaid(card.Number, "Reminder", 3)
	o.wantLabelled("decision", 1)
}

func TestWhatAnIdleDeskCosts(t *testing.T) {
	o := newOffice(t)
	wantCalls := func(calls, primary int, do func()) {
		t.Helper()
		before := o.fake().Counts()
		do()
		if spent := o.fake().Counts().Since(before); spent.Calls != calls || spent.Primary != primary {
			t.Errorf("it cost %+v, want %d calls and %d of the quota", spent, calls, primary)
		}
	}
	threePolls := func() {
		for range 6 {
			o.wait(poll / 2)
		}
	}
	o.wait(0)
	wantCalls(0, 0, threePolls)
	o.ask("first?", "second?")
	threePolls()
	threePolls()
	wantCalls(3, 0, threePolls)

	for _, card := range o.wantLabelled("decision", 2) {
		o.answer(card, "Yes.")
		o.desk.Heard([]forge.Event{{Kind: forge.EventIssue, Number: card.Number}})
		o.wait(0)
		o.wantOpen(false, card.Number)
	}
	wantCalls(0, 0, threePolls)
}

func TestAnEpicCannotFloodTheDesk(t *testing.T) {
	o := newOffice(t)
	o.ask("1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11")
	o.wait(0)
	o.wait(poll)
	o.wantSaid(o.thread, "hit the cap", 1)
	o.answer(o.wantLabelled("decision", 10)[0], "Yes.")
	o.wait(poll)
	o.wantLabelled("decision", 11)
}

func TestTheLastAnsweredCardUnblocksTheEpic(t *testing.T) {
	o := newOffice(t)
	o.ask("which format?")
	o.block("need vault/", o.moment())
	o.block("need a token", o.moment())
	o.wait(0)
	open, err := desk.OpenCards(t.Context(), o.desk.Store.Reader)
	if listed := open[o.desk.Repo]; err != nil || len(listed) != 1 || !strings.Contains(listed[0].Title, "which format?") || listed[0].URL == "" {
		t.Errorf("the open cards are %+v, %v", open, err)
	}
	for i, card := range o.wantLabelled("action", 2) {
		o.answer(card, "Here.")
		o.wait(poll)
		epic, _, err := o.desk.Store.Epic(t.Context(), o.desk.Repo, "wc-3")
		if want := []life.EpicState{life.EpicBlocked, life.EpicWorking}[i]; err != nil || epic.State != want {
			t.Errorf("after answer %d it is %s, %v", i+1, epic.State, err)
		}
	}
}
