package intake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// utterance is one version of a text, and how landbot came by it.
type utterance struct {
	forge.Text
	polled  bool
	early   bool // its webhook may still come
	history bool // it was there before landbot first looked
	old     bool // and had been for long
}

// spoken is a line, and all that is known about where it stands.
type spoken struct {
	protocol.Line
	key     string
	said    life.Moment
	text    utterance
	speaker checks.Speaker
	pull    forge.Pull // the zero Pull on an issue
}

func sourceOf(text forge.Text) string { return fmt.Sprintf("%s/%d", text.Kind, text.ID) }

func momentOf(text forge.Text, index int) life.Moment {
	moment := life.Moment{At: text.Updated.UTC(), Index: index}
	if text.Kind != forge.TextBody {
		moment.Text = text.ID
	}
	return moment
}

// Key identifies a request or line by its parts. It leaves the repository's name out, so that it
// survives a rename.
func Key(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))[:20]
}

// LineKey identifies a line by its text and its meaning. A reply hides it.
func LineKey(text forge.Text, line protocol.Line) string {
	line.Epic = protocol.EpicID(line.Epic.Key())
	if line.Verb == protocol.Ready && line.Fault == nil {
		// Filling in the url of a `pending` line makes no new request; correcting a wrong one does.
		if _, number, named := protocol.PullNumber(line.URL); !named || number == text.Number {
			line.URL = ""
		}
	}
	meaning, _ := json.Marshal(line) // plain data cannot fail to encode
	return Key(fmt.Sprint(text.Number), sourceOf(text), string(meaning))
}

// hear acts on what a version of a text adds to the version before. It reports whether it had
// to leave that for later.
func (in *Intake) hear(ctx context.Context, u utterance, news *News) (left bool, err error) {
	source := sourceOf(u.Text)
	self, err := in.Forge.Self(ctx)
	if err != nil || strings.EqualFold(u.Author, self) {
		return err != nil, err
	}
	known, err := in.Store.Text(ctx, in.Repo, source)
	if err != nil {
		return true, err
	}
	next, fresh, erased := compare(known, u)
	if len(fresh)+len(erased) == 0 {
		if u.polled || !isNewer(known, next) {
			in.forgetUnheard(source, u, known)
			return false, nil
		}
		delete(in.unheard, source)
		return false, in.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveText(ctx, in.Repo, source, next) })
	}
	speaker, err := in.Roles.Speaker(ctx, in.anyRole(), cmp.Or(u.Editor, u.Author))
	if err == nil && !u.early {
		err = in.act(ctx, u, speaker, fresh, erased, next, news)
	}
	if err == nil && !u.early {
		delete(in.unheard, source)
		return false, nil
	}
	if err != nil || speaker.Known() {
		waiting := unheardText{number: u.Number, since: cmp.Or(in.unheard[source].since, time.Now()), polled: u.polled}
		for _, line := range fresh {
			waiting.epics = append(waiting.epics, line.Epic)
		}
		in.unheard[source] = waiting
	}
	return true, err
}

// forgetUnheard lets go of a text once a version that is at least as new brings nothing to hear.
func (in *Intake) forgetUnheard(source string, u utterance, known life.Heard) {
	if u.polled || !u.Updated.Before(known.Updated) && !in.unheard[source].polled {
		delete(in.unheard, source)
	}
}

// counting keeps the lines of a text that get an answer. Of those that say how a pull request's
// work stands, the last wins; a near miss is answered only if the text has nothing better.
// It also lists the keys of all its READY lines, so that one which lost is not new once it stands alone.
func counting(text forge.Text) (directives []spoken, readyKeys []string) {
	var status, miss *spoken
	for i, line := range protocol.ParseText(text.Body) {
		said := spoken{Line: line, key: LineKey(text, line), said: momentOf(text, i)}
		_, number, named := protocol.PullNumber(line.URL)
		if line.Verb == protocol.Ready && line.Fault == nil {
			readyKeys = append(readyKeys, said.key)
		}
		switch {
		case line.Verb == protocol.Brief || line.Verb == protocol.Grant || line.Verb == protocol.Approve:
			if !slices.ContainsFunc(directives, func(other spoken) bool { return other.key == said.key }) {
				directives = append(directives, said)
			}
		case line.Fault != nil || named && number != text.Number:
			miss = &said
		case status != nil && !status.Epic.Is(line.Epic) && status.Verb != protocol.Ready:
			directives, status = append(directives, *status), &said // another epic's withdrawal stands
		case status != nil && !status.Epic.Is(line.Epic) && line.Verb != protocol.Ready:
			directives = append(directives, said)
		default:
			status = &said
		}
	}
	if last := cmp.Or(status, miss); last != nil {
		directives = append(directives, *last)
	}
	return directives, readyKeys
}

// compare finds the lines that a version adds and the keys of those that it drops. A version that
// is older than the one known, or that was heard before, does neither.
func compare(known life.Heard, u utterance) (next life.Heard, fresh []spoken, erased []string) {
	lines, readyKeys := counting(u.Text)
	next = life.Heard{Updated: u.Updated, Lines: readyKeys}
	for _, line := range lines {
		next.Lines = append(next.Lines, line.key)
		if !slices.Contains(known.Lines, line.key) {
			fresh = append(fresh, line)
		}
	}
	slices.Sort(next.Lines)
	next.Lines = slices.Compact(next.Lines)
	version := Key(next.Lines...)
	if u.Updated.Equal(known.Updated) {
		next.Versions = known.Versions
	}
	// A poll shows a text as it is now, so only a webhook can be a repeat.
	if u.Updated.Before(known.Updated) || !u.polled && slices.Contains(next.Versions, version) {
		return known, nil, nil
	}
	next.Versions = append(slices.Clone(next.Versions), version)
	return next, fresh, slices.DeleteFunc(slices.Clone(known.Lines), func(key string) bool { return slices.Contains(next.Lines, key) })
}

func isNewer(known, next life.Heard) bool {
	return !known.Updated.IsZero() && next.Updated.After(known.Updated)
}

// act looks up what the lines need from the forge, then stores their effects and the text together.
func (in *Intake) act(ctx context.Context, u utterance, anywhere checks.Speaker, fresh []spoken, erased []string, next life.Heard, news *News) error {
	if u.Editor == "" && in.vouchedFor(fresh) {
		u.Editor = u.Author
	}
	speaker, pull := anywhere, forge.Pull{}
	heeded := anywhere.Known() || in.strangers.allows(in.Now(), u.Number, speaker.Login)
	if !heeded && u.OnPull {
		// A bot or colleague without a role may still withdraw their own pull request.
		heeded = slices.ContainsFunc(in.View.OpenPulls(), func(p forge.Pull) bool {
			return p.Number == u.Number && strings.EqualFold(p.Author, speaker.Login)
		}) && !slices.ContainsFunc(fresh, func(line spoken) bool { return !withdraws(line.Line) })
	}
	if heeded && u.OnPull {
		err := in.View.SyncPulls(ctx)
		if err != nil {
			return err
		}
		if pull, err = in.View.Pull(ctx, u.Number); err != nil {
			return err
		}
		if speaker, err = in.Roles.Speaker(ctx, in.governing(pull), speaker.Login); err != nil {
			return err
		}
	}
	news.Spoke = news.Spoke || heeded
	if !speaker.Known() {
		fresh = fresh[max(0, len(fresh)-1):] // one answer at most
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		for _, line := range fresh {
			line.text, line.speaker, line.pull = u, speaker, pull
			if heeded {
				if err := in.obey(ctx, tx, line); err != nil {
					return err
				}
			}
		}
		if err := tx.Revoke(ctx, in.Repo, erased); err != nil {
			return err
		}
		if u.Editor != "" && (speaker.Leads() || strings.EqualFold(speaker.Login, pull.Author)) {
			if err := in.erase(ctx, tx, erased); err != nil {
				return err
			}
		}
		return tx.SaveText(ctx, in.Repo, sourceOf(u.Text), next)
	})
}

// vouchedFor reports whether landbot's own untouched answers show that it once accepted these lines.
func (in *Intake) vouchedFor(lines []spoken) bool {
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line spoken) bool {
		answer := in.written[line.key]
		return !answer.unedited || !answer.marker.Accepted
	})
}

// governing is the policy for a pull request's base, or else the repository's first.
func (in *Intake) governing(pull forge.Pull) *config.Repo {
	return cmp.Or(in.PolicyFor(pull.Base), in.Policies[0])
}
