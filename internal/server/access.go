package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/server/dashboard"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

// guard lets through only the requests that may use the admin port.
func (a Admin) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		cfg := a.Bot().Config()
		switch {
		case reads && dashboard.IsAsset(r.URL.Path): // the page of a refusal needs them too
			next.ServeHTTP(w, r)
		case !answersTo(cfg, r.Host):
			a.fail(w, r, refusal(http.StatusForbidden, "the admin port does not answer to this Host; list it under admin_hosts in the config"))
		case origins.Check(r) != nil || embeddedElsewhere(r):
			a.fail(w, r, refusal(http.StatusForbidden, "cross-site requests are refused"))
		case a.isToken(bearer(r)), reads && (isLocal(r) && !cfg.AdminAsks || a.isToken(password(r))):
			next.ServeHTTP(w, r)
		case reads:
			w.Header().Set("WWW-Authenticate", `Basic realm="landbot: any name, and the admin token as password", charset="UTF-8"`)
			a.fail(w, r, refusal(http.StatusUnauthorized, "this read needs the admin token: as the password in a browser, with any name, or as Authorization: Bearer TOKEN"))
		case r.Header.Get("Origin") != "":
			// From the dashboard. A 401 would make the browser forget the password with which it reads.
			a.fail(w, r, refusal(http.StatusForbidden, "that is not the admin token"))
		default:
			// No Basic here: a browser would send that along by itself.
			w.Header().Set("WWW-Authenticate", "Bearer")
			a.fail(w, r, refusal(http.StatusUnauthorized, "a write needs the admin token: Authorization: Bearer TOKEN"))
		}
	})
}

func hostOf(address string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: address}).Hostname()), ".")
}

// answersTo keeps out a page whose name was pointed at this machine to make it read as local.
func answersTo(cfg *config.Config, address string) bool {
	host := hostOf(address)
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	return host != "" && (host == hostOf(cfg.AdminListen) || slices.ContainsFunc(cfg.AdminHosts, func(name string) bool { return host == hostOf(name) }))
}

// embeddedElsewhere reports a read by another site's page. A link from there may be followed.
func embeddedElsewhere(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Mode") != "navigate"
}

// isLocal is false behind a proxy that says what it is. One that does not needs admin_auth: always.
func isLocal(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback()
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func password(r *http.Request) string {
	_, given, _ := r.BasicAuth()
	return given
}

// isToken compares digests, so that the time taken tells not even the token's length.
func (a Admin) isToken(given string) bool {
	want, got := sha256.Sum256([]byte(a.Token())), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1 && given != ""
}
