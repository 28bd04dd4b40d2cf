// Package site works out, from a git remote or a URL, which forge and repository are meant. It
// never holds a token: which one a forge gets depends on its answer.
package site

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"landbot/internal/cli/await"
	"landbot/internal/config"
	"landbot/internal/protocol"
)

// Site is a forge, and perhaps a repository on it.
type Site struct {
	Kind   config.ForgeKind // empty until Identify has asked
	Server url.URL          // of the forge's own pages; holds no credentials
	Repo   string           // owner/name, or empty
}

var (
	sshRemote = regexp.MustCompile(`^(?:(?:git\+)?(?:ssh|git)://(?:[^/@]+@)?([\w.-]+)(?::[0-9]*)?/|(?:[^/@:]+@)?([\w.-]+):/?)((?:[\w.~-]+/)+[\w.-]+)/?$`)
	repoName  = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)
)

// OfRemotes guesses from a remote's addresses. One over HTTP names the forge; one over ssh only its
// host. It returns nothing for a path.
func OfRemotes(addresses ...string) []Site {
	var web, ssh []Site
	for _, address := range addresses {
		parts := sshRemote.FindStringSubmatch(address)
		if parts != nil {
			host := strings.ToLower(cmp.Or(parts[1], parts[2]))
			if host == "ssh.github.com" { // GitHub's ssh on the port of HTTPS
				host = "github.com"
			}
			ssh = append(ssh, inRepo(url.URL{Scheme: "https", Host: host, Path: "/" + parts[3]})...)
		} else if location, ok := webURL(address); ok {
			web = append(web, inRepo(location)...)
		}
	}
	if len(web) > 0 {
		return web[:1]
	}
	return ssh[:min(len(ssh), 1)]
}

// OfURL lists what a URL that a worker gave may mean: a repository, or a forge below a path.
func OfURL(text string) ([]Site, error) {
	text = strings.Trim(text, "<> \t\r\n")
	if repoURL, _, ok := protocol.PullNumber(text); ok {
		text = repoURL
	}
	remote := OfRemotes(text)
	if len(remote) == 0 && !strings.Contains(text, "://") {
		text = "https://" + text
	}
	location, isWeb := webURL(text)
	switch {
	case isWeb:
		return append(inRepo(location), Site{Server: location}), nil
	case len(remote) > 0:
		return remote, nil
	}
	return nil, errors.New("--url takes the web address of a repository or its forge, like https://git.example.com/OWNER/NAME")
}

func webURL(text string) (url.URL, bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return url.URL{}, false
	}
	location := url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host), Path: strings.TrimRight(parsed.Path, "/")}
	host := strings.TrimPrefix(location.Host, "www.")
	if await.IsGitHubsOwn(host) {
		location.Scheme, location.Host = "https", host
	}
	return location, true
}

// inRepo reads the last two segments of a URL as owner and name, if it has them.
func inRepo(location url.URL) []Site {
	segments := strings.Split(strings.TrimSuffix(location.Path, ".git"), "/")
	if len(segments) < 3 {
		return nil
	}
	cut := len(segments) - 2
	repo := strings.Join(segments[cut:], "/")
	if !repoName.MatchString(repo) {
		return nil
	}
	location.Path = strings.Join(segments[:cut], "/")
	return []Site{{Server: location, Repo: repo}}
}

// CloneURL is where git finds one of the forge's repositories.
func (s Site) CloneURL(repo string) string { return s.Server.String() + "/" + repo + ".git" }
