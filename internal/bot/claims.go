package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"landbot/internal/bot/intake"
	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/view"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// headStart is what the priority label is worth. It is bounded, so that no READY starves.
const headStart = time.Hour

type placedClaim struct {
	land.Request
	place time.Time
	said  life.Moment
}

// claims turns a branch's open requests into claims, in queue order. A request that cannot
// become one gets an outcome in held, or sits this pass out.
func (r *repo) claims(ctx context.Context, l *lane, requests []life.Request, held map[string]life.Outcome) ([]land.Request, error) {
	now := r.bot.Now()
	var placed []placedClaim
	var unjudged []int
	for _, request := range requests {
		if request.RetryAt.After(now) {
			r.lookIn(request.RetryAt.Sub(now))
			continue
		}
		if r.intake.Holds(request.Number, request.Epic) {
			continue
		}
		epic, _, err := r.bot.Store.Epic(ctx, r.name, request.Epic)
		if err != nil {
			return nil, err
		}
		if epic.Stopped && l.policy.MaxReturns() > 0 {
			held[request.Key] = life.Outcome{Verdict: checks.Waiting, Findings: []checks.Finding{checks.Stopped(epic.Returns)}}
			continue
		}
		findings, err := r.intake.Unauthorised(ctx, l.policy, request)
		if err == nil && len(findings) > 0 {
			held[request.Key] = life.Outcome{Verdict: checks.Refused, Findings: findings}
			continue
		}
		var claim placedClaim
		if err == nil {
			claim, err = r.claim(ctx, l.policy, request, now)
		}
		if _, limited := errors.AsType[*forge.RateLimitError](err); limited {
			return nil, err
		}
		if err != nil {
			held[request.Key] = life.Outcome{Err: err}
			continue
		}
		placed = append(placed, claim)
		if !claim.Queued {
			unjudged = append(unjudged, request.Number)
		}
	}
	r.view.Prefetch(ctx, unjudged)
	slices.SortStableFunc(placed, func(a, b placedClaim) int { return cmp.Or(a.place.Compare(b.place), a.said.Compare(b.said)) })
	claims := make([]land.Request, len(placed))
	for i, claim := range placed {
		claims[i] = claim.Request
	}
	return claims, nil
}

func (r *repo) claim(ctx context.Context, policy *config.Repo, request life.Request, now time.Time) (placedClaim, error) {
	pull, err := r.view.Pull(ctx, request.Number)
	if err != nil {
		return placedClaim{}, err
	}
	claim := placedClaim{said: request.Said, place: cmp.Or(request.Queued, now), Request: land.Request{
		Key: request.Key, Stored: true, Epic: request.Epic, SHA: request.SHA, By: request.By,
		Pull:    land.PullOf(pull),
		Patient: now.Sub(request.Heard) < intake.Lag && request.State == life.New,
		Queued:  request.State == life.Queued && !policy.Observe, Overdue: request.Failures >= tries, Yielded: request.SetAside > 0,
	}}
	if claim.Rules, err = r.site.roles.Rules(ctx, policy, pull.Author); err != nil {
		return placedClaim{}, err
	}
	if err := r.addLines(ctx, policy, pull, &claim.Request); err != nil {
		return placedClaim{}, err
	}
	urgent, err := r.hasPriority(ctx, policy, pull)
	if urgent {
		claim.place = claim.place.Add(-headStart)
	}
	return claim, err
}

// addLines gives a claim its briefs and its approval. Each is judged by today's config and by
// this pull request, since it may have been written under another, or elsewhere.
func (r *repo) addLines(ctx context.Context, policy *config.Repo, pull forge.Pull, claim *land.Request) error {
	lines, err := r.bot.Store.Lines(ctx, r.name, claim.Epic)
	if err != nil {
		return err
	}
	signed := len(policy.OwnerKeys) > 0
	for _, line := range lines {
		isBrief := line.Verb == protocol.Brief || line.Verb == protocol.Grant
		if !isBrief && (line.Verb != protocol.Approve || line.SHA != claim.SHA) {
			continue
		}
		speaker, err := r.site.roles.Speaker(ctx, policy, line.By)
		if err != nil {
			return err
		}
		own := strings.EqualFold(line.By, pull.Author)
		switch {
		case isBrief:
			if speaker.Leads() && (!own || !signed) {
				claim.Briefs = append(claim.Briefs, land.Brief{Key: line.Key, Line: line.Line, At: line.Said.At})
			}
		case signed && record.VerifyApproval(policy.OwnerKeys, r.naming.recorded, string(claim.Epic), claim.SHA, line.Signature):
			claim.Approval = &record.Approval{By: line.By, URL: line.Link, Signature: line.Signature}
		case !signed && speaker.Owner && !own:
			claim.Approval = &record.Approval{By: line.By, URL: line.Link}
		}
	}
	return nil
}

// labeler is who put the priority label on a pull request, as of its last change.
type labeler struct {
	login   string
	updated time.Time
}

// hasPriority reports whether a coordinator or owner labelled the pull request. Any writer can.
func (r *repo) hasPriority(ctx context.Context, policy *config.Repo, pull forge.Pull) (bool, error) {
	at := slices.IndexFunc(pull.Labels, func(label string) bool { return strings.EqualFold(label, policy.PriorityLabel) })
	if at < 0 {
		delete(r.labelers, pull.Number)
		return false, nil
	}
	known, found := r.labelers[pull.Number]
	if !found || !known.updated.Equal(pull.Updated) {
		account, err := r.api.Labeler(ctx, pull.Number, pull.Labels[at])
		if err != nil {
			return false, err
		}
		known = labeler{account.Login, pull.Updated}
		r.labelers[pull.Number] = known
	}
	speaker, err := r.site.roles.Speaker(ctx, policy, known.login)
	return speaker.Leads(), err
}

// liveHead is where git has a pull request's head.
func (r *repo) liveHead(pull forge.Pull) object.ID {
	if pull.Fork {
		return r.mirror.Refs()[mirror.PullRef(pull.Number)]
	}
	return r.mirror.Tip(pull.Branch)
}

func (r *repo) heads(pulls []forge.Pull) map[object.ID]int {
	heads := make(map[object.ID]int, len(pulls))
	for _, pull := range pulls {
		heads[r.liveHead(pull)] = pull.Number
	}
	return heads
}

// confirm is the last look before a push: at the forge, at webhooks that came meanwhile, and at
// what an admin may have done.
func (r *repo) confirm(ctx context.Context, claims []land.Request) (bool, error) {
	landing := make([]view.Landing, len(claims))
	for i, claim := range claims {
		landing[i] = view.Landing{Number: claim.Pull.Number, SHA: claim.SHA}
	}
	if stands, err := r.view.Confirm(ctx, claims[0].Pull.Base, landing); err != nil || !stands {
		return false, err
	}
	if interrupted, err := r.intake.Interrupted(ctx, claims); err != nil || interrupted {
		return false, err
	}
	for _, claim := range claims {
		if request, _, err := r.bot.Store.Request(ctx, r.name, claim.Key); err != nil || !request.State.Open() {
			return false, err
		}
	}
	paused, err := r.paused(ctx)
	return !paused, err
}
