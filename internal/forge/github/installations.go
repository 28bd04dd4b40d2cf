package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

// account is a user or organisation that installed the App.
type account struct {
	Installation int64
	Login        string
	Suspended    bool
}

func accountOf(i *gh.Installation) account {
	return account{Installation: i.GetID(), Login: i.GetAccount().GetLogin(), Suspended: i.SuspendedAt != nil}
}

// installations knows which installation covers a repository or an organisation.
type installations struct {
	forge *Forge
	asApp *ghinstallation.AppsTransport

	mu     sync.Mutex
	byID   map[int64]*installation // never forgotten, so that its rate limits are not
	logins map[int64]string
	byPath map[string]*installation // repos/owner/name or orgs/name, in lower case
}

func newInstallations(f *Forge, asApp *ghinstallation.AppsTransport) *installations {
	asApp.BaseURL = f.api.String()
	return &installations{
		forge: f, asApp: asApp,
		byID: map[int64]*installation{}, logins: map[int64]string{}, byPath: map[string]*installation{},
	}
}

func (s *installations) remember(path string, a account) *installation {
	s.mu.Lock()
	defer s.mu.Unlock()
	installed := s.byID[a.Installation]
	if installed == nil {
		installed = &installation{id: a.Installation, asApp: *s.asApp, throttle: newThrottle(s.forge.base), minting: make(turns, 1)}
		s.byID[a.Installation] = installed
	}
	s.logins[a.Installation] = a.Login
	s.byPath[strings.ToLower(path)] = installed
	return installed
}

// forget drops what an installation covers, and its token, which holds its old permissions.
func (s *installations) forget(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.byPath, func(_ string, i *installation) bool { return i.id == id })
	delete(s.logins, id)
	if installed := s.byID[id]; installed != nil {
		installed.dropTokens()
	}
}

func (s *installations) find(ctx context.Context, path string) (*installation, error) {
	s.mu.Lock()
	installed := s.byPath[strings.ToLower(path)]
	s.mu.Unlock()
	if installed != nil {
		return installed, nil
	}
	return s.lookUp(ctx, path)
}

func (s *installations) lookUp(ctx context.Context, path string) (*installation, error) {
	s.mu.Lock()
	delete(s.byPath, strings.ToLower(path))
	s.mu.Unlock()
	_, name, _ := strings.Cut(path, "/")
	found, err := get(ctx, s.forge.app, path+"/installation", accountOf)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return nil, fmt.Errorf("%s does not exist, or the App is not installed on it: %w", name, forge.ErrNotFound)
	case err != nil:
		return nil, err
	case found.Suspended:
		return nil, fmt.Errorf("the App's installation on %s is suspended", found.Login)
	}
	return s.remember(path, found), nil
}

// oldest is nil while no installation is known.
func (s *installations) oldest() *installation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.logins) == 0 {
		return nil
	}
	return s.byID[slices.Min(slices.Collect(maps.Keys(s.logins)))]
}

func (s *installations) quota() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	quota := map[string]int{}
	for id, login := range s.logins {
		if remaining, known := s.byID[id].throttle.limits.quota(); known {
			quota[login] = remaining
		}
	}
	return quota
}

// located sends requests through the installation that covers a repository or an organisation.
type located struct {
	installations *installations
	path          string
}

// RoundTrip believes a refusal only after it has checked that the installation is still the right
// one. Otherwise a transfer whose webhook was lost would make every pull request look deleted.
func (l located) RoundTrip(request *http.Request) (*http.Response, error) {
	installed, err := l.installations.find(request.Context(), l.path)
	if err != nil {
		return nil, err
	}
	reply, err := installed.RoundTrip(request)
	if doubt := errors.Is(err, errUninstalled) || (err == nil && castsDoubt(request, reply)); !doubt {
		return reply, err
	}
	current, lookUpErr := l.installations.lookUp(request.Context(), l.path)
	if lookUpErr != nil {
		return nil, lookUpErr
	}
	if current == installed {
		return reply, err
	}
	return current.RoundTrip(request)
}

func castsDoubt(request *http.Request, reply *http.Response) bool {
	// Any installation can read a public repository; only a write shows that it is the wrong one.
	return reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusUnauthorized ||
		(reply.StatusCode == http.StatusForbidden && request.Method != http.MethodGet)
}

// token is one that GitHub knows, since git would not try again.
func (l located) token(ctx context.Context) (*accessToken, error) {
	installed, err := l.installations.find(ctx, l.path)
	if err != nil {
		return nil, err
	}
	token, err := installed.token(ctx)
	if errors.Is(err, errUninstalled) {
		if installed, err = l.installations.lookUp(ctx, l.path); err == nil {
			token, err = installed.token(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	return token, installed.awaitAcceptance(ctx, token)
}
