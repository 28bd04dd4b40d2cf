package service

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"landbot/internal/config"
	"landbot/internal/server"
	"landbot/internal/server/admin"
	"landbot/internal/server/dashboard"
	"landbot/internal/server/metrics"
	"landbot/internal/server/notify"
)

// operation is what serves the people who run landbot: the admin port, metrics and notifications.
type operation struct {
	metrics  *metrics.Metrics
	settings atomic.Pointer[operationSettings]

	notifying sync.WaitGroup
	turn      sync.Mutex // a config's notifier starts once the one before has handed its events back
}

// operationSettings is the part of an operation that follows the config.
type operationSettings struct {
	token    config.Secret
	notifier *notify.Notifier
}

// startOperation comes before the first bot, whose forges it lends a transport.
func (s *Service) startOperation(ctx context.Context, cfg *config.Config) (err error) {
	if s.operation.metrics, err = metrics.New(ctx, s.deps.Store, s.bot.Load); err != nil {
		return err
	}
	s.deps.Transport = s.operation.metrics.Transport
	settings, err := s.operationSettings(ctx, cfg)
	s.operation.settings.Store(settings)
	return err
}

func (s *Service) operationSettings(ctx context.Context, cfg *config.Config) (*operationSettings, error) {
	token, err := admin.EnsureToken(cfg)
	if err != nil {
		return nil, err
	}
	notifier, err := notify.New(ctx, cfg, s.deps.Store, s.deps.Log, s.deps.Redactor)
	return &operationSettings{token: token, notifier: notifier}, err
}

// notify serves the sinks in force, in the background, until ctx ends.
func (o *operation) notify(ctx context.Context) {
	notifier := o.settings.Load().notifier
	o.notifying.Go(func() {
		o.turn.Lock()
		defer o.turn.Unlock()
		notifier.Run(ctx)
	})
}

func (s *Service) adminHandler() http.Handler {
	return server.Admin{
		Bot: s.bot.Load, Token: func() config.Secret { return s.operation.settings.Load().token },
		Store: s.deps.Store, Log: s.deps.Log, Metrics: s.operation.metrics.Handler(), Dashboard: dashboard.Handler(s.bot.Load, s.deps.Store, s.deps.Now),
	}.Handler()
}
