// Package intake turns what users write on a forge into authorised requests and lines. Webhooks
// say who wrote what; a poll finds what they miss. Hearing a text twice changes nothing.
package intake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/view"
	"landbot/internal/land"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

// Lag is how long landbot waits in silence for a webhook or a push that may be on its way.
const Lag = 60 * time.Second

// deliveriesAtOnce bounds the webhooks in memory.
const deliveriesAtOnce = 200

// Intake listens to one repository. It is not safe for concurrent use.
type Intake struct {
	Repo     string         // as the store knows it
	Name     string         // as approvals are signed for it
	Policies []*config.Repo // the config's entries for it, in order; at least one
	Store    *store.Store
	Forge    forge.Forge
	API      forge.Repo
	View     *view.View
	Roles    *Roles
	Now      func() time.Time

	// written holds the markers of landbot's own comments in the last poll, by key.
	written map[string]ownComment
	// unheard holds the texts with protocol lines that wait for a webhook, or for an error to pass.
	unheard      map[string]unheardText
	hasWebhooks  bool
	lastDelivery int64
	strangers    allowance
}

type ownComment struct {
	id       int64
	marker   report.Marker
	unedited bool
}

type unheardText struct {
	number int
	epics  []protocol.EpicID
	since  time.Time
	polled bool
}

// News is what a pass of the intake found.
type News struct {
	Events []forge.Event // the webhooks, without their texts
	Spoke  bool          // a request or line was stored, or a reply is due
	// PollIn, if set, is how soon a poll should come back for a text that it had to leave.
	PollIn time.Duration
	// Failure is why a text had to stay for the next pass. It keeps no other text waiting.
	Failure error
}

// Hear takes in the stored webhooks and, in a poll, whatever changed on the forge.
func (in *Intake) Hear(ctx context.Context, polling bool) (News, error) {
	var (
		news  News
		found harvest
		err   error
	)
	if in.unheard == nil {
		in.unheard = map[string]unheardText{}
	}
	// Read first and heard last: so landbot knows its own earlier replies before it hears
	// anything, and a text's webhook has its say before the poll does.
	if polling {
		if found, err = in.gather(ctx); err != nil {
			return news, err
		}
	}
	if err = in.hearDeliveries(ctx, &news); err == nil && polling {
		err = in.hearHarvest(ctx, found, &news)
	}
	return news, err
}

// Holds reports whether something was said on a pull request, or about an epic, that has not
// been heard yet. It may be a CANCEL, so the request must not move until it has.
func (in *Intake) Holds(number int, epic protocol.EpicID) bool {
	for _, text := range in.unheard {
		if text.number == number || slices.ContainsFunc(text.epics, epic.Is) {
			return true
		}
	}
	return false
}

// Interrupted reports whether a webhook that came during this pass says something about one of
// these claims, or takes a line back, and so must be heard before they land.
func (in *Intake) Interrupted(ctx context.Context, claims []land.Request) (bool, error) {
	deliveries, err := in.Store.Deliveries(ctx, in.Repo, in.lastDelivery, 10*deliveriesAtOnce)
	for _, delivery := range deliveries {
		if delivery.Text == nil {
			continue
		}
		concerns := func(line protocol.Line) bool {
			return slices.ContainsFunc(claims, func(c land.Request) bool { return c.Epic.Is(line.Epic) })
		}
		known, err := in.Store.Text(ctx, in.Repo, sourceOf(*delivery.Text))
		if err != nil {
			return false, err
		}
		_, _, erased := compare(known, utterance{Text: *delivery.Text})
		if len(erased) == 0 && !slices.ContainsFunc(protocol.ParseText(delivery.Text.Body), concerns) {
			continue
		}
		if speaker, err := in.Roles.Speaker(ctx, in.anyRole(), delivery.Sender); err != nil || speaker.Known() {
			return true, err
		}
	}
	return false, err
}

func (in *Intake) hearDeliveries(ctx context.Context, news *News) error {
	for after := int64(0); ; {
		deliveries, err := in.Store.Deliveries(ctx, in.Repo, after, deliveriesAtOnce)
		if err != nil || len(deliveries) == 0 {
			return err
		}
		in.hasWebhooks, after = true, deliveries[len(deliveries)-1].ID
		in.lastDelivery = max(in.lastDelivery, after)
		var done []int64
		for _, delivery := range deliveries {
			if err := in.hearEvent(ctx, delivery.Event, news); err != nil {
				news.Failure = cmp.Or(news.Failure, err)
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
	in.View.Notice(event)
	if event.Text != nil {
		_, err := in.hear(ctx, utterance{Text: *event.Text}, news)
		return err
	}
	if event.Kind != forge.EventReview {
		return nil
	}
	// The payload has no review id. A stranger's review is left for the poll, which bounds its cost.
	speaker, err := in.Roles.Speaker(ctx, in.anyRole(), event.Sender)
	if err != nil || !speaker.Known() {
		return err
	}
	reviews, err := in.View.ReviewsOf(ctx, event.Number)
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	for _, review := range reviews {
		if err == nil && review.Text.Editor != "" {
			_, err = in.hear(ctx, utterance{Text: review.Text}, news)
		}
	}
	return err
}

// anyRole is a policy in which everyone has each role that they have on any branch.
func (in *Intake) anyRole() *config.Repo {
	var all config.Repo
	for _, policy := range in.Policies {
		all.Workers = append(all.Workers, policy.Workers...)
		all.Coordinators = append(all.Coordinators, policy.Coordinators...)
		all.Owners = append(all.Owners, policy.Owners...)
	}
	return &all
}

// PolicyFor is the policy for a branch, or nil if no entry governs it.
func (in *Intake) PolicyFor(branch string) *config.Repo {
	for _, policy := range in.Policies {
		if policy.HasBranch(branch) {
			return policy
		}
	}
	return nil
}
