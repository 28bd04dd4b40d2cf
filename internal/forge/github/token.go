package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"
)

const (
	// tokenMargin is the least life left in a token that is handed out. ghinstallation's own margin
	// of a minute is too short for a first fetch.
	tokenMargin = 10 * time.Minute
	// tokenRenewal is the life left in a token when the next is minted.
	tokenRenewal = 15 * time.Minute
	// tokenYouth is how long parts of GitHub may refuse a new token, not having heard of it.
	tokenYouth = 15 * time.Second

	firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second
)

var errUninstalled = errors.New("the App's installation was removed or suspended")

// installation sends requests as the App's installation on one account.
type installation struct {
	id       int64
	asApp    ghinstallation.AppsTransport // a copy, since ghinstallation writes to it
	throttle *throttle
	minting  turns
	// next is minted ahead, and takes over from current once all of GitHub has heard of it.
	current, next atomic.Pointer[accessToken]
}

type accessToken struct {
	value           string
	minted, expires time.Time
	readsActions    bool
	accepted        atomic.Bool // GitHub has answered a request that carried it
}

func (t *accessToken) lasts(span time.Duration) bool { return t != nil && time.Until(t.expires) > span }

func (t *accessToken) young() bool { return time.Since(t.minted) < tokenYouth }

func (i *installation) token(ctx context.Context) (*accessToken, error) {
	if err := i.minting.take(ctx); err != nil {
		return nil, err
	}
	defer i.minting.release()
	current, next := i.current.Load(), i.next.Load()
	if next != nil && (!next.young() || !current.lasts(tokenMargin)) {
		current, next = next, nil
		i.current.Store(current)
		i.next.Store(nil)
	}
	if !current.lasts(tokenMargin) {
		fresh, err := i.mint(ctx)
		i.current.Store(fresh)
		return fresh, err
	}
	if next == nil && !current.lasts(tokenRenewal) {
		next, _ = i.mint(ctx) // the next request tries again, and the current token still serves
		i.next.Store(next)
	}
	return current, nil
}

func (i *installation) dropTokens() {
	i.current.Store(nil)
	i.next.Store(nil)
}

func (i *installation) mint(ctx context.Context) (*accessToken, error) {
	source := ghinstallation.NewFromAppsTransport(&i.asApp, i.id)
	source.InstallationTokenOptions = &gh.InstallationTokenOptions{} // nil would be sent as "null"
	value, err := source.Token(ctx)
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		cause := gh.CheckResponse(refusal.Response)
		if status := refusal.Response.StatusCode; status == http.StatusNotFound || status == http.StatusForbidden {
			return nil, fmt.Errorf("%w: %s", errUninstalled, messageOf(cause))
		}
		return nil, fmt.Errorf("get a token for installation %d: %w", i.id, cause)
	}
	if err != nil {
		return nil, err
	}
	expires, _, expiryErr := source.Expiry()
	granted, err := source.Permissions()
	if err := cmp.Or(expiryErr, err); err != nil {
		return nil, err
	}
	return &accessToken{value: value, minted: time.Now(), expires: expires, readsActions: granted.GetActions() != ""}, nil
}

// RoundTrip tries again after a refusal that may be the token's fault: once it is known to GitHub,
// and after a 401 with a new one. GitHub did nothing with the first request, so that holds no
// danger for a write.
func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	for retried := false; ; retried = true {
		if err := i.throttle.limits.blocked(time.Now()); err != nil {
			return nil, err
		}
		token, err := i.token(request.Context())
		if err != nil {
			return nil, err
		}
		doubted := token.young() && !token.accepted.Load()
		reply, err := i.send(request, token)
		if err == nil && doubted && mayBeTooEarly(reply) {
			if err := i.awaitAcceptance(request.Context(), token); err != nil {
				return nil, err
			}
			reply, err = i.send(request, token)
		}
		if err != nil || reply.StatusCode != http.StatusUnauthorized || retried {
			return reply, err
		}
		if i.current.Load() == token {
			i.dropTokens()
		}
	}
}

func (i *installation) send(request *http.Request, token *accessToken) (*http.Response, error) {
	attempt, err := replay(request)
	if err != nil {
		return nil, err
	}
	attempt.Header.Set("Authorization", "Bearer "+token.value)
	reply, err := i.throttle.RoundTrip(attempt)
	if err == nil && reply.StatusCode < http.StatusBadRequest {
		token.accepted.Store(true)
	}
	return reply, err
}

func mayBeTooEarly(reply *http.Response) bool {
	return reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden || reply.StatusCode == http.StatusNotFound
}

// awaitAcceptance asks for what every installation may read, until GitHub answers or the token is
// no longer young. So a 404 that is meant costs no wait.
func (i *installation) awaitAcceptance(ctx context.Context, token *accessToken) error {
	probe, err := http.NewRequestWithContext(ctx, http.MethodGet, i.asApp.BaseURL+"installation/repositories?per_page=1", nil)
	if err != nil {
		return err
	}
	probe.Header.Set("User-Agent", userAgent)
	for pause := firstPause; token.young() && !token.accepted.Load(); pause = min(2*pause, longestPause) {
		reply, err := i.send(probe, token)
		if err != nil {
			return err
		}
		_ = reply.Body.Close()
		if !mayBeTooEarly(reply) {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
