package desk

import (
	"context"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// cause is something that needs an owner.
type cause struct {
	name
	text report.Issue
	// said is when it was last brought up, by the forge's clock. After its card was closed, that
	// calls for a new one.
	said time.Time
}

func (c cause) label() string {
	if c.Kind == kindQuestion || c.Kind == kindFence || c.Kind == kindTests || c.Kind == kindStopped {
		return labelDecision
	}
	return labelAction
}

// needs reports whether the cause calls for a card, given the last one that it had.
func (c cause) needs(last entry) bool {
	return last.Number == 0 || !last.open() && (last.Obsolete || c.said.After(last.Closed))
}

func questionCause(subject report.Subject, question protocol.Question) cause {
	return cause{name: newName(kindQuestion, subject.Epic, gist(question.Text)), text: subject.QuestionCard(question)}
}

// standing is all that the store knows of an epic.
type standing struct {
	life.Epic
	policy   *config.Repo
	requests []life.Request // the heeded ones
	lines    []life.Line
}

func (p *pass) standingOf(ctx context.Context, epic life.Epic) (s standing, err error) {
	s.Epic = epic
	if s.policy, err = p.policyOf(ctx, epic); err != nil {
		return s, err
	}
	if s.requests, err = p.Store.EpicRequests(ctx, p.Repo, epic.ID); err != nil {
		return s, err
	}
	s.requests = slices.DeleteFunc(s.requests, func(r life.Request) bool { return !r.Heeded })
	s.lines, err = p.Store.Lines(ctx, p.Repo, epic.ID)
	return s, err
}

func (s standing) subject() report.Subject { return report.Subject{Epic: s.ID, Thread: s.Thread} }

// causes lists what an active epic needs an owner for, silence aside.
func (s standing) causes(repoName string) []cause {
	causes := slices.Concat(s.approvals(repoName), s.stopped(), s.blocked())
	for _, question := range s.Questions[:min(len(s.Questions), maxEntries)] {
		causes = append(causes, questionCause(s.subject(), question))
	}
	return causes
}

// approvals has a cause for each approval that a request waits for.
func (s standing) approvals(repoName string) (causes []cause) {
	if len(s.policy.OwnerKeys) == 0 {
		repoName = ""
	}
	for _, request := range s.requests {
		if request.State != life.Waiting {
			continue
		}
		subject := report.Subject{Epic: s.ID, Thread: request.Number}
		ask := func(k kind, text report.Issue) {
			causes = append(causes, cause{newName(k, s.ID, string(request.SHA)), text, request.Said.At})
		}
		var paths []string
		for _, finding := range request.Findings {
			if finding.Check == checks.Fence && finding.Path != "" {
				paths = append(paths, finding.Path)
			}
		}
		if len(paths) > 0 {
			ask(kindFence, subject.FenceCard(request.SHA, paths, repoName))
		}
		if findings := request.TestsToApprove(); len(findings) > 0 {
			ask(kindTests, subject.TestsCard(request.SHA, findings, repoName))
		}
	}
	return causes
}

func (s standing) stopped() []cause {
	if !s.Stopped || s.policy.MaxReturns() == 0 {
		return nil
	}
	var last life.Request
	for _, request := range s.requests {
		if request.State == life.Refused || request.State == life.Reverted {
			last = request
		}
	}
	return []cause{{newName(kindStopped, s.ID), s.subject().StoppedCard(s.Returns, last.Answer), last.Said.At}}
}

// blocked has a cause for each reason that was given since the epic last moved on.
func (s standing) blocked() (causes []cause) {
	if s.State != life.EpicBlocked {
		return nil
	}
	for _, line := range slices.Backward(s.lines) {
		// The store also keeps lines that changed nothing, such as another worker's.
		counts := line.Leads || strings.EqualFold(line.By, s.Worker) || s.Worker == "" && strings.HasPrefix(line.Reason, strings.TrimSuffix(s.Reason, "…"))
		if !counts || line.Verb != protocol.Brief && line.Verb != protocol.Answer && line.Directs() {
			continue
		}
		readySince := slices.ContainsFunc(s.requests, func(r life.Request) bool { return r.Said.Compare(line.Said) > 0 })
		if line.Verb != protocol.Blocked || readySince || len(causes) == maxEntries {
			break
		}
		causes = append(causes, cause{newName(kindBlocked, s.ID, gist(line.Reason)), s.subject().BlockedCard(line.Reason), line.Said.At})
	}
	slices.Reverse(causes)
	return causes
}

// keeps reports whether a card stands although causes does not list it.
func (s standing) keeps(c *card) bool {
	return slices.ContainsFunc(s.requests, func(r life.Request) bool {
		if c.Kind == kindFence || c.Kind == kindTests { // a READY for the same sha that has no verdict yet
			unjudged := r.State == life.New || r.State == life.Waiting && slices.Contains(checks.Deciding(r.Findings), checks.Retry)
			return unjudged && newName(c.Kind, s.ID, string(r.SHA)).Cause == c.Cause
		}
		// A question outlives the landing that brought it.
		return c.Kind == kindQuestion && r.Handoff != nil && (r.Merge != "" || r.State.Open()) &&
			slices.ContainsFunc(r.Handoff.Questions, func(q protocol.Question) bool { return newName(kindQuestion, s.ID, gist(q.Text)).Cause == c.Cause })
	})
}
