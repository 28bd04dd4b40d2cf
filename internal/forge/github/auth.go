package github

import (
	"fmt"
	"net/http"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"

	"landbot/internal/config"
)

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
