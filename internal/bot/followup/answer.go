package followup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/report"
)

// statusTries bounds the tries of a status, which a forge refuses for a sha that it does not have.
const statusTries = 6

// unknown stands for the digest of a text while a write may or may not have replaced it.
const unknown = "unknown"

// answer brings a request's pull request, status and reply up to date.
func (f *Followup) answer(ctx context.Context, key string) (time.Time, error) {
	// Read afresh: the requests before it may have taken long.
	request, found, err := f.Store.Request(ctx, f.Repo, key)
	if err != nil || !found || request.State == life.New {
		return time.Time{}, err
	}
	if request.Reply.Lingers.After(f.Now()) {
		return request.Reply.Lingers, nil
	}
	version, note := request.Version, request.Note
	err = f.findReply(ctx, &request)
	if err == nil {
		// In this order, whoever sees the pull request merged finds its reply, and with it the status.
		err = errors.Join(f.setStatus(ctx, &request), f.reply(ctx, &request), f.mark(ctx, &request))
	}
	if err == nil && request.Note != note {
		err = f.reply(ctx, &request)
	}
	awaitsMark := request.Merge != "" && !request.Reply.Marked
	request.Reply.RetryAt = (time.Time{})
	if (err != nil || awaitsMark) && !forge.IsRateLimit(err) {
		request.Reply.Failures++
		request.Reply.RetryAt = later(f.retryAt(request.Reply.Failures), request.Reply.Lingers)
	} else if err == nil {
		request.Reply.Failures = 0
	}
	return request.Reply.RetryAt, errors.Join(err, f.Store.EditRequest(context.WithoutCancel(ctx), f.Repo, key, func(stored *life.Request) {
		if stored.Reply.Writes > request.Reply.Writes {
			return
		}
		stored.Reply = request.Reply
		if request.Note != note {
			stored.Note = request.Note
		}
		if stored.Version != version {
			stored.Reply.RetryAt = time.Time{}
			return
		}
		stored.Unanswered = err != nil || awaitsMark
	}))
}

// errOvertaken means that two replicas believe for a moment that the repository is theirs.
var errOvertaken = errors.New("another replica is writing this reply")

// attempt notes a write before it is made, so that after a crash or a lost answer the next one
// waits for it to take effect, and looks for a comment that it may have made.
func (f *Followup) attempt(ctx context.Context, request *life.Request, write func() error) error {
	overtaken := errOvertaken
	err := f.Store.EditRequest(ctx, f.Repo, request.Key, func(stored *life.Request) {
		if stored.Reply.Writes == request.Reply.Writes {
			request.Reply.Writes++
			stored.Reply, overtaken = request.Reply, nil
			stored.Reply.Lingers = f.Now().Add(forge.Linger)
		}
	})
	if err = cmp.Or(err, overtaken); err != nil {
		return err
	}
	if err = write(); err != nil && !forge.IsRateLimit(err) && !errors.Is(err, forge.ErrNotFound) {
		request.Reply.Lingers = f.Now().Add(forge.Linger)
	}
	return err
}

// findReply finds a reply that an earlier life of landbot may have written.
func (f *Followup) findReply(ctx context.Context, request *life.Request) error {
	if request.Reply.ID != 0 || !request.Reply.Maybe {
		return nil
	}
	comment, found, err := f.find(ctx, request.Number, request.Key)
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	if marker, _ := report.ReadMarker(comment.Body); found {
		request.Reply.ID, request.Reply.Body = comment.ID, digest(comment.Body)
		if request.Recovered && marker.Answer != nil {
			request.Reply.Shown = marker.Answer.State
		}
	}
	return err
}

func (f *Followup) reply(ctx context.Context, request *life.Request) error {
	body := report.Reply(request.Answer)
	if request.Reply.Shown != request.State || request.State == life.Waiting {
		request.Reply.Shown = ""
	}
	if request.Reply.Shown != "" || request.Reply.Body == digest(body) {
		return nil
	}
	err := forge.ErrNotFound
	if request.Reply.ID != 0 {
		request.Reply.Body = unknown
		err = f.attempt(ctx, request, func() error { return f.API.EditComment(ctx, request.Reply.ID, body) })
	}
	if errors.Is(err, forge.ErrNotFound) {
		err = f.create(ctx, request, body)
	}
	if errors.Is(err, forge.ErrNotFound) {
		return nil // the pull request itself is gone
	}
	if err == nil {
		request.Reply.Body = digest(body)
	}
	return err
}

func (f *Followup) create(ctx context.Context, request *life.Request, body string) error {
	request.Reply.ID, request.Reply.Maybe = 0, true
	return f.attempt(ctx, request, func() (err error) {
		request.Reply.ID, err = f.API.Comment(ctx, request.Number, body)
		return err
	})
}

func (f *Followup) setStatus(ctx context.Context, request *life.Request) error {
	status := statusOf(*request)
	sum := digest(fmt.Sprint(status))
	unneeded := !request.Heeded || request.Reply.Shown == request.State || request.State == life.Withdrawn && request.Reply.Status == ""
	if unneeded || request.Reply.Status == sum {
		return nil
	}
	// A sha has one status, and it belongs to the newest READY.
	others, err := f.Store.PullRequests(ctx, f.Repo, request.Number)
	if err != nil {
		return err
	}
	for _, other := range others {
		if other.Heeded && other.SHA == request.SHA && other.Said.Compare(request.Said) > 0 && request.Merge == "" {
			return nil
		}
	}
	request.Reply.Status = unknown
	err = f.attempt(ctx, request, func() error { return f.API.SetStatus(ctx, request.SHA, status) })
	if err == nil || errors.Is(err, forge.ErrNotFound) || request.Head == "" && request.Reply.Failures >= statusTries {
		request.Reply.Status, err = sum, nil
	}
	return err
}

var statusStates = map[life.State]forge.CheckState{
	life.Queued: forge.Pending, life.Waiting: forge.Pending, life.Withdrawn: forge.Skipped,
	life.Refused: forge.Failure, life.Reverted: forge.Failure, life.Landed: forge.Success, life.Passed: forge.Success,
}

func statusOf(request life.Request) forge.Status {
	status := forge.Status{
		State: statusStates[request.State], Title: report.Headline(request.Answer), Summary: report.Summary(request.Answer), URL: request.PullURL,
	}
	for _, finding := range request.Findings {
		if finding.Path != "" {
			status.Annotations = append(status.Annotations, forge.Annotation{
				Path: finding.Path, Title: string(finding.Check), Message: finding.Message + "\n" + finding.Fix,
			})
		}
	}
	return status
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }
