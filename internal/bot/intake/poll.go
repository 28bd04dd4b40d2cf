package intake

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/internal/store"
)

const (
	// firstReach is how far back the first poll of a repository reads.
	firstReach = 30 * 24 * time.Hour
	// oldNews is the age from which the first poll answers only READY lines on open pull requests.
	oldNews = 24 * time.Hour
	// A forge's clock has seconds only, so an edit in a text's first second leaves no trace but its
	// webhook. A polled text settles before it is believed: longer where webhooks are known to come.
	settleAlone      = 3 * time.Second
	settleForWebhook = 10 * time.Second
)

// cursor is the time, by the forge's clock, from which texts may still be unheard. It stays the
// same while nothing happens, so that an idle poll repeats its requests to the letter.
const cursor = store.Cursor

// harvest is the texts that one poll read.
type harvest struct {
	texts    []forge.Text // those that changed, in the order in which they did
	comments []forge.Text // all that were listed, also those before since
	since    time.Time
	now      time.Time // by the forge's clock
	first    bool
}

// poll hears the stored webhooks, and what changed on the forge since the last poll. It lists
// comments from reach on, if that is set and earlier.
func (in *Intake) poll(ctx context.Context, reach time.Time, news *News) (harvest, error) {
	// Read first and heard last: so landbot knows its own earlier replies before it hears
	// anything, and a text's webhook has its say before the poll does.
	h, err := in.gather(ctx, reach)
	if err = cmp.Or(err, in.hearDeliveries(ctx, news)); err == nil {
		err = in.hearHarvest(ctx, h, news)
	}
	return h, err
}

func (in *Intake) gather(ctx context.Context, reach time.Time) (harvest, error) {
	since, err := cursor.Load(ctx, in.Store.Reader, in.Stored)
	if err != nil {
		return harvest{}, err
	}
	h := harvest{since: since, first: since.IsZero()}
	if h.first {
		h.since = in.Now().Add(-firstReach).Truncate(time.Second)
	}
	if reach.IsZero() || reach.After(h.since) {
		reach = h.since
	}
	if h.comments, h.now, err = in.API.CommentsSince(ctx, reach); err != nil {
		return harvest{}, err
	}
	in.SetClock(h.now)
	if err := in.recognise(ctx, h.comments); err != nil {
		return harvest{}, err
	}
	h.texts = slices.DeleteFunc(slices.Clone(h.comments), func(comment forge.Text) bool { return comment.Updated.Before(h.since) })
	issues, err := in.API.Issues(ctx, forge.IssueFilter{Since: h.since})
	if err != nil && !errors.Is(err, forge.ErrNotFound) { // a repository can have issues turned off
		return harvest{}, err
	}
	for _, issue := range issues {
		h.texts = append(h.texts, issue.Body)
	}
	texts, err := in.pullTexts(ctx, h.since)
	h.texts = append(h.texts, texts...)
	slices.SortStableFunc(h.texts, func(a, b forge.Text) int { return a.Moment(0).Compare(b.Moment(0)) })
	return h, err
}

// pullTexts lists the bodies and reviews of the open pull requests that changed.
func (in *Intake) pullTexts(ctx context.Context, since time.Time) ([]forge.Text, error) {
	if err := in.SyncPulls(ctx); err != nil {
		return nil, err
	}
	var texts []forge.Text
	var numbers []int
	for _, pull := range in.OpenPulls() {
		if !pull.Updated.Before(since) {
			texts, numbers = append(texts, pull.Body), append(numbers, pull.Number)
		}
	}
	in.Prefetch(ctx, numbers)
	for _, number := range numbers {
		reviews, err := in.ReviewsOf(ctx, number)
		if forge.IsRateLimit(err) || ctx.Err() != nil {
			return nil, err
		}
		// Otherwise one pull request's failure must not deafen the poll to all the others. Nothing
		// lands on it meanwhile, since the review check reads the same list.
		for _, review := range reviews {
			texts = append(texts, review.Text)
		}
	}
	return texts, nil
}

// recognise notes landbot's own comments. With the database gone, they are all that says which
// lines were answered already, and how.
func (in *Intake) recognise(ctx context.Context, comments []forge.Text) error {
	self, err := in.Forge.Self(ctx)
	in.answered = map[string]life.OwnComment{}
	for _, comment := range comments {
		if !strings.EqualFold(comment.Author, self) {
			continue
		}
		if marker, found := report.ReadMarker(comment.Body); found {
			in.answered[marker.Key] = life.OwnComment{ID: comment.ID, Answer: marker.Answer, Accepted: marker.Accepted, Unedited: comment.Editor != ""}
		}
	}
	return err
}

func (in *Intake) hearHarvest(ctx context.Context, h harvest, news *News) error {
	settle := settleAlone
	if in.hasWebhooks {
		settle = settleForWebhook
	}
	newest, unfinished := time.Time{}, h.now.Add(-settleAlone)
	stillThere := map[string]bool{}
	for _, text := range h.texts {
		source := text.Source()
		stillThere[source] = true
		age := h.now.Sub(text.Updated)
		if waiting, found := in.unheard[source]; found && text.Editor == "" {
			age = max(age, in.Now().Sub(waiting.since)) // anything on a pull request renews its body's date
		}
		patience := settle
		if text.Editor == "" {
			patience = life.Lag
		}
		wait := patience - age
		version := life.Version{Text: text, Polled: true, History: h.first, Old: h.first && age > oldNews}
		err := in.hearUnless(ctx, version, wait > 0, news)
		if err != nil && text.Updated.Before(unfinished) {
			unfinished = text.Updated
		}
		left, awaited := in.unheard[source]
		if err != nil && !errors.Is(err, errEarly) {
			// It may hold a request up, so it is tried again before the next poll, ever more slowly.
			news.failure, wait = cmp.Or(news.failure, err), max(settleAlone, in.Now().Sub(left.since))
		}
		if err != nil && awaited {
			news.pollIn(wait)
		}
		newest = later(newest, text.Updated.Add(time.Second))
	}
	maps.DeleteFunc(in.unheard, func(source string, text unheardText) bool { return text.polled && !stillThere[source] })
	if newest.After(unfinished) {
		newest = unfinished
	}
	if next := later(h.since, newest); !next.Equal(h.since) || h.first {
		return cursor.Save(ctx, in.Store, in.Stored, next)
	}
	return nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
