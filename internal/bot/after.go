package bot

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"landbot/internal/land/after"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// restackWithin is for how long after a landing the pull requests on its branch are retargeted
// unasked. Later only a READY does it, so that an old branch is left to those who still use it.
const restackWithin = time.Hour

// storedEpics is after.Epics for the server.
type storedEpics struct {
	store *store.Store
	repo  string
}

func (s storedEpics) Epic(ctx context.Context, id protocol.EpicID) (life.Epic, error) {
	epic, _, err := s.store.Epic(ctx, s.repo, id)
	return epic, err
}

func (s storedEpics) Lines(ctx context.Context, id protocol.EpicID) ([]life.Line, error) {
	return s.store.Lines(ctx, s.repo, id)
}

func (s storedEpics) On(ctx context.Context, number int) (protocol.EpicID, error) {
	requests, err := s.store.PullRequests(ctx, s.repo, number)
	for _, request := range slices.Backward(requests) {
		if request.Heeded {
			return request.Epic, err
		}
	}
	return "", err
}

func (p *parts) governs(branch string) bool { return p.policies.For(branch) != nil }

// graph is a fresh look at what the branch's requests are to land after.
func (b *branch) graph(ctx context.Context) (*after.Graph, error) {
	history, err := b.lander.Ledger(ctx)
	return &after.Graph{
		Branch: b.lander.Branch, Governs: b.governs, History: history, Epics: storedEpics{b.bot.Store, b.name}, Pulls: b.hosted,
	}, err
}

// restack retargets to this branch the pull requests that are stacked on work which has landed here.
// One that the forge will not retarget waits, and is tried again in the next pass.
func (b *branch) restack(ctx context.Context, requests []life.Request) error {
	stacked := slices.DeleteFunc(b.hosted.OpenPulls(), func(pull life.Pull) bool { return b.governs(pull.Base) })
	if len(stacked) == 0 || b.policy.Observe {
		return nil
	}
	history, err := b.lander.Ledger(ctx)
	if err != nil {
		return err
	}
	for _, pull := range stacked {
		landing, landed := after.Landed(history, b.hosted, pull.Base)
		asks := func(request life.Request) bool { return request.Number == pull.Number }
		if landed && (b.bot.Now().Sub(landing.Time) < restackWithin || slices.ContainsFunc(requests, asks)) {
			err := b.hosted.Retarget(ctx, pull.Number, b.lander.Branch)
			logging.Error(b.log.With(zap.Int("pull", pull.Number)), "retarget a stacked pull request", logging.Tag(logging.CodeForge, err))
		}
	}
	return nil
}
