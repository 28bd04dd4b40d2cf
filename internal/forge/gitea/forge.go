// Package gitea implements forge.Forge for Gitea and Forgejo, and prepares and examines their repositories.
package gitea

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

	sdk "code.gitea.io/sdk/gitea"
	lru "github.com/hashicorp/golang-lru/v2"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
)

// Forge is one Gitea server, seen through one token.
type Forge struct {
	config  config.Forge
	dialect dialect
	origin  string // scheme and host
	http    *http.Client
	self    atomic.Pointer[string]
	opened  *lru.Cache[int64, time.Time] // by a pull request's id; see repo.vouch
}

var (
	_ forge.Forge     = (*Forge)(nil)
	_ forge.Diagnoser = (*Forge)(nil)
)

// New does no I/O. A nil transport is the default one.
func New(cfg config.Forge, transport http.RoundTripper) (*Forge, error) {
	f, err := newForge(cfg, transport)
	if err == nil && cfg.Token == "" {
		return nil, fmt.Errorf("forge %s has no token", cfg.Name)
	}
	return f, err
}

func newForge(cfg config.Forge, transport http.RoundTripper) (*Forge, error) {
	cfg.URL = strings.TrimRight(cfg.URL, "/")
	location, err := url.Parse(cfg.URL)
	if err != nil || location.Host == "" || location.User != nil || location.Scheme != "http" && location.Scheme != "https" {
		return nil, fmt.Errorf("forge %s: url must be like https://git.example.com, without credentials", cfg.Name)
	}
	opened, err := lru.New[int64, time.Time](10_000)
	if err != nil {
		return nil, err
	}
	return &Forge{
		config: cfg, dialect: dialectOf(cfg.Kind), origin: location.Scheme + "://" + location.Host, opened: opened,
		http: newHTTPClient(transport, string(cfg.Token)),
	}, nil
}

// api makes a client for one call, since the SDK keeps its context in the client.
func (f *Forge) api(ctx context.Context) *sdk.Client {
	// Only the version probe, which is off, could fail.
	client, _ := sdk.NewClient(f.config.URL, sdk.SetGiteaVersion(""), sdk.SetHTTPClient(f.http), sdk.SetContext(ctx))
	return client
}

// Self implements forge.Forge.
func (f *Forge) Self(ctx context.Context) (string, error) {
	if login := f.self.Load(); login != nil {
		return *login, nil
	}
	user, _, err := f.api(ctx).GetMyUserInfo()
	if err != nil {
		return "", err
	}
	if user.UserName == "" {
		return "", fmt.Errorf("%s does not answer like Gitea: its user has no login", f.config.URL)
	}
	f.self.Store(&user.UserName)
	return user.UserName, nil
}

// Repositories implements forge.Forge: those that the account owns, collaborates on, or reaches through a team.
func (f *Forge) Repositories(ctx context.Context) ([]forge.Repository, error) {
	all, err := collect(func(at sdk.ListOptions) (page[sdk.Repository], error) {
		return counted(f.api(ctx).ListMyRepos(sdk.ListReposOptions{ListOptions: at}))
	}, func(r *sdk.Repository) (int64, *sdk.Repository) { return r.ID, r })
	var live []forge.Repository
	for _, r := range all {
		if !r.Archived {
			live = append(live, forge.Repository{ID: r.ID, Name: r.FullName})
		}
	}
	return live, err
}

// InTeam implements forge.Forge.
func (f *Forge) InTeam(ctx context.Context, team, login string) (bool, error) {
	org, name, _ := strings.Cut(team, "/")
	hidden := func(err error) error {
		if !refused(err) {
			return err
		}
		return fmt.Errorf("cannot see who is in %s: add landbot's account to that team, and give its token the scope read:organization (%s)",
			team, err.Error())
	}
	teams, err := collect(func(at sdk.ListOptions) (page[sdk.Team], error) {
		return counted(f.api(ctx).ListOrgTeams(org, sdk.ListTeamsOptions{ListOptions: at}))
	}, func(t *sdk.Team) (int64, *sdk.Team) { return t.ID, t })
	if err != nil {
		return false, hidden(err)
	}
	at := slices.IndexFunc(teams, func(t *sdk.Team) bool { return strings.EqualFold(t.Name, name) })
	if at < 0 {
		return false, fmt.Errorf("the organisation %s has no team named %s", org, name)
	}
	// Only members of the organisation get this far, and a team that is hidden from them gives 403.
	_, _, err = f.api(ctx).GetTeamMember(teams[at].ID, login)
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return err == nil, hidden(err)
}

// IdlePoll implements forge.Forge. Gitea has no rate limit.
func (*Forge) IdlePoll(int) time.Duration { return 0 }

// Repo implements forge.Forge.
func (f *Forge) Repo(name string) forge.Repo { return f.repo(name) }

func (f *Forge) repo(fullName string) *repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return &repo{forge: f, owner: owner, name: name}
}

type repo struct {
	forge       *Forge
	owner, name string
}

func (r *repo) api(ctx context.Context) *sdk.Client { return r.forge.api(ctx) }

func (r *repo) path() string { return url.PathEscape(r.owner) + "/" + url.PathEscape(r.name) }

func (r *repo) Repository(ctx context.Context) (forge.Repository, error) {
	found, err := r.describe(ctx)
	if err != nil {
		return forge.Repository{}, err
	}
	return forge.Repository{ID: found.ID, Name: found.FullName}, nil
}

func (r *repo) Settings(ctx context.Context) (forge.Settings, error) {
	found, err := r.describe(ctx)
	if err != nil {
		return forge.Settings{}, err
	}
	return forge.Settings{DefaultBranch: found.DefaultBranch, DeleteMerged: found.DefaultDeleteBranchAfterMerge}, nil
}

func (r *repo) describe(ctx context.Context) (*sdk.Repository, error) {
	found, _, err := r.api(ctx).GetRepo(r.owner, r.name)
	if err == nil && found.ID == 0 {
		return nil, fmt.Errorf("the forge could not describe repository %s", r.path())
	}
	return found, err
}

// Remote uses the configured address: the one that Gitea announces may be out of landbot's reach.
// Gitea ignores the user name beside a token.
func (r *repo) Remote(context.Context) (git.Remote, error) {
	return git.Remote{URL: r.forge.config.URL + "/" + r.path() + ".git", User: "landbot", Password: string(r.forge.config.Token)}, nil
}
