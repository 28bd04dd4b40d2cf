package bench

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/test/forgetest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// meter is a forge that landbot reaches through a loopback proxy, which notes each request.
// The users reach it directly.
type meter struct {
	forgetest.Host
	url string

	mu       sync.Mutex
	requests requests
}

// requests holds a method and a path for each request, to the API or to git.
type requests []string

func newMeter(tb testing.TB, host forgetest.Host) *meter {
	tb.Helper()
	target, err := url.Parse(host.Config().URL)
	testkit.Must(tb, err)
	m, proxy := &meter{Host: host}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		m.requests = append(m.requests, r.Method+" "+r.URL.Path)
		m.mu.Unlock()
		_ = http.NewResponseController(w).EnableFullDuplex() // git is answered while it still sends
		proxy.ServeHTTP(w, r)
	}))
	tb.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *meter) Config() config.Forge {
	forge := m.Host.Config()
	forge.URL = m.url
	return forge
}

// since lists the requests after the first so many.
func (m *meter) since(count int) requests {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests[count:])
}

func (m *meter) count() int { return len(m.since(0)) }

// awaitQuiet returns once landbot has made a request, and then none for so long.
func (m *meter) awaitQuiet(w *world.World, quiet time.Duration) {
	w.Until("a first request", func() bool { return m.count() > 0 })
	for seen := 0; seen != m.count(); time.Sleep(quiet) {
		seen = m.count()
	}
}

// nextPolls waits for so many whole polls, and lists each one's requests. The listing of
// repositories is left out: it is the forge's, and no repository's.
func (m *meter) nextPolls(w *world.World, count int) []requests {
	var polls []requests
	from := m.count()
	w.Until("polls", func() bool {
		polls = nil
		for _, request := range m.since(from).having(w.Name) {
			if strings.HasSuffix(request, "/issues/comments") { // a poll's first request
				polls = append(polls, nil)
			}
			if last := len(polls) - 1; last >= 0 {
				polls[last] = append(polls[last], request)
			}
		}
		return len(polls) > count
	})
	return polls[:count]
}

// steadyPoll waits until three polls in a row make the same requests, and returns those. It
// gives up, with the latest, after the time in which all that landbot waits for has settled.
func (m *meter) steadyPoll(w *world.World, enough int) requests {
	for deadline := time.Now().Add(30 * time.Second); ; {
		polls := m.nextPolls(w, 3)
		steady := slices.Equal(polls[0], polls[1]) && slices.Equal(polls[1], polls[2])
		if steady && len(polls[2].api()) <= enough || time.Now().After(deadline) {
			return polls[2]
		}
	}
}

func (r requests) having(text string) requests {
	return slices.DeleteFunc(slices.Clone(r), func(request string) bool { return !strings.Contains(request, text) })
}

func (r requests) api() requests { return r.having(" /api/") }

func (r requests) writes() int { return len(r.api()) - len(r.having("GET /api/")) }

func (r requests) String() string { return strings.Join(r, "\n") }
