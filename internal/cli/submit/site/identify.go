package site

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"landbot/internal/cli/await"
	"landbot/internal/config"
)

const (
	probeTime  = 20 * time.Second
	probeBytes = 1 << 20
)

// Identify returns the first of the sites at which a forge answers, with its kind.
func Identify(ctx context.Context, sites []Site) (Site, error) {
	var failure error
	for _, site := range sites {
		kind, err := kindAt(ctx, site)
		if err == nil {
			site.Kind = kind
			return site, nil
		}
		failure = cmp.Or(failure, err)
	}
	return Site{}, failure
}

// kindAt needs a positive sign of either kind, lest an outage send one forge the other's token.
func kindAt(ctx context.Context, site Site) (config.ForgeKind, error) {
	if await.IsGitHubsOwn(site.Server.Host) && site.Server.Path == "" {
		return config.GitHub, nil
	}
	root := site.Server.String()
	gitea, err := probe(ctx, root+"/api/v1/version")
	switch {
	case err != nil:
		return "", err
	case gitea.status == http.StatusOK && gitea.Version != "",
		// One that serves only those who have signed in says so, and points at its API's description.
		gitea.status == http.StatusForbidden && (strings.HasSuffix(gitea.URL, "/api/swagger") || strings.Contains(gitea.Message, "signed in")):
		return config.Gitea, nil
	}
	github, err := probe(ctx, root+"/api/v3/meta")
	switch {
	case err != nil:
		return "", err
	case github.fromGitHub, github.Documentation != "", github.status == http.StatusOK && github.PasswordAuth != nil:
		return config.GitHub, nil
	case gitea.location != "":
		return "", fmt.Errorf("%s redirects to %s", root, strings.TrimSuffix(gitea.location, "/api/v1/version"))
	}
	return "", fmt.Errorf("%s answers like neither Gitea nor GitHub (%d)", root, gitea.status)
}

// sign is what an answer shows of the server that gave it.
type sign struct {
	Version       string `json:"version"`
	Message       string `json:"message"`
	URL           string `json:"url"`
	Documentation string `json:"documentation_url"`
	PasswordAuth  *bool  `json:"verifiable_password_authentication"`

	status     int
	location   string
	fromGitHub bool
}

func probe(ctx context.Context, address string) (sign, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return sign{}, err
	}
	client := http.Client{Timeout: probeTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return sign{}, fmt.Errorf("%s does not answer: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	header := response.Header
	found := sign{
		status: response.StatusCode, location: header.Get("Location"),
		fromGitHub: header.Get("X-GitHub-Request-Id")+header.Get("X-GitHub-Enterprise-Version") != "",
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, probeBytes)).Decode(&found) // a page that is no JSON shows nothing
	return found, nil
}
