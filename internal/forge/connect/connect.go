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

// Visit addresses owner/name on the forge at webURL with a user's own token, which may be empty.
func Visit(kind config.ForgeKind, webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Visitor, error) {
	if kind == config.GitHub {
		return github.Visit(webURL, name, token, transport)
	}
	return gitea.Visit(webURL, name, token, transport)
}

// Contribute is Visit for a worker who proposes work.
func Contribute(kind config.ForgeKind, webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Contributor, error) {
	if kind == config.GitHub {
		return github.Contribute(webURL, name, token, transport)
	}
	return gitea.Contribute(webURL, name, token, transport)
}
