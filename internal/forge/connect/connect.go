// Package connect makes the client for a configured forge.
package connect

import (
	"net/http"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/internal/forge/github"
)

// New does no I/O. A nil transport is the default one.
func New(settings config.Forge, transport http.RoundTripper) (forge.Forge, error) {
	if settings.Kind == config.GitHub {
		return github.New(settings, transport)
	}
	return gitea.New(settings, transport)
}
