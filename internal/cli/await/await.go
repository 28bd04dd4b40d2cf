// Package await is `landbot wait`: with only a worker's forge token, it follows a pull request
// until its newest READY has an outcome.
package await

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
	"landbot/internal/report"
)

const (
	// patience is how many polls in a row may find no forge at the start, or be denied later on.
	patience = 4
	// closedPatience, in polls, lets the reply to an implied READY come after the merge shows.
	closedPatience = 10
	slowestTry     = time.Minute
	maxStatusReads = 10 // in one poll
)

// Waiter follows one pull request.
type Waiter struct {
	Pull     Pull
	Token    config.Secret
	Bot      string        // landbot's login; empty: whoever sets its status
	Interval time.Duration // between polls; they slow to a fifth of that rate while nothing changes
	Progress func(string)  // is told of each change
	Said     int64         // the id of a comment that has just said READY: no earlier line's answer counts
}

// Wait returns the outcome or, when ctx ends first, how the READY last stood: its state is New if
// it had no reply, and empty if there was none. An error means that the forge could not be read.
func (w Waiter) Wait(ctx context.Context) (life.Answer, error) {
	api, err := w.Pull.visit(w.Token, nil)
	if err != nil {
		return life.Answer{}, err
	}
	r := &reader{Pull: w.Pull, api: api}
	var (
		last                        life.Answer
		reached                     bool
		said                        string
		failures, steady, closedFor int
		failure                     = errors.New("the forge did not answer in time")
	)
	say := func(text string) {
		steady++
		if text != said {
			said, steady = text, 0
			w.Progress(text)
		}
	}
	for {
		answer, closed, err := w.look(ctx, r)
		pause := w.Interval + min(time.Duration(steady)*w.Interval/10, 4*w.Interval)
		limit, limited := errors.AsType[*forge.RateLimitError](err)
		switch {
		case err == nil && report.VerdictOf(answer).Verdict != checks.Waiting:
			return answer, nil
		case err == nil && closed && answer.State == "" && closedFor >= closedPatience:
			return answer, errors.New("the pull request is closed, and has no READY line")
		case err == nil:
			last, reached, failures = answer, true, 0
			if closed {
				closedFor++
			}
			say(Standing(answer) + cause(answer))
		case ctx.Err() != nil:
		case limited:
			failure, pause = err, max(pause, min(time.Until(limit.Until), time.Hour))
			say(err.Error() + "; waiting")
		default:
			failures++
			if hopeless(err, reached, failures) {
				return last, err
			}
			failure, pause = err, min(w.Interval<<min(failures-1, 6), slowestTry)
			say(err.Error() + "; trying again")
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if !reached {
				return last, failure
			}
			return last, nil
		}
	}
}

// Look reads once how the newest READY stands, in the terms of Wait.
func (w Waiter) Look(ctx context.Context) (life.Answer, error) {
	api, err := w.Pull.visit(w.Token, nil)
	if err != nil {
		return life.Answer{}, err
	}
	answer, _, err := w.look(ctx, &reader{Pull: w.Pull, api: api})
	return answer, err
}

// hopeless tells a wrong URL or token from an outage, which is ridden out once the forge has answered.
func hopeless(err error, reached bool, failures int) bool {
	if _, refused := errors.AsType[denied](err); refused || errors.Is(err, errElsewhere) {
		return !reached || failures >= patience
	}
	return !reached && failures >= patience
}

// Standing says in one line how a READY without an outcome stands.
func Standing(answer life.Answer) string {
	switch answer.State {
	case "":
		return "The pull request has no READY line yet."
	case life.New:
		return quote.OneLine(fmt.Sprintf("landbot has not answered the READY of %s yet.", answer.Epic))
	}
	return quote.OneLine(report.Headline(answer))
}

// cause is the start of the first finding. A wait can be endless, as after a slip in an AFTER line,
// and the ids of its checks do not show that.
func cause(answer life.Answer) string {
	if len(answer.Findings) == 0 {
		return ""
	}
	first, _, _ := strings.Cut(answer.Findings[0].Message, "\n")
	return " " + first
}

func (w Waiter) look(ctx context.Context, r *reader) (_ life.Answer, closed bool, err error) {
	t, err := r.thread(ctx)
	if err != nil {
		return life.Answer{}, false, err
	}
	replies := t.replies()
	if w.Bot == "" && r.bot == "" {
		if r.bot, err = findBot(ctx, r, replies); err != nil {
			return life.Answer{}, false, err
		}
	}
	bot := cmp.Or(w.Bot, r.bot)
	believed := slices.DeleteFunc(replies, func(candidate reply) bool { return !believes(r.Kind, bot, candidate) })
	if w.Said != 0 {
		return t.standingOf(w.Said, believed), t.closed, nil
	}
	return t.standing(believed), t.closed, nil
}

// findBot names the author of the oldest reply who also set the landbot status on its sha, or nobody.
func findBot(ctx context.Context, r *reader, replies []reply) (string, error) {
	setters := map[object.ID][]string{}
	for _, candidate := range replies {
		commit, whole := object.ParseID(string(candidate.SHA))
		if _, asked := setters[commit]; whole && !asked && len(setters) < maxStatusReads {
			logins, err := r.statusAuthors(ctx, commit)
			setters[commit] = logins
			if err != nil {
				return "", err
			}
		}
		if author := candidate.comment.Author; slices.Contains(setters[commit], author) {
			return author, nil
		}
	}
	return "", nil
}

// believes reports whether a reply is landbot's, as far as a worker can tell. bot is empty while
// no status shows who that is: a near miss gets none, and not every GitHub token may read one.
func believes(kind config.ForgeKind, bot string, candidate reply) bool {
	switch author, appSuffix := candidate.comment.Author, kind.Product().AppSuffix; {
	case bot != "":
		return strings.EqualFold(author, bot) || strings.EqualFold(author, bot+appSuffix)
	case appSuffix != "":
		return strings.HasSuffix(author, appSuffix)
	}
	return candidate.State == life.Refused || candidate.State == life.Withdrawn
}
