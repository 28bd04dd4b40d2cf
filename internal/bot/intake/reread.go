package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/store"
)

// recent is how far back the look before a push reads every comment, in the call that it makes
// anyway. An older line costs a read of its own thread.
const recent = 10 * time.Minute

// Reread is the look at the forge just before a push. It hears all that was said since the last
// poll, and ends each of the consents whose line is gone. Webhooks only make both happen sooner.
// The caller then judges by the store and Unheard whether its landing still stands.
func (in *Intake) Reread(ctx context.Context, consents []life.Consent) error {
	var news News
	defer func() { in.Tell(news) }()
	var reach time.Time
	for _, consent := range consents {
		if at := consent.Said.At; consent.Said.Text != 0 && in.Now().Sub(at) < recent && (reach.IsZero() || at.Before(reach)) {
			reach = at
		}
	}
	// A text that failed is unheard, which holds up just what it may concern.
	h, err := in.poll(ctx, reach, &news)
	if err != nil {
		return err
	}
	listed := map[int][]forge.Text{}
	for _, comment := range h.comments {
		listed[comment.Number] = append(listed[comment.Number], comment)
	}
	var gone []life.Consent
	for _, consent := range consents {
		held, err := in.holds(ctx, consent, listed[consent.Number])
		switch wait := settleForWebhook - h.now.Sub(consent.Said.At); {
		case err != nil:
			return err
		case held:
		case wait > 0:
			// A forge's lists can lag behind its webhooks.
			in.unheard.put(consent.Key, unheardText{number: consent.Pull, polled: true}, in.Now())
			news.pollIn(wait)
		default:
			gone = append(gone, consent)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	news.Spoke = true
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		for _, consent := range gone {
			if err := in.erase(ctx, tx, consent); err != nil {
				return err
			}
		}
		return nil
	})
}

// erase ends a consent, and forgets that its text held it, so that it is heard if it is put back.
func (in *Intake) erase(ctx context.Context, tx *store.Tx, consent life.Consent) error {
	for _, source := range consent.Sources() {
		heard, err := tx.Text(ctx, in.Stored, source)
		if at := slices.Index(heard.Lines, consent.Key); at >= 0 {
			heard.Lines, heard.Versions = slices.Delete(heard.Lines, at, at+1), nil
			err = tx.SaveText(ctx, in.Stored, source, heard)
		}
		if err != nil {
			return err
		}
	}
	keys := []string{consent.Key}
	return tx.Decide(ctx, in.Stored, life.Subject{Keys: keys}, func(book *life.Book) { book.Erase(keys) })
}

// holds reports whether a text still holds a line. It looks in the cheapest places first. A list of
// the whole repository's comments can skip one between its pages, so only the thread can say no.
func (in *Intake) holds(ctx context.Context, consent life.Consent, listed []forge.Text) (bool, error) {
	for _, read := range []func(context.Context, int) ([]forge.Text, error){
		func(context.Context, int) ([]forge.Text, error) { return listed, nil },
		in.knownPullTexts, in.API.Comments, in.bodyAndReviews,
	} {
		texts, err := read(ctx, consent.Number)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return false, err
		}
		if consent.HeldBy(texts) {
			return true, nil
		}
	}
	return false, nil
}

// knownPullTexts is the body and reviews of a pull request that the view keeps up to date.
func (in *Intake) knownPullTexts(ctx context.Context, number int) ([]forge.Text, error) {
	pull, known := in.Known(number)
	if !known {
		return nil, nil
	}
	reviews, err := in.ReviewsOf(ctx, number)
	texts := []forge.Text{pull.Body}
	for _, review := range reviews {
		texts = append(texts, review.Text)
	}
	return texts, err
}

// bodyAndReviews reads those of an issue, or of a pull request that the view does not have.
func (in *Intake) bodyAndReviews(ctx context.Context, number int) ([]forge.Text, error) {
	if _, known := in.Known(number); known {
		return nil, nil
	}
	issue, err := in.API.Issue(ctx, number)
	if !errors.Is(err, forge.ErrNotFound) {
		return []forge.Text{issue.Body}, err
	}
	if _, err := in.Pull(ctx, number); err != nil {
		return nil, err
	}
	return in.knownPullTexts(ctx, number)
}
