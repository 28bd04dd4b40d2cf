//go:build linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/report"
)

// callKind sorts the requests that landbot makes of the forge.
type callKind string

const (
	fetching  callKind = "fetch"
	landing   callKind = "push to main"
	proposing callKind = "push of candidates"
	replying  callKind = "new comment"
	polling   callKind = "poll"
	writing   callKind = "other write"
	reading   callKind = "other read"
)

func kindOf(r *http.Request, body []byte) callKind {
	push, comments := strings.HasSuffix(r.URL.Path, "/git-receive-pack"), strings.HasSuffix(r.URL.Path, "/comments")
	switch {
	case push && bytes.Contains(body, []byte(" refs/heads/main\x00")):
		return landing
	case push:
		return proposing
	case !strings.HasPrefix(r.URL.Path, "/api/"):
		return fetching
	case comments && r.Method == http.MethodPost:
		return replying
	case strings.HasSuffix(r.URL.Path, "/issues/comments"):
		return polling
	case r.Method != http.MethodGet:
		return writing
	}
	return reading
}

// proxy stands between landbot and Gitea, for the API and for git.
type proxy struct {
	gitea *httputil.ReverseProxy
	dice  *dice
	tally *tally
	log   io.Writer

	errorRate atomic.Int64 // percent of calls
	polls     atomic.Int64
	lander    atomic.Pointer[replica] // the last to use git
	late      sync.RWMutex            // held for reading by each call that Gitea has yet to carry out

	singleFile sync.Mutex

	mu    sync.Mutex
	traps map[callKind]trap
	told  map[object.ID][]life.State // every version of each sha's reply that Gitea took
}

// trap is a fault that waits for the next call of one kind.
type trap struct {
	fault
	sprung chan *replica
}

func newProxy(gitea *url.URL, dice *dice, tally *tally, log io.Writer) *proxy {
	return &proxy{
		gitea: httputil.NewSingleHostReverseProxy(gitea), dice: dice, tally: tally, log: log,
		traps: map[callKind]trap{}, told: map[object.ID][]life.State{},
	}
}

// set lays a trap. The channel yields the replica that walked into it.
func (p *proxy) set(kind callKind, f fault) <-chan *replica {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps[kind] = trap{f, make(chan *replica, 1)}
	return p.traps[kind].sprung
}

func (p *proxy) take(kind callKind) (trap, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	found, isSet := p.traps[kind]
	delete(p.traps, kind)
	return found, isSet
}

func (p *proxy) replies(sha object.ID) []life.State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.told[sha])
}

// door is the forge as one replica sees it.
func (p *proxy) door(caller *replica) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the caller died
		}
		c := &call{proxy: p, caller: caller, w: w, r: r, body: body}
		kind := kindOf(r, body)
		switch kind {
		case polling:
			p.polls.Add(1)
		case fetching:
			p.lander.Store(caller)
		}
		if trap, isSet := p.take(kind); isSet {
			defer func() { trap.sprung <- caller }()
			c.suffer(trap.fault, fmt.Sprintf("aimed at a %s: %s", kind, trap.name))
		} else if p.dice.percent(int(p.errorRate.Load())) {
			chosen := pick(p.dice, forgeErrors...)
			c.suffer(chosen, "forge: "+chosen.name)
		} else {
			c.answer(c.forward())
		}
	}
}

// call is one request on its way through the proxy.
type call struct {
	*proxy
	caller *replica
	w      http.ResponseWriter
	r      *http.Request
	body   []byte
}

func (c *call) suffer(f fault, counted string) {
	c.tally.add(counted)
	note(c.log, "%s (%s %s)", counted, c.r.Method, c.r.URL.Path)
	f.inflict(c)
}

// forward has Gitea carry the request out, whether or not the caller still waits.
func (c *call) forward() *httptest.ResponseRecorder {
	request, response := c.r.Clone(context.Background()), httptest.NewRecorder()
	request.Body = io.NopCloser(bytes.NewReader(c.body))
	// However busy the machine, a write that Gitea has begun is never overtaken.
	if strings.HasPrefix(c.r.URL.Path, "/api/") && (c.r.Method != http.MethodGet || strings.HasSuffix(c.r.URL.Path, "/comments")) {
		c.singleFile.Lock()
		defer c.singleFile.Unlock()
	}
	c.gitea.ServeHTTP(response, request)
	var comment struct{ Body string }
	if response.Code < 300 && json.Unmarshal(c.body, &comment) == nil {
		if marker, _ := report.ReadMarker(comment.Body); marker.Answer != nil {
			note(c.log, "Gitea took %s %s: %s %s", c.r.Method, c.r.URL.Path, marker.Answer.Epic, marker.Answer.State)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.told[marker.Answer.SHA] = append(c.told[marker.Answer.SHA], marker.Answer.State)
		}
	}
	return response
}

// forwardLate is a forge that is still at work when its caller has gone.
func (c *call) forwardLate() {
	c.late.RLock()
	go func() {
		defer c.late.RUnlock()
		c.dice.sleep(1500 * time.Millisecond)
		c.forward()
	}()
}

// drain waits for the calls that Gitea carries out late.
func (p *proxy) drain() {
	p.late.Lock()
	defer p.late.Unlock()
}

func (c *call) answer(response *httptest.ResponseRecorder) {
	maps.Copy(c.w.Header(), response.Header())
	c.w.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(c.w)
}

// hangUp drops the connection.
func (*call) hangUp() { panic(http.ErrAbortHandler) }

// fault is what befalls one call.
type fault struct {
	name    string
	inflict func(*call)
}

var (
	serverError = fault{"5xx", func(c *call) { c.w.WriteHeader(pick(c.dice, 500, 502, 503)) }}
	rateLimit   = fault{"429", func(c *call) {
		c.w.Header().Set("Retry-After", "1")
		c.w.WriteHeader(http.StatusTooManyRequests)
	}}
	reset      = fault{"reset", (*call).hangUp}
	lostAnswer = fault{"done, answer lost", func(c *call) { c.forward(); c.hangUp() }}
	cutShort   = fault{"done, answer cut short", func(c *call) {
		response := c.forward()
		response.Body.Truncate(response.Body.Len() / 2)
		c.answer(response)
		_ = http.NewResponseController(c.w).Flush()
		c.hangUp()
	}}
	timeOut  = fault{"504, not done", func(c *call) { c.dice.sleep(2 * time.Second); c.w.WriteHeader(http.StatusGatewayTimeout) }}
	doneLate = fault{"504, done later", func(c *call) { c.forwardLate(); c.w.WriteHeader(http.StatusGatewayTimeout) }}

	forgeErrors = []fault{serverError, rateLimit, reset, lostAnswer, cutShort, timeOut, doneLate}

	killedBefore = fault{"kill -9, done later", func(c *call) { c.caller.kill(); c.forwardLate(); c.hangUp() }}
	// The git child outlives the kill, and gets its answer.
	killedAfter = fault{"done, then kill -9", func(c *call) {
		response := c.forward()
		c.caller.kill()
		c.answer(response)
	}}
)
