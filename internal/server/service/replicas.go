package service

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/store/replica"
)

// claimFolder finds this process a folder of its own. With SQLite that can only be data_dir.
func (s *Service) claimFolder(cfg *config.Config) (err error) {
	if cfg.Database != "" {
		s.folder, err = replica.ClaimFolder(cfg.DataDir)
	} else if s.folder, err = replica.ClaimDataDir(cfg.DataDir); errors.Is(err, replica.ErrRunning) {
		return fmt.Errorf("%w, and its SQLite database is already in use: stop that one, or set `database` to a PostgreSQL URL to run replicas", err)
	}
	if err == nil {
		s.deps.WorkDir = s.folder.Path
	}
	return err
}

// firstBot prepares the bot of the config that the service starts with, and joins the replicas.
func (s *Service) firstBot(ctx context.Context, cfg *config.Config) (*bot.Bot, error) {
	if cfg.Database != "" {
		s.deps.Peers = replica.New(string(cfg.Database), s.deps.Log, s.deps.Store.BusyRepos)
	}
	first, err := bot.New(cfg, s.deps)
	if err != nil || s.deps.Peers == nil {
		return first, err
	}
	return first, s.deps.Peers.Join(ctx, replica.KeysOf(first.PublicKey(), cfg.TrustedKeys))
}

// nextBot prepares the bot of a reloaded config, if its keys suit the other replicas.
func (s *Service) nextBot(cfg *config.Config) (*bot.Bot, error) {
	next, err := bot.New(cfg, s.deps)
	if err != nil || s.deps.Peers == nil {
		return next, err
	}
	return next, s.deps.Peers.Rekey(replica.KeysOf(next.PublicKey(), cfg.TrustedKeys))
}

// leave gives up the repositories and the folder.
func (s *Service) leave() {
	if s.deps.Peers != nil {
		s.deps.Peers.Leave()
	}
	if s.folder != nil {
		s.folder.Release()
	}
}
