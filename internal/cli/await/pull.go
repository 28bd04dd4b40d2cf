package await

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/protocol"
)

// Pull is the address of a pull request.
type Pull struct {
	Kind   config.ForgeKind
	server url.URL // of the forge's own pages
	repo   string  // owner/name
	number int
}

// PullAt addresses a pull request of owner/name, on the forge whose pages are below server.
func PullAt(kind config.ForgeKind, server url.URL, repo string, number int) Pull {
	return Pull{Kind: kind, server: server, repo: repo, number: number}
}

// ParseURL tells the forge by the URL: Gitea's have /pulls/, and GitHub's /pull/.
func ParseURL(text string) (Pull, error) {
	text = strings.Trim(text, "<>. \t\r\n")
	repoURL, number, isPull := protocol.PullNumber(text)
	location, err := url.Parse(repoURL)
	if !isPull || err != nil || strings.Count(location.Path, "/") < 2 {
		return Pull{}, errors.New("give a pull request's URL, like https://git.example.com/OWNER/NAME/pulls/7 or https://github.com/OWNER/NAME/pull/7")
	}
	segments := strings.Split(location.Path, "/")
	root, repo := strings.Join(segments[:len(segments)-2], "/"), strings.Join(segments[len(segments)-2:], "/")
	pull := Pull{Kind: config.GitHub, server: url.URL{Scheme: location.Scheme, Host: location.Host, Path: root}, repo: repo, number: number}
	host := strings.TrimPrefix(strings.ToLower(location.Host), "www.")
	switch {
	case IsGitHubsOwn(host):
		pull.server = url.URL{Scheme: "https", Host: host}
	case strings.Contains(strings.ToLower(text), strings.ToLower(location.EscapedPath())+"/pulls/"):
		pull.Kind = config.Gitea
	}
	return pull, nil
}

// IsGitHubsOwn reports whether GitHub itself runs a host, given in lower case.
func IsGitHubsOwn(host string) bool {
	return host == "github.com" || strings.HasSuffix(host, ".ghe.com")
}

func (p Pull) visit(token config.Secret, transport http.RoundTripper) (forge.Visitor, error) {
	return connect.Visit(p.Kind, p.server.String(), p.repo, token, transport)
}
