package intake

import (
	"context"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

// obey stores the effect of one line, and what landbot will answer.
func (in *Intake) obey(ctx context.Context, tx *store.Tx, line spoken) error {
	switch {
	case line.Verb == protocol.Ready && line.text.OnPull:
		return in.ready(ctx, tx, line)
	case line.Verb == protocol.Ready:
		return in.ignore(ctx, tx, line, checks.NotOnPull())
	case line.Fault != nil:
		return in.ignore(ctx, tx, line, checks.Misspoken(line.Line, "")...)
	case withdraws(line.Line):
		return in.withdraw(ctx, tx, line)
	case line.Verb == protocol.Approve:
		return in.approve(ctx, tx, line)
	}
	return in.brief(ctx, tx, line)
}

// ready makes a request of a READY line, or refuses it on the spot.
func (in *Intake) ready(ctx context.Context, tx *store.Tx, line spoken) error {
	findings := checks.Misspoken(line.Line, line.pull.URL)
	if line.text.Editor == "" {
		findings = append(findings, checks.UnknownEditor())
	} else {
		findings = append(findings, checks.Unauthorised(line.speaker, line.pull.Author)...)
	}
	if line.text.history && !line.pull.Open || line.text.old && len(findings) > 0 {
		return nil
	}
	request := in.newRequest(line.key, line.Epic, line.SHA, line.pull, line.speaker.Login, line.said)
	request.Leads, request.Heeded = line.speaker.Leads(), len(findings) == 0
	if line.Fault != nil && request.SHA == "" {
		request.SHA = object.ID(quote.Clip(strings.ToLower(line.Fault.Given), 70))
	}
	return in.open(ctx, tx, request, findings)
}

func (in *Intake) newRequest(key string, epic protocol.EpicID, sha object.ID, pull forge.Pull, by string, said life.Moment) life.Request {
	return life.Request{
		Repo: in.Repo, Answer: life.Answer{Key: key, Epic: epic, SHA: sha, Base: pull.Base},
		Number: pull.Number, PullURL: pull.URL, Author: pull.Author, Title: quote.Clip(pull.Title, 200),
		By: by, Said: said, Heard: in.Now(), Heeded: true,
	}
}

// open stores a request. The newest line wins, in whatever order they were heard.
func (in *Intake) open(ctx context.Context, tx *store.Tx, request life.Request, findings []checks.Finding) error {
	before, heardBefore, err := tx.Request(ctx, in.Repo, request.Key)
	if err != nil || heardBefore && (before.State.Open() || before.Merge != "") {
		return err
	}
	// A line that was edited away and back in takes its old reply over.
	request.Reply, request.Version = before.Reply, before.Version
	request.Reply.Shown = ""
	if reply, answered := in.written[request.Key]; answered && !heardBefore && reply.marker.Answer != nil {
		shown := *reply.marker.Answer
		request.Reply = life.Reply{ID: reply.id, Shown: shown.State}
		// Anyone with write access can edit a reply, so it is believed only where it lands nothing.
		if shown.State == life.Refused || shown.State == life.Withdrawn || shown.State == life.Passed {
			request.Note = shown.Note
			return tx.Move(ctx, &request, shown.State, shown.Findings)
		}
	}
	if len(findings) > 0 {
		return tx.Move(ctx, &request, life.Refused, findings)
	}
	overtaken, err := in.overtaken(ctx, tx, request)
	if err != nil {
		return err
	}
	if overtaken != "" {
		return tx.Withdraw(ctx, &request, overtaken)
	}
	if err := in.supersede(ctx, tx, request); err != nil {
		return err
	}
	return tx.Move(ctx, &request, life.New, nil)
}

// overtaken says why a request is out of date on arrival, if it is.
func (in *Intake) overtaken(ctx context.Context, tx *store.Tx, request life.Request) (string, error) {
	others, err := tx.PullRequests(ctx, in.Repo, request.Number)
	if err != nil {
		return "", err
	}
	for _, other := range others {
		if other.Heeded && other.Key != request.Key && other.Said.Compare(request.Said) > 0 {
			return life.NoteSuperseded, nil
		}
	}
	lines, err := tx.Lines(ctx, in.Repo, request.Epic)
	for _, line := range lines {
		if withdraws(line.Line) && reaches(line, request) {
			return life.NoteWithdrawnBy(line.By, string(line.Verb)), nil
		}
	}
	return "", err
}

func (in *Intake) supersede(ctx context.Context, tx *store.Tx, request life.Request) error {
	others, err := tx.PullRequests(ctx, in.Repo, request.Number)
	for _, other := range others {
		if err == nil && other.State.Open() && other.Key != request.Key {
			err = tx.Withdraw(ctx, &other, life.NoteSuperseded)
		}
	}
	return err
}

// erase withdraws the open requests whose lines their author took back.
func (in *Intake) erase(ctx context.Context, tx *store.Tx, keys []string) error {
	for _, key := range keys {
		request, found, err := tx.Request(ctx, in.Repo, key)
		if err == nil && found && request.State.Open() {
			err = tx.Withdraw(ctx, &request, life.NoteErased)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
