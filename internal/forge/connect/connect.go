// Package connect makes the client for a kind of forge.
package connect

import (
	"net/http"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/internal/forge/github"
)

// adapter makes the clients for one API.
type adapter struct {
	connect    func(config.Forge, http.RoundTripper) (forge.Forge, error)
	visit      func(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Visitor, error)
	contribute func(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Contributor, error)
}

var adapters = map[config.API]adapter{
	config.GiteaAPI:  {asForge(gitea.New), gitea.Visit, gitea.Contribute},
	config.GitHubAPI: {asForge(github.New), github.Visit, github.Contribute},
}

func asForge[F forge.Forge](connect func(config.Forge, http.RoundTripper) (F, error)) func(config.Forge, http.RoundTripper) (forge.Forge, error) {
	return func(settings config.Forge, transport http.RoundTripper) (forge.Forge, error) {
		return connect(settings, transport)
	}
}

// New does no I/O. A nil transport is the default one.
func New(settings config.Forge, transport http.RoundTripper) (forge.Forge, error) {
	return adapters[settings.Kind.Product().API].connect(settings, transport)
}

// Visit addresses owner/name on the forge at webURL with a user's own token, which may be empty.
func Visit(kind config.ForgeKind, webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Visitor, error) {
	return adapters[kind.Product().API].visit(webURL, name, token, transport)
}

// Contribute is Visit for a worker who proposes work.
func Contribute(kind config.ForgeKind, webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Contributor, error) {
	return adapters[kind.Product().API].contribute(webURL, name, token, transport)
}
