// Package service is `landbot serve`: it opens the store and the ports, runs a bot under the
// config in force, and shuts down cleanly.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/logging"
	"landbot/internal/server"
	"landbot/internal/server/admin"
	"landbot/internal/store"
	"landbot/internal/store/replica"
)

// Options is what a service needs beside its config.
type Options struct {
	Log    io.Writer
	Reload <-chan os.Signal // each value reads the config again
	Now    func() time.Time // default: the machine's clock
	// Connect, if set, makes each forge's client. The demo brings a forge of its own.
	Connect func(config.Forge, http.RoundTripper) (forge.Forge, error)
}

// Service is a server whose store and ports are open.
type Service struct {
	options Options
	deps    bot.Deps
	bot     atomic.Pointer[bot.Bot]
	public  net.Listener
	admin   net.Listener
	folder  *replica.Folder

	operation operation
}

// Start opens all that can fail to open. Run closes it.
func Start(ctx context.Context, cfg *config.Config, options Options) (_ *Service, err error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	redactor := &logging.Redactor{}
	redactor.Hide(cfg.Secrets())
	s := &Service{options: options, deps: bot.Deps{Log: logging.New(options.Log, redactor), Redactor: redactor, Now: options.Now}}
	defer func() {
		if err != nil {
			s.close()
			err = errors.New(redactor.Redact(err.Error()))
		}
	}()
	if err := s.claimFolder(cfg); err != nil {
		return nil, err
	}
	if s.deps.Store, err = store.Open(ctx, string(cfg.Database), cfg.DataDir); err != nil {
		return nil, err
	}
	s.deps.Store.Now, s.deps.Store.Logged, s.deps.Connect = options.Now, s.logEvent, options.Connect
	s.deps.Store.LogLink = s.logLink
	if err := s.startOperation(ctx, cfg); err != nil {
		return nil, err
	}
	first, err := s.firstBot(ctx, cfg)
	if err != nil {
		return nil, err
	}
	s.bot.Store(first)
	if s.public, err = net.Listen("tcp", cfg.Listen); err != nil {
		return nil, fmt.Errorf("listen: %w", err)
	}
	if s.admin, err = net.Listen("tcp", cfg.AdminListen); err != nil {
		return nil, fmt.Errorf("admin_listen: %w", err)
	}
	return s, nil
}

// PublicURL is where webhooks are served.
func (s *Service) PublicURL() string { return "http://" + s.public.Addr().String() }

// AdminURL is where the dashboard and the API are served.
func (s *Service) AdminURL() string { return "http://" + s.admin.Addr().String() }

// logLink prefers the public port, where a worker needs no token.
func (s *Service) logLink(id string) string {
	return cmp.Or(s.bot.Load().Config().PublicURL, admin.URLOf(s.admin.Addr().String())) + server.LogsPath + id
}

func (s *Service) close() {
	defer s.leave()
	for _, listener := range []net.Listener{s.public, s.admin} {
		if listener != nil {
			_ = listener.Close()
		}
	}
	if s.deps.Store != nil {
		logging.Error(s.deps.Log, "close the database", logging.Tag(logging.CodeStore, s.deps.Store.Close()))
	}
}

// Run serves until ctx ends. Webhooks that are being stored, and a push that has begun, finish first.
func (s *Service) Run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer s.close()
	defer s.pruneDaily(ctx)()
	defer s.listen(ctx, s.public, server.Public(s.bot.Load, s.deps.Store, s.deps.Log))()
	defer s.listen(ctx, s.admin, s.adminHandler())()
	defer s.operation.notifying.Wait()
	defer stop() // or after a panic, the waits above would never end
	s.deps.Log.Info("serving", zap.String("webhooks", s.PublicURL()), zap.String("dashboard", s.AdminURL()))
	for ctx.Err() == nil {
		s.runUntilReloaded(ctx)
	}
	s.deps.Log.Info("stopped")
}

// listen serves a port in the background, and returns what shuts it down.
func (s *Service) listen(ctx context.Context, listener net.Listener, handler http.Handler) (shutDown func()) {
	httpServer := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: zap.NewStdLog(s.deps.Log), BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() {
		if err := httpServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logging.Error(s.deps.Log, "serve HTTP", err)
		}
	}()
	return func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if httpServer.Shutdown(grace) != nil {
			_ = httpServer.Close()
		}
	}
}
