package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func TestWhoMayReadALog(t *testing.T) {
	const text, local, remote = "<html><b>FAIL</b>\n", "127.0.0.1:5000", "192.0.2.1:5000"
	private, published := idleAdmin(t, ""), idleAdmin(t, "public_url: https://landbot.example.com")
	public := func(a Admin) http.Handler { return Public(a.Bot, a.Store, a.Log) }
	kept := func(a Admin) string {
		id, err := a.Store.KeepLog(t.Context(), "acme/one", text)
		testkit.Must(t, err)
		return id
	}
	for name, c := range map[string]struct {
		port     http.Handler
		id, peer string
		code     int
		words    string
	}{
		"anyone with the link":       {public(published), kept(published), remote, 200, text},
		"nobody without public_url":  {public(private), kept(private), local, 404, "not found"},
		"one that is gone":           {public(published), strings.Repeat("A", 26), remote, 404, "no longer kept"},
		"a link that was cut short":  {public(published), kept(published)[:20], remote, 404, "copied whole"},
		"there is no list":           {public(published), "", remote, 404, "no log's id"},
		"the admin port":             {private.Handler(), kept(private), local, 200, text},
		"the admin port needs token": {published.Handler(), kept(published), remote, 401, "admin token"},
	} {
		request, reply := httptest.NewRequest(http.MethodGet, "http://localhost"+LogsPath+c.id, nil), httptest.NewRecorder()
		request.RemoteAddr = c.peer
		c.port.ServeHTTP(reply, request)
		if reply.Code != c.code || !strings.Contains(reply.Body.String(), c.words) {
			t.Errorf("%s: got %d %s", name, reply.Code, reply.Body)
		}
		for header, want := range map[string]string{
			"Content-Type": "text/plain", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'",
			"Cache-Control": "no-store", "X-Robots-Tag": "noindex",
		} {
			if c.code == http.StatusOK && !strings.Contains(reply.Header().Get(header), want) {
				t.Errorf("%s: %s is %q", name, header, reply.Header().Get(header))
			}
		}
	}
}
