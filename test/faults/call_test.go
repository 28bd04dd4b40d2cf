//go:build linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"path"
	"slices"
	"strings"
	"time"
)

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

// forward has the forge carry the request out, whether or not the caller still waits.
func (c *call) forward() *httptest.ResponseRecorder {
	request, response := c.r.Clone(context.Background()), httptest.NewRecorder()
	request.Body = io.NopCloser(bytes.NewReader(c.body))
	// However busy the machine, a write that the forge has begun is never overtaken.
	if isAPI(c.r) && (c.r.Method != http.MethodGet || slices.Contains([]string{"comments", "issues"}, path.Base(c.r.URL.Path))) {
		c.singleFile.Lock()
		defer c.singleFile.Unlock()
	}
	httputil.NewSingleHostReverseProxy(c.forge).ServeHTTP(response, request)
	if link := response.Header().Get("Link"); link != "" { // later pages come through the proxy too
		response.Header().Set("Link", strings.ReplaceAll(link, c.forge.String(), c.caller.forgeURL))
	}
	switch {
	case isPush(c.r):
		c.pushed()
	case strings.Contains(c.r.URL.Path, "/comments") && response.Code < 300:
		c.noteReply()
	}
	return response
}

func (c *call) noteReply() {
	var comment struct{ Body string }
	if json.Unmarshal(c.body, &comment) != nil {
		return
	}
	if told, isReply := readVerdict(comment.Body); isReply {
		note(c.log, "the forge took %s %s: %s %s %s", c.r.Method, c.r.URL.Path, told.epic, told.state, told.detail)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.told[told.sha] = append(c.told[told.sha], told)
	}
}

// longestDelay is how long the forge may still be at work on a call when its caller has gone.
const longestDelay = 1500 * time.Millisecond

func (c *call) forwardLate() { c.forwardAfter(c.dice.duration(longestDelay)) }

func (c *call) forwardAfter(delay time.Duration) {
	c.late.RLock()
	go func() {
		defer c.late.RUnlock()
		time.Sleep(delay)
		c.forward()
	}()
}

// drain waits for the calls that the forge carries out late.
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
	// The worst case of doneLate, for a scenario that must not depend on luck.
	doneLatest = fault{"504, done much later", func(c *call) { c.forwardAfter(longestDelay); c.w.WriteHeader(http.StatusGatewayTimeout) }}

	forgeErrors = []fault{serverError, rateLimit, reset, lostAnswer, cutShort, timeOut, doneLate}

	killedBefore = fault{"kill -9, done later", func(c *call) { c.caller.kill(); c.forwardLate(); c.hangUp() }}
	// The git child outlives the kill, and gets its answer.
	killedAfter = fault{"done, then kill -9", func(c *call) {
		response := c.forward()
		c.caller.kill()
		c.answer(response)
	}}
)
