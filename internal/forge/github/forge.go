// Package github is landbot's forge on github.com, ghe.com and GitHub Enterprise Server, where it
// runs as a GitHub App.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
)

// Forge is one GitHub App on one server.
type Forge struct {
	cfg           config.Forge
	api           *url.URL
	base          http.RoundTripper
	pages         *pageCache
	app           client // speaks as the App itself, not as an installation
	installations *installations
	writers       *memo[bool]     // by repository and account
	appIDs        *memo[int64]    // by slug
	approvals     *memo[approval] // by the review's id
	self          atomic.Pointer[string]
}

var _ forge.Forge = (*Forge)(nil)

// New does no I/O. A nil transport is the default one.
func New(cfg config.Forge, transport http.RoundTripper) (*Forge, error) {
	api, err := apiRoot(cfg.URL, cfg.APIURL)
	if err != nil {
		return nil, err
	}
	if transport == nil {
		transport = defaultTransport()
	}
	asApp, err := appTransport(cfg, newThrottle(transport))
	if err != nil {
		return nil, err
	}
	f := &Forge{
		cfg: cfg, api: api, base: transport, pages: newPageCache(pageCacheBytes),
		writers: newMemo[bool](time.Minute), appIDs: newMemo[int64](time.Hour), approvals: newMemo[approval](forever),
	}
	f.app = f.client("app", asApp)
	f.installations = newInstallations(f, asApp)
	return f, nil
}

// apiRoot is where the REST API of the server at webURL lives, with a final slash.
func apiRoot(webURL, override string) (*url.URL, error) {
	location := webURL
	if override != "" {
		location = override
	}
	root, err := url.Parse(strings.TrimRight(location, "/") + "/")
	if err != nil || root.Host == "" || root.User != nil || (root.Scheme != "https" && root.Scheme != "http") {
		return nil, errors.New("the URL of GitHub must look like https://github.com, without credentials")
	}
	switch host := strings.TrimPrefix(strings.ToLower(root.Host), "www."); {
	case override != "":
	case host == "github.com" || strings.HasSuffix(host, ".ghe.com"):
		root.Host = "api." + host
	default:
		root.Path += "api/v3/"
	}
	return root, nil
}

// Self is the App's bot account.
func (f *Forge) Self(ctx context.Context) (string, error) {
	if self := f.self.Load(); self != nil {
		return *self, nil
	}
	slug, err := get(ctx, f.app, "app", (*gh.App).GetSlug)
	if err != nil {
		return "", err
	}
	if slug == "" {
		return "", fmt.Errorf("GitHub gave no slug for App %d", f.cfg.AppID)
	}
	self := slug + botSuffix
	f.self.Store(&self)
	return self, nil
}

const botSuffix = "[bot]"

// Repositories fails as a whole when one installation cannot be read: a shorter list would look
// as if repositories had been taken away.
func (f *Forge) Repositories(ctx context.Context) ([]forge.Repository, error) {
	accounts, err := list(ctx, f.app, "app/installations", nil, each(accountOf))
	if err != nil {
		return nil, err
	}
	var all []forge.Repository
	for _, account := range accounts {
		if account.Suspended {
			f.installations.forget(account.Installation)
			continue
		}
		installed := f.installations.remember(orgPath(account.Login), account)
		c := f.client(fmt.Sprint(account.Installation), installed)
		repositories, err := list(ctx, c, "installation/repositories", nil, liveRepositories)
		if err != nil {
			return nil, fmt.Errorf("list the repositories of %s: %w", account.Login, err)
		}
		for _, repository := range repositories {
			f.installations.remember(repoPath(repository.Name), account)
		}
		all = append(all, repositories...)
	}
	return distinct(all, func(r forge.Repository) int64 { return r.ID }), nil
}

func liveRepositories(reply gh.ListRepositories) batch[forge.Repository] {
	found := batch[forge.Repository]{Sent: len(reply.Repositories)}
	for _, r := range reply.Repositories {
		if !r.GetArchived() && !r.GetDisabled() {
			found.Items = append(found.Items, repositoryOf(r))
		}
	}
	return found
}

func repositoryOf(r *gh.Repository) forge.Repository {
	return forge.Repository{ID: r.GetID(), Name: r.GetFullName()}
}

// InTeam reads the list of members, child teams included. Asking about one member would answer
// 404 both for "no" and for a team that landbot cannot see.
func (f *Forge) InTeam(ctx context.Context, team, login string) (bool, error) {
	c, path := f.team(team)
	members, err := list(ctx, c, path+"/members", nil, each((*gh.User).GetLogin))
	if err != nil {
		return false, fmt.Errorf("read team %s: %w", team, err)
	}
	return slices.ContainsFunc(members, func(member string) bool { return strings.EqualFold(member, login) }), nil
}

func (f *Forge) team(name string) (c client, path string) {
	org, slug, _ := strings.Cut(name, "/")
	return f.client("", located{f.installations, orgPath(org)}), orgPath(org) + "/teams/" + url.PathEscape(strings.ToLower(slug))
}

// IdlePoll spends a third of the 900 points that GitHub allows a minute. An idle poll is three
// reads of one point each; being answered 304, they cost primary quota only once for each token.
func (f *Forge) IdlePoll(repositories int) time.Duration {
	const pointsPerPoll, idlePointsPerMinute = 3, 300
	return time.Duration(repositories) * pointsPerPoll * time.Minute / idlePointsPerMinute
}

// Quota is the primary quota that each installation had left at its last reply, by account.
// A server without rate limits reports none.
func (f *Forge) Quota() map[string]int { return f.installations.quota() }

// repo is one repository, reached through whichever installation covers it.
type repo struct {
	client
	forge       *Forge
	owner, name string
	path        string // in the API
}

// Repo addresses owner/name.
func (f *Forge) Repo(name string) forge.Repo { return f.repo(name) }

func (f *Forge) repo(fullName string) *repo {
	owner, name, _ := strings.Cut(fullName, "/")
	path := repoPath(fullName)
	return &repo{client: f.client("", located{f.installations, path}), forge: f, owner: owner, name: name, path: path}
}

func (r *repo) Repository(ctx context.Context) (forge.Repository, error) {
	return get(ctx, r.client, r.path, repositoryOf)
}

// Settings needs the permission Contents (write), without which GitHub leaves out the merge settings.
func (r *repo) Settings(ctx context.Context) (forge.Settings, error) {
	c := r.client
	c.scope = "settings" // Repository keeps another part of the same reply
	return get(ctx, c, r.path, func(found *gh.Repository) forge.Settings {
		return forge.Settings{DefaultBranch: found.GetDefaultBranch(), DeleteMerged: found.GetDeleteBranchOnMerge()}
	})
}

func (r *repo) Remote(ctx context.Context) (git.Remote, error) {
	token, err := located{r.forge.installations, r.path}.token(ctx)
	if err != nil {
		return git.Remote{}, err
	}
	location := r.forge.cfg.URL + strings.TrimPrefix(r.path, "repos") + ".git"
	return git.Remote{URL: location, User: "x-access-token", Password: token.value}, nil
}

func repoPath(fullName string) string {
	owner, name, _ := strings.Cut(fullName, "/")
	return "repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name)
}

func orgPath(org string) string { return "orgs/" + url.PathEscape(org) }
