// Package server is landbot's two HTTP ports: the public one for webhooks, health and runs' logs,
// and the admin one for the API, the dashboard and metrics.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot"
	"landbot/internal/forge"
	"landbot/internal/logging"
	"landbot/internal/store"
)

const (
	// MaxWebhookBytes limits a webhook's body. GitHub sends none that is larger.
	MaxWebhookBytes = 25 << 20
	// A body must be read whole before its signature can be checked, so anyone can make landbot hold
	// one. Only so many large ones are read at once.
	largeWebhookBytes = 1 << 20
	largeWebhooks     = 4
)

// Public serves webhooks, health and, with public_url, runs' logs. current is the bot under the config in force.
func Public(current func() *bot.Bot, db *store.Store, log *zap.Logger) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if db.Ping(ctx) != nil {
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	logs := newLogs(db, log)
	mux.HandleFunc("GET "+LogsPath+"{id...}", func(w http.ResponseWriter, r *http.Request) {
		if current().Config().PublicURL == "" {
			http.NotFound(w, r)
			return
		}
		logs.ServeHTTP(w, r)
	})
	large := make(chan struct{}, largeWebhooks)
	mux.HandleFunc("POST /webhooks/{forge}", func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 || r.ContentLength > largeWebhookBytes {
			select {
			case large <- struct{}{}:
				defer func() { <-large }()
			case <-time.After(2 * time.Second):
				http.Error(w, "too many large webhooks at once", http.StatusServiceUnavailable)
				return
			}
		}
		status, text := receive(w, r, current(), log)
		http.Error(w, text, status)
	})
	return mux
}

// receive stores a webhook before it is answered, and does no other work.
func receive(w http.ResponseWriter, r *http.Request, b *bot.Bot, log *zap.Logger) (status int, text string) {
	tooLarge := fmt.Sprintf("the body is over the limit of %d MiB", MaxWebhookBytes>>20)
	if r.ContentLength > MaxWebhookBytes {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxWebhookBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	if err != nil {
		return http.StatusBadRequest, "the body could not be read"
	}
	switch err := b.Deliver(r.Context(), r.PathValue("forge"), r.Header, body); {
	case err == nil:
		return http.StatusAccepted, "accepted"
	case errors.Is(err, bot.ErrUnknownForge):
		return http.StatusNotFound, "the config names no such forge"
	case errors.Is(err, forge.ErrSignature):
		return http.StatusUnauthorized, forge.ErrSignature.Error()
	case errors.Is(err, bot.ErrMalformed):
		logging.Error(log, "read a webhook", logging.Tag(logging.CodeWebhook, err))
		return http.StatusBadRequest, bot.ErrMalformed.Error()
	default:
		logging.Error(log, "store a webhook", err)
		return http.StatusServiceUnavailable, "the webhook could not be stored"
	}
}
