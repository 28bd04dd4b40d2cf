package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	gh "github.com/google/go-github/v66/github"

	"landbot/internal/config"
)

// tokenMargin is the least life left in a token that is handed out. ghinstallation's own margin
// of a minute is too short for a first fetch.
const tokenMargin = 10 * time.Minute

var errUninstalled = errors.New("the App's installation was removed or suspended")

func appTransport(cfg config.Forge, next http.RoundTripper) (*ghinstallation.AppsTransport, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(cfg.PrivateKey))
	if err != nil {
		return nil, fmt.Errorf("the private key of forge %s is not the PEM file that GitHub issues: %w", cfg.Name, err)
	}
	signer := tolerantSigner{ghinstallation.NewRSASigner(jwt.SigningMethodRS256, key)}
	return ghinstallation.NewAppsTransportWithOptions(next, cfg.AppID, ghinstallation.WithSigner(signer))
}

// tolerantSigner widens a JWT's life to what GitHub advises for clocks that drift.
type tolerantSigner struct{ ghinstallation.Signer }

func (s tolerantSigner) Sign(claims jwt.Claims) (string, error) {
	if registered, ok := claims.(*jwt.RegisteredClaims); ok {
		registered.IssuedAt = jwt.NewNumericDate(time.Now().Add(-time.Minute))
		registered.ExpiresAt = jwt.NewNumericDate(time.Now().Add(8 * time.Minute))
	}
	return s.Signer.Sign(claims)
}

// installation sends requests as the App's installation on one account.
type installation struct {
	id       int64
	asApp    ghinstallation.AppsTransport // a copy, since ghinstallation writes to it
	throttle *throttle
	minting  turns
	current  atomic.Pointer[accessToken]
}

type accessToken struct {
	value   string
	expires time.Time
}

func (i *installation) token(ctx context.Context) (*accessToken, error) {
	if err := i.minting.take(ctx); err != nil {
		return nil, err
	}
	defer i.minting.release()
	if token := i.current.Load(); token != nil && time.Until(token.expires) > tokenMargin {
		return token, nil
	}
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
	expires, _, err := source.Expiry()
	if err != nil {
		return nil, err
	}
	token := &accessToken{value, expires}
	i.current.Store(token)
	return token, nil
}

// RoundTrip tries once more with a new token after a 401. GitHub did nothing with the first
// request, so that holds no danger for a write.
func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	for retried := false; ; retried = true {
		if err := i.throttle.limits.blocked(time.Now()); err != nil {
			return nil, err
		}
		token, err := i.token(request.Context())
		if err != nil {
			return nil, err
		}
		attempt, err := replay(request)
		if err != nil {
			return nil, err
		}
		attempt.Header.Set("Authorization", "Bearer "+token.value)
		reply, err := i.throttle.RoundTrip(attempt)
		if err != nil || reply.StatusCode != http.StatusUnauthorized || retried {
			return reply, err
		}
		i.current.CompareAndSwap(token, nil)
	}
}
