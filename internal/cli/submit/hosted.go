package submit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// mostCorrections is how often a refusal may move the evidence: once for each of its two folders.
const mostCorrections = 2

func (s *submission) onForge(ctx context.Context) (Result, error) {
	h, t, err := s.connect(ctx)
	if err != nil {
		return Result{}, err
	}
	now, err := h.stand(ctx)
	if err == nil {
		now, err = h.outlast(ctx, now)
	}
	if err != nil {
		return Result{}, err
	}
	base, err := h.chooseBase(ctx, t, now.pull)
	if err != nil {
		return Result{}, err
	}
	if err := s.survey(ctx, t, base); err != nil {
		return Result{}, err
	}
	if err := s.learnLayout(now.answer); err != nil {
		return Result{}, err
	}
	for corrections := 0; ; corrections++ {
		result, err := h.ask(ctx, &now)
		if err != nil || result.Stage == Said || corrections == mostCorrections {
			return result, err
		}
		again, err := h.correct(ctx, result.Answer)
		if err != nil || !again {
			return result, err
		}
		now.answer = result.Answer
	}
}

// ask sees to it that a READY stands for the head, and waits for its answer.
func (h *hosted) ask(ctx context.Context, now *standing) (Result, error) {
	said, err := h.ensureReady(ctx, now)
	if err != nil {
		return Result{}, err
	}
	h.notes.release()
	result := h.result(Waited, now.answer)
	result.URL, result.Lines = now.pull.URL, h.lines(now.pull.URL)
	if !now.answer.State.Open() {
		return result, nil
	}
	if h.NoWait {
		result.Stage = Said
		return result, nil
	}
	waiter := h.waiter(now.pull)
	waiter.Said = said
	answer, err := waiter.WaitFor(ctx, h.Wait.Timeout)
	if err != nil && ctx.Err() == nil {
		return result, stop{fmt.Sprintf("READY was said, but its answer could not be read: %v.", err), fmt.Sprintf("Run `landbot wait %s`, or submit again.", now.pull.URL)}
	}
	if answer.State != "" {
		result.Answer = answer
	}
	result.Hints = h.hints(result.Answer)
	return result, nil
}

// ensureReady returns the id of the comment in which it said READY, or zero if one stood already.
func (h *hosted) ensureReady(ctx context.Context, now *standing) (int64, error) {
	stands, err := h.stands(ctx, *now)
	if err != nil {
		return 0, err
	}
	if !stands {
		if err := h.prepare(ctx, now); err != nil {
			return 0, err
		}
		if stands, err = h.stands(ctx, *now); err != nil {
			return 0, err
		}
	}
	if stands {
		h.tell("READY has been said for %s on %s.", h.head.Short(), now.pull.URL)
		return 0, h.sayAfter(ctx, *now)
	}
	if !now.pull.Open {
		if now.pull, err = h.open(ctx); err != nil {
			return 0, err
		}
	}
	if err := h.requireNoDraft(now.pull); err != nil {
		return 0, err
	}
	said, err := h.api.Comment(ctx, now.pull.Number, strings.Join(h.lines(now.pull.URL), "\n"))
	if err != nil {
		return 0, h.explain(err, "comment on the pull request")
	}
	h.tell("Said READY for %s on %s.", h.head.Short(), now.pull.URL)
	now.answer = h.unanswered()
	return said, nil
}

// prepare publishes the work. Tests take time, so it then reads again how things stand.
func (h *hosted) prepare(ctx context.Context, now *standing) (err error) {
	if err := h.requireNoDraft(now.pull); err != nil {
		return err
	}
	if err := h.requireWork(ctx); err != nil {
		return err
	}
	if err := h.publish(ctx); err != nil {
		return err
	}
	*now, err = h.stand(ctx)
	return err
}

// stands reports whether the head's request is open or has landed, so that another READY would
// only cost it its place. A revert stands too: only a new commit asks for that work again.
func (h *hosted) stands(ctx context.Context, now standing) (bool, error) {
	answer := now.answer
	if !answer.Epic.Is(h.epic) || answer.SHA != h.head {
		return false, nil
	}
	switch {
	case answer.State == life.Landed, answer.State == life.Reverted && !answer.Dropped:
		return true, nil
	case !now.pull.Open || !answer.State.Open() && answer.State != life.Passed:
		return false, nil
	}
	d, err := h.readDraft(ctx)
	return len(d.content) == 0 || len(d.pending) == 0, err
}

// sayAfter gives an open request its AFTER line alone, unless that was the last one said.
func (h *hosted) sayAfter(ctx context.Context, now standing) error {
	if len(h.After) == 0 || !now.answer.State.Open() {
		return nil
	}
	comments, err := h.api.Comments(ctx, now.pull.Number)
	if err != nil || slices.Equal(lastNeeds(comments, now.pull.Author, h.epic), h.After) {
		return h.explain(err, "read the pull request")
	}
	_, err = h.api.Comment(ctx, now.pull.Number, afterLine(h.epic, h.After))
	return h.explain(err, "comment on the pull request")
}

// lastNeeds is what a worker's newest AFTER line for the epic names, or nil if there is none.
func lastNeeds(comments []forge.Text, worker string, epic protocol.EpicID) (ids []string) {
	for _, comment := range comments {
		for _, line := range protocol.ParseText(comment.Body) {
			if comment.Author == worker && line.Verb == protocol.After && line.Epic.Is(epic) {
				ids = needsOf(line)
				if line.Fault != nil {
					ids = nil
				}
			}
		}
	}
	return ids
}
