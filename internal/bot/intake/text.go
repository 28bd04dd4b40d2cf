package intake

import (
	"context"
	"errors"
	"slices"
	"strings"

	"landbot/internal/forge"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

// errEarly means that a polled text is left for now. Its webhook may still come and name its editor,
// or may have come already, with a newer version of the same second.
var errEarly = errors.New("its webhook may still come")

// hear lets a version of a text take effect. One that cannot, for whatever reason, is noted as unheard.
func (in *Intake) hear(ctx context.Context, version life.Version, news *News) error {
	return in.hearUnless(ctx, version, false, news)
}

// hearUnless is hear, except that it returns errEarly for an early text that changes a line.
func (in *Intake) hearUnless(ctx context.Context, version life.Version, early bool, news *News) error {
	speaker, err := in.take(ctx, version, early, news)
	// A stranger must not be able to hold a request up by writing about it.
	if err != nil && (!errors.Is(err, errEarly) || speaker.HasRole() || in.opened(speaker, version.Number)) {
		in.unheard.add(version, in.Now())
	}
	if err != nil && !errors.Is(err, errEarly) && !forge.IsRateLimit(err) {
		return errors.Join(err, in.tellDelay(ctx, version, news))
	}
	return err
}

// tellDelay says once, under a READY that has failed to be heard for a while, that it is not lost.
// Its writer may be a stranger: that is often just what cannot be found out.
func (in *Intake) tellDelay(ctx context.Context, version life.Version, news *News) error {
	overdue := in.Now().Sub(in.unheard[version.Source()].since) >= life.PatienceUnanswered
	ready := slices.ContainsFunc(protocol.ParseText(version.Body), func(line protocol.Line) bool { return line.Verb == protocol.Ready })
	if !overdue || !ready || !version.OnPull || version.Old || !in.delays.allows(in.Now(), version.Number, "") {
		return nil
	}
	news.Spoke = true
	notice := store.Notice{Key: life.Key(version.Source(), "delayed"), Number: version.Number, Body: report.Delayed()}
	return in.Store.Write(ctx, func(tx *store.Tx) error { return tx.Notify(ctx, in.Stored, notice) })
}

// opened reports whether someone is the author of an open pull request, which they may withdraw without a role.
func (in *Intake) opened(speaker life.Speaker, number int) bool {
	pull, _ := in.Known(number)
	return pull.Open && speaker.Is(pull.OpenedBy())
}

func (in *Intake) take(ctx context.Context, version life.Version, early bool, news *News) (speaker life.Speaker, err error) {
	source := version.Source()
	self, err := in.Forge.Self(ctx)
	if err != nil {
		return speaker, err
	}
	if strings.EqualFold(version.Author, self) {
		delete(in.unheard, source)
		return speaker, nil
	}
	known, err := in.Store.Heard(ctx, in.Stored, version)
	if err != nil {
		return speaker, err
	}
	difference := life.Compare(known, version)
	if difference.Empty() {
		return speaker, in.passOver(ctx, version, known, difference.Next)
	}
	if speaker, err = in.Roles.Speaker(ctx, in.Policies.AnyRole(), version.SaidBy()); err != nil {
		return speaker, err
	}
	if early {
		return speaker, errEarly
	}
	hearing, err := in.prepare(ctx, life.Hearing{Version: version, Difference: difference, Speaker: speaker, Answered: in.answered})
	if err == nil {
		err = in.Store.Write(ctx, func(tx *store.Tx) error { return in.store(ctx, tx, hearing) })
	}
	if err == nil {
		news.Spoke = news.Spoke || hearing.Heeded || len(hearing.Erased) > 0
		delete(in.unheard, source)
	}
	return speaker, err
}

// passOver deals with a version that changes no line. Unless it is older, nothing is left to hear.
func (in *Intake) passOver(ctx context.Context, version life.Version, known, next life.Heard) error {
	source := version.Source()
	if !version.Polled && !known.Updated.IsZero() && next.Updated.After(known.Updated) {
		delete(in.unheard, source)
		return in.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveText(ctx, in.Stored, source, next) })
	}
	// A late webhook says nothing about a newer version that a poll has seen.
	if version.Polled || !in.unheard[source].polled {
		delete(in.unheard, source)
	}
	return nil
}

// prepare looks up all that the lines need, so that deciding takes no I/O.
func (in *Intake) prepare(ctx context.Context, h life.Hearing) (_ life.Hearing, err error) {
	h.Heeded = len(h.Added) > 0 && (h.Speaker.HasRole() || in.opened(h.Speaker, h.Number) && h.OnlyWithdraws() ||
		in.strangers.allows(in.Now(), h.Number, h.Speaker.Login))
	if h.Heeded && h.OnPull {
		if err := in.SyncPulls(ctx); err != nil {
			return h, err
		}
		if h.Pull, err = in.Pull(ctx, h.Number); err != nil {
			return h, err
		}
		if h.Speaker, err = in.Roles.Speaker(ctx, in.Policies.OrFirst(h.Pull.Base), h.Speaker.Account); err != nil {
			return h, err
		}
	}
	h.Policy, h.Landings = terms.Life(in.Name, in.Policies.OrFirst(h.Pull.Base)), map[string][]life.Landing{}
	for _, line := range h.Added {
		lapses := h.Speaker.Leads() && (life.Line{Line: line.Line}).Assigns() || h.Speaker.HasRole() && line.Verb == protocol.After
		if lapses && err == nil {
			h.Landings[line.Epic.Key()], err = in.Landings(ctx, h.Pull.Base, line.Epic)
		}
	}
	return h, err
}

// store writes the lines' effects, their answers and the text together.
func (in *Intake) store(ctx context.Context, tx *store.Tx, h life.Hearing) error {
	var responses []life.Response
	err := tx.Decide(ctx, in.Stored, h.Subject(), func(book *life.Book) {
		book.Hear(h)
		responses = book.Changes().Responses
	})
	for _, response := range responses {
		if err == nil {
			body := report.Response(response, in.Policies.OrFirst(h.Pull.Base).BriefLimit)
			err = tx.Notify(ctx, in.Stored, store.Notice{Key: response.Key, Number: response.Number, Body: body, Accepted: response.Findings == nil})
		}
	}
	if err == nil && h.Speaker.TookFrom != 0 {
		err = in.noteTakenName(ctx, tx, h)
	}
	if err != nil {
		return err
	}
	return tx.SaveText(ctx, in.Stored, h.Source(), h.Next)
}
