package service

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/logging"
)

// runUntilReloaded runs the current bot until ctx ends, or a good config takes its place.
func (s *Service) runUntilReloaded(ctx context.Context) {
	current := s.bot.Load()
	for _, warning := range current.Config().Warnings() {
		s.deps.Log.Warn("config", zap.String("warning", warning))
	}
	running, stop := context.WithCancel(ctx)
	s.operation.notify(running)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		current.Run(running)
	}()
	defer func() { stop(); <-stopped }()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.options.Reload:
		}
		next, err := s.reload(ctx, current.Config())
		if err == nil {
			s.bot.Store(next)
			s.deps.Log.Info("config reloaded")
			return
		}
		logging.Error(s.deps.Log, "the new config is not valid; the old one stays in force", logging.Tag(logging.CodeConfig, err))
	}
}

func (s *Service) reload(ctx context.Context, old *config.Config) (*bot.Bot, error) {
	cfg, err := config.Load(old.Path)
	if err != nil {
		return nil, err
	}
	s.deps.Redactor.Hide(append(old.Secrets(), cfg.Secrets()...))
	if cfg.Listen != old.Listen || cfg.AdminListen != old.AdminListen || cfg.DataDir != old.DataDir || cfg.Database != old.Database {
		return nil, errors.New("listen, admin_listen, data_dir and database change only with a restart")
	}
	settings, err := s.operationSettings(ctx, cfg)
	if err != nil {
		return nil, err
	}
	next, err := s.nextBot(cfg)
	if err == nil {
		s.operation.settings.Store(settings)
	}
	return next, err
}
