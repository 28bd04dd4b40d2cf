package sandbox_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/land/sandbox"
	"landbot/internal/land/sandbox/gateway"
	"landbot/test/testkit"
)

// serve gives the host and port of a server on loopback.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func online(t *testing.T, box *sandbox.Sandbox, rules gateway.Rules, command string) string {
	t.Helper()
	testkit.Program(t, "curl", "install curl")
	result, err := box.RunOnline(t.Context(), sandbox.Place{Dir: t.TempDir()}, command, rules)
	testkit.Must(t, err)
	return result.Log.String()
}

func TestOnlineCommandReachesOnlyWhatTheRulesAllow(t *testing.T) {
	closed := func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.Host) }
	registry, admin, other := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "got", r.URL) }), serve(t, closed), serve(t, closed)
	rules := gateway.Rules{Hosts: []string{registry, admin}, AdminPort: netip.MustParseAddrPort(admin).Port()}
	got := online(t, open(t, config.Sandbox{Network: true}), rules, fmt.Sprintf(`
		for host in %s %s %s; do
			curl -fs http://$host/plain; curl -fs --proxytunnel http://$host/tunnel; curl -fs --noproxy '*' http://$host/direct
		done
		test -e /proc/$$/fd/%d && echo the link to landbot is open`, registry, admin, other, gateway.Descriptor))
	want := fmt.Sprintf("got /plain\ngot /tunnel\ngot /direct\n[landbot: no connection to %q: it is landbot's admin port]\n"+
		"[landbot: no connection to %q: only ports 80 and 443 are open; an admin can allow it under gate.setup_hosts]\n", admin, other)
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlineCommandGoesThroughLandbotsOwnProxy(t *testing.T) {
	registry := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "tunnelled") })
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic YTpi" || r.URL.Host != registry:
			t.Errorf("the proxy got %s %s", r.Method, r.URL)
		case r.Method == http.MethodConnect:
			client, _, _ := http.NewResponseController(w).Hijack()
			server, _ := net.Dial("tcp", registry)
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
			_, _ = client.Close(), server.Close()
		default:
			fmt.Fprintln(w, "relayed")
		}
	})
	rules := gateway.Rules{Hosts: []string{registry}, Upstream: func(*url.URL) (*url.URL, error) { return url.Parse("http://a:b@" + proxy) }}
	got := online(t, open(t, config.Sandbox{}), rules, fmt.Sprintf("curl -fs http://%s; curl -fs --proxytunnel http://%[1]s; curl -fs http://%s; env | grep a:b@", registry, proxy))
	if !strings.HasPrefix(got, "relayed\ntunnelled\n[landbot: no connection") {
		t.Errorf("got:\n%s", got)
	}
}
