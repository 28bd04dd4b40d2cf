// Package intake brings what users write on a forge to package life, which decides what it means.
// Webhooks say who wrote what; a poll finds what they miss. Hearing a text twice changes nothing.
package intake

import (
	"cmp"
	"context"
	"errors"
	"time"

	"landbot/internal/forge"
	"landbot/internal/land/hosted"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// deliveriesAtOnce bounds the webhooks in memory.
const deliveriesAtOnce = 200

// Intake listens to one repository. It is not safe for concurrent use.
type Intake struct {
	Stored string // its name, as the store knows it
	Name   string // as approvals are signed for it
	Store  *store.Store
	Forge  forge.Forge
	*hosted.Repo
	// Landings is what a branch says of an epic.
	Landings func(ctx context.Context, branch string, epic protocol.EpicID) ([]life.Landing, error)
	// IsOwn reports whether a webhook's repository id is this repository's.
	IsOwn func(ctx context.Context, id int64) (bool, error)
	// Tell is given the news of each hearing, also of one that failed halfway.
	Tell func(News)
	Now  func() time.Time

	answered    map[string]life.OwnComment // landbot's own comments in the last poll, by key
	unheard     unheard
	hasWebhooks bool
	strangers   allowance
	delays      allowance
}

// News is what a hearing found.
type News struct {
	Events []forge.Event // the webhooks, without their texts
	Spoke  bool          // a request or line was stored, or a reply is due
	Polled bool          // the poll that was asked for is done
	// PollIn, if set, is how soon a poll should come back for a text that it had to leave.
	PollIn time.Duration
	// failure is why a text had to stay for the next pass. It keeps no other text waiting.
	failure error
}

func (n *News) pollIn(wait time.Duration) { n.PollIn = min(cmp.Or(n.PollIn, wait), wait) }

// Hear takes in the stored webhooks and, in a poll, whatever changed on the forge. After an error,
// all that could be heard has been; what could not holds up only the requests that it may concern.
func (in *Intake) Hear(ctx context.Context, polling bool) error {
	var news News
	defer func() { in.Tell(news) }()
	if !polling {
		return cmp.Or(in.hearDeliveries(ctx, &news), news.failure)
	}
	_, err := in.poll(ctx, time.Time{}, &news)
	news.Polled = err == nil
	return cmp.Or(err, news.failure)
}

// Unheard is since when something that was said on a pull request, or about an epic, waits to be
// heard; or zero. It may be a CANCEL, so the request must not move until it has been.
func (in *Intake) Unheard(number int, epic protocol.EpicID) time.Time {
	return in.unheard.since(number, epic)
}

func (in *Intake) hearDeliveries(ctx context.Context, news *News) error {
	for after := int64(0); ; {
		deliveries, err := in.Store.Deliveries(ctx, in.Stored, after, deliveriesAtOnce)
		if err != nil || len(deliveries) == 0 {
			return err
		}
		in.hasWebhooks, after = true, deliveries[len(deliveries)-1].ID
		var done []int64
		for _, delivery := range deliveries {
			if err := in.hearEvent(ctx, delivery.Event, news); err != nil {
				news.failure = cmp.Or(news.failure, err)
				continue
			}
			delivery.Text = nil
			done, news.Events = append(done, delivery.ID), append(news.Events, delivery.Event)
		}
		if err := in.Store.Write(ctx, func(tx *store.Tx) error { return tx.DropDeliveries(ctx, done) }); err != nil {
			return err
		}
		if len(deliveries) < deliveriesAtOnce {
			return nil
		}
	}
}

func (in *Intake) hearEvent(ctx context.Context, event forge.Event, news *News) error {
	own, err := in.IsOwn(ctx, event.RepoID)
	if !own && err == nil {
		return nil // from a repository that had this name before
	}
	in.Notice(event)
	if event.Text != nil {
		version := life.Version{Text: *event.Text}
		if err != nil {
			in.unheard.add(version, in.Now())
			return err
		}
		return in.hear(ctx, version, news)
	}
	if event.Kind != forge.EventReview || err != nil {
		return err
	}
	// The payload has no review id. A stranger's review is left for the poll, which bounds its cost.
	speaker, err := in.Roles.Speaker(ctx, in.Policies.AnyRole(), life.Account{Login: event.Sender, ID: event.SenderID})
	if err != nil || !speaker.HasRole() {
		return err
	}
	reviews, err := in.ReviewsOf(ctx, event.Number)
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	for _, review := range reviews {
		if err == nil && review.Text.Editor != "" {
			err = in.hear(ctx, life.Version{Text: review.Text}, news)
		}
	}
	return err
}
