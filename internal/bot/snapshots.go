package bot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/land"
	"landbot/internal/land/after"
	"landbot/internal/life"
)

// snapshots gathers the facts about a branch's open requests. What the forge does not answer
// becomes an unknown fact, for package life to judge; only the store's errors end a pass.
type snapshots struct {
	*parts
	policy   *config.Repo
	labelers map[int]labeler
}

// admitted is what package life decided about a branch's open requests, before git is asked.
type admitted struct {
	forLander []land.Request // in queue order
	byKey     map[string]admission
	outcomes  map[string]life.Outcome // of those that need no lander
	recalls   []admittedRecall
}

type admission struct {
	life.Admission
	request life.Request
}

func (s *snapshots) admit(ctx context.Context, requests []life.Request, policy life.Policy, graph *after.Graph) (admitted, error) {
	all, now := admitted{byKey: map[string]admission{}, outcomes: map[string]life.Outcome{}}, s.bot.Now()
	maps.DeleteFunc(s.labelers, func(number int, _ labeler) bool {
		return !slices.ContainsFunc(requests, func(request life.Request) bool { return request.Number == number })
	})
	var unjudged []int
	for _, request := range requests {
		if request.RetryAt.After(now) {
			s.schedule.lookIn(request.RetryAt.Sub(now))
			continue
		}
		snapshot, err := s.take(ctx, request)
		if err != nil {
			return all, err
		}
		decided := life.Admit(snapshot, policy, now)
		if decided.Findings != nil {
			all.outcomes[request.Key] = life.Outcome{Verdict: checks.VerdictOf(decided.Findings), Findings: decided.Findings}
			continue
		}
		forLander := s.forLander(ctx, snapshot, decided, now)
		if forLander.Unknown == nil {
			forLander.Needs, forLander.Unknown = graph.Needs(ctx, request.Epic, snapshot.Pull.Value)
		}
		if forge.IsRateLimit(forLander.Unknown) {
			return all, forLander.Unknown
		}
		all.forLander, all.byKey[request.Key] = append(all.forLander, forLander), admission{decided, request}
		if !forLander.Queued && forLander.Unknown == nil {
			unjudged = append(unjudged, request.Number)
		}
	}
	s.hosted.Prefetch(ctx, unjudged)
	slices.SortStableFunc(all.forLander, func(x, y land.Request) int {
		a, b := all.byKey[x.Key], all.byKey[y.Key]
		return cmp.Or(a.Place.Compare(b.Place), a.request.Said.Compare(b.request.Said))
	})
	return all, nil
}

func (s *snapshots) forLander(ctx context.Context, snapshot life.Snapshot, decided life.Admission, now time.Time) land.Request {
	request, pull := snapshot.Request, snapshot.Pull.Value
	forLander := land.Request{
		Key: request.Key, Stored: true, Epic: request.Epic, SHA: request.SHA, By: request.By, Pull: land.PullOf(pull),
		Briefs: decided.Briefs, Approval: decided.Approval, ClearsTests: decided.ClearsTests,
		Unknown: decided.Unknown, Overdue: decided.Overdue,
		Patient: request.State == life.New && now.Sub(request.Heard) < life.Lag,
		Queued:  request.State == life.Queued && !s.policy.Observe, Yielded: request.SetAside > 0,
	}
	if forLander.Unknown == nil {
		forLander.Rules, forLander.Unknown = s.hosted.Roles.Rules(ctx, s.policy, pull.OpenedBy())
	}
	return forLander
}

func (s *snapshots) take(ctx context.Context, request life.Request) (snapshot life.Snapshot, err error) {
	snapshot = life.Snapshot{Request: request, Unheard: s.intake.Unheard(request.Number, request.Epic)}
	if snapshot.Epic, _, err = s.bot.Store.Epic(ctx, s.name, request.Epic); err != nil {
		return snapshot, err
	}
	if snapshot.Lines, err = s.bot.Store.Lines(ctx, s.name, request.Epic); err != nil {
		return snapshot, err
	}
	snapshot.Pull = life.Read(s.hosted.Pull(ctx, request.Number))
	snapshot.Speakers = life.Read(s.speakers(ctx, snapshot.Voices()))
	snapshot.Labeler = life.Read(s.labeler(ctx, snapshot.Pull.Value))
	return snapshot, nil
}

func (s *snapshots) speakers(ctx context.Context, accounts []life.Account) (_ map[life.Account]life.Speaker, err error) {
	speakers := map[life.Account]life.Speaker{}
	for _, account := range accounts {
		if speakers[account], err = s.hosted.Roles.Speaker(ctx, s.policy, account); err != nil {
			return nil, err
		}
	}
	return speakers, nil
}

// labeler is who put the priority label on a pull request, as of its last change.
type labeler struct {
	account life.Account
	updated time.Time
}

// labeler finds out who labelled a pull request as urgent, since any writer can.
func (s *snapshots) labeler(ctx context.Context, pull forge.Pull) (life.Speaker, error) {
	at := slices.IndexFunc(pull.Labels, func(label string) bool { return strings.EqualFold(label, s.policy.PriorityLabel) })
	if at < 0 {
		delete(s.labelers, pull.Number)
		return life.Speaker{}, nil
	}
	known, found := s.labelers[pull.Number]
	if !found || !known.updated.Equal(pull.Updated) {
		account, err := s.api.Labeler(ctx, pull.Number, pull.Labels[at])
		if err != nil {
			return life.Speaker{}, err
		}
		known = labeler{account, pull.Updated}
		s.labelers[pull.Number] = known
	}
	return s.hosted.Roles.Speaker(ctx, s.policy, known.account)
}
