package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/record"
	"landbot/internal/report"
	"landbot/internal/store"
)

func withdraws(line protocol.Line) bool {
	return line.Fault == nil && (line.Verb == protocol.Blocked || line.Verb == protocol.Paused || line.Verb == protocol.Cancel)
}

// reaches reports whether a withdrawal applies to a request of its epic.
func reaches(line life.Line, request life.Request) bool {
	return (line.Leads || strings.EqualFold(line.By, request.Author)) && line.Said.Compare(request.Said) > 0
}

func (s spoken) stored() life.Line {
	return life.Line{Line: s.Line, Key: s.key, Number: s.text.Number, By: s.speaker.Login, Leads: s.speaker.Leads(), Link: s.text.URL, Said: s.said}
}

var lineEvents = map[protocol.Verb]life.EventKind{
	protocol.Blocked: life.EventBlocked, protocol.Paused: life.EventPaused, protocol.Cancel: life.EventCancelled,
	protocol.Brief: life.EventBriefed, protocol.Grant: life.EventGranted, protocol.Approve: life.EventApproved,
}

// keep stores a line that takes effect, and logs it.
func (in *Intake) keep(ctx context.Context, tx *store.Tx, line spoken) error {
	if err := tx.SaveLine(ctx, in.Repo, line.stored()); err != nil || line.text.old {
		return err
	}
	return tx.Log(ctx, life.Event{
		Repo: in.Repo, Kind: lineEvents[line.Verb], Epic: line.Epic, Request: line.key, Number: line.text.Number,
		By: line.speaker.Login, SHA: line.SHA, URL: line.text.URL, Message: quote.Clip(line.Reason, 2000),
	})
}

// answer queues the one reply to a line, unless the forge has it already.
func (in *Intake) answer(ctx context.Context, tx *store.Tx, line spoken, body string, accepted bool) error {
	if _, answered := in.written[line.key]; answered || line.text.old {
		return nil
	}
	return tx.Notify(ctx, in.Repo, store.Notice{Key: line.key, Number: line.text.Number, Body: body, Accepted: accepted})
}

func (in *Intake) ignore(ctx context.Context, tx *store.Tx, line spoken, findings ...checks.Finding) error {
	return in.answer(ctx, tx, line, report.Ignored(line.Verb, findings...), false)
}

var withdrawnStates = map[protocol.Verb]life.EpicState{
	protocol.Blocked: life.EpicBlocked, protocol.Paused: life.EpicPaused, protocol.Cancel: life.EpicCancelled,
}

// withdraw ends the epic's open requests. It errs towards stopping: a line whose editor is
// unknown is taken as its author's, since anyone who can edit it could as well close the pull request.
func (in *Intake) withdraw(ctx context.Context, tx *store.Tx, line spoken) error {
	epic, known, err := tx.Epic(ctx, in.Repo, line.Epic)
	if err != nil {
		return err
	}
	worker := cmp.Or(line.pull.Author, epic.Worker)
	own := strings.EqualFold(worker, line.speaker.Login) || worker == "" && line.speaker.Worker
	if !own && !line.speaker.Leads() {
		return in.ignore(ctx, tx, line, checks.NotTheirs(line.speaker, "the epic's worker, a coordinator or an owner"))
	}
	requests, err := tx.EpicRequests(ctx, in.Repo, line.Epic)
	if err != nil {
		return err
	}
	outdated := false
	for _, request := range requests {
		outdated = outdated || request.Heeded && request.Said.Compare(line.said) > 0
		if request.State.Open() && reaches(line.stored(), request) {
			if err := tx.Withdraw(ctx, &request, life.NoteWithdrawnBy(line.speaker.Login, string(line.Verb))); err != nil {
				return err
			}
		}
	}
	anothers := known && !line.speaker.Leads() && epic.Worker != "" && !strings.EqualFold(epic.Worker, line.speaker.Login)
	tooLate := line.Verb == protocol.Cancel && epic.State == life.EpicLanded
	if outdated || anothers || tooLate || !line.speaker.Known() || line.text.history && line.text.OnPull && !line.pull.Open {
		return tx.SaveLine(ctx, in.Repo, line.stored())
	}
	if err := in.keep(ctx, tx, line); err != nil {
		return err
	}
	return tx.EditEpic(ctx, in.Repo, line.Epic, func(epic *life.Epic) {
		epic.State, epic.Reason, epic.Checks = withdrawnStates[line.Verb], quote.Clip(line.Reason, 2000), nil
		epic.Thread = line.text.Number
		if line.text.OnPull {
			Attach(epic, line.pull)
		}
	})
}

// approve keeps an owner's approval of one sha. With owner_keys only the signature counts,
// whoever posts it; without, nobody approves their own pull request.
func (in *Intake) approve(ctx context.Context, tx *store.Tx, line spoken) error {
	ownerKeys := in.governing(line.pull).OwnerKeys
	switch {
	case len(ownerKeys) > 0:
		if !record.VerifyApproval(ownerKeys, in.Name, string(line.Epic), line.SHA, line.Signature) {
			return in.ignore(ctx, tx, line, checks.Unsigned(in.Name, line.Line))
		}
	case line.text.Editor == "":
		return in.ignore(ctx, tx, line, checks.UnknownEditor())
	case !line.speaker.Owner:
		return in.ignore(ctx, tx, line, checks.NotTheirs(line.speaker, "an owner"))
	case strings.EqualFold(line.speaker.Login, line.pull.Author):
		return in.ignore(ctx, tx, line, checks.OwnApproval())
	}
	if err := in.keep(ctx, tx, line); err != nil {
		return err
	}
	return in.clearFalseAlarm(ctx, tx, line)
}

// clearFalseAlarm reopens the epic's newest READY if only the secrets check refused the approved sha.
func (in *Intake) clearFalseAlarm(ctx context.Context, tx *store.Tx, line spoken) error {
	requests, err := tx.EpicRequests(ctx, in.Repo, line.Epic)
	for _, request := range slices.Backward(requests) {
		if !request.Heeded {
			continue
		}
		if request.SHA != line.SHA || request.State != life.Refused || !checks.Only(checks.Secrets, request.Findings) {
			break
		}
		if overtaken, err := in.overtaken(ctx, tx, request); err != nil || overtaken != "" {
			return err
		}
		return tx.Move(ctx, &request, life.New, nil)
	}
	return err
}

// brief keeps a coordinator's brief or grant, and answers with the scope as it now reads.
func (in *Intake) brief(ctx context.Context, tx *store.Tx, line spoken) error {
	policy := in.governing(line.pull)
	switch {
	case !line.speaker.Leads():
		return in.ignore(ctx, tx, line, checks.NotTheirs(line.speaker, "a coordinator or an owner"))
	case line.text.Editor == "":
		return in.ignore(ctx, tx, line, checks.UnknownEditor())
	case len(policy.OwnerKeys) > 0 && strings.EqualFold(line.speaker.Login, line.pull.Author):
		return in.ignore(ctx, tx, line, checks.OwnBrief())
	}
	if err := in.keep(ctx, tx, line); err != nil {
		return err
	}
	assignment, briefed, err := in.assignment(ctx, tx, line.Epic)
	if err != nil {
		return err
	}
	if err := in.answer(ctx, tx, line, report.BriefRead(line.Line, assignment, briefed, policy.BriefLimit), true); err != nil {
		return err
	}
	if line.Verb != protocol.Brief || line.text.old {
		return nil
	}
	return tx.EditEpic(ctx, in.Repo, line.Epic, func(epic *life.Epic) {
		epic.Returns, epic.Stopped, epic.Thread = 0, false, line.text.Number
		if epic.State == life.EpicQueued || epic.State == life.EpicWaiting {
			return
		}
		if epic.Branch != assignment.Branch || !epic.State.Active() {
			epic.Number, epic.PullURL, epic.Head, epic.Questions = 0, "", "", nil
		}
		epic.State, epic.Branch, epic.Reason, epic.Checks, epic.HeadMoved = life.EpicWorking, assignment.Branch, "", nil, tx.Now
	})
}

// assignment is what an epic's briefs and grants come to, as far as the store can tell. The
// lander, which judges by them, asks git which have lapsed.
func (in *Intake) assignment(ctx context.Context, tx *store.Tx, epic protocol.EpicID) (protocol.Assignment, bool, error) {
	lines, err := tx.Lines(ctx, in.Repo, epic)
	if err != nil {
		return protocol.Assignment{}, false, err
	}
	requests, err := tx.EpicRequests(ctx, in.Repo, epic)
	var said []protocol.Line
	lapsed := 0
	for i, line := range lines {
		said = append(said, line.Line)
		if slices.ContainsFunc(requests, func(r life.Request) bool { return r.State == life.Landed && r.Said.Compare(line.Said) > 0 }) {
			lapsed = i + 1
		}
	}
	assignment, briefed := protocol.Assign(said, lapsed)
	return assignment, briefed, err
}

// Attach notes that a pull request holds an epic's work.
func Attach(epic *life.Epic, pull forge.Pull) {
	epic.Number, epic.PullURL, epic.Title, epic.Worker = pull.Number, pull.URL, quote.Clip(pull.Title, 200), pull.Author
	if !pull.Fork {
		epic.Branch = pull.Branch
	}
}
