//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"landbot/internal/git/object"
)

// callKind sorts the requests that landbot makes of the forge.
type callKind string

const (
	fetching  callKind = "fetch"
	landing   callKind = "push to main"
	proposing callKind = "push of candidates"
	replying  callKind = "new comment"
	filing    callKind = "new issue"
	otherCall callKind = "other call"
)

func kindOf(r *http.Request, body []byte) callKind {
	posts := r.Method == http.MethodPost
	switch {
	case isPush(r) && bytes.Contains(body, []byte(" refs/heads/main\x00")):
		return landing
	case isPush(r):
		return proposing
	case !isAPI(r):
		return fetching
	case posts && strings.HasSuffix(r.URL.Path, "/comments"):
		return replying
	case posts && strings.HasSuffix(r.URL.Path, "/issues"):
		return filing
	}
	return otherCall
}

func isPush(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/git-receive-pack") }
func isAPI(r *http.Request) bool  { return strings.HasPrefix(r.URL.Path, "/api/") }

// proxy stands between landbot and the forge, for the API and for git.
type proxy struct {
	forge  *url.URL
	pushed func() // called after each push that reached the forge
	dice   *dice
	tally  *tally
	log    io.Writer

	errorRate atomic.Int64            // percent of calls
	lander    atomic.Pointer[replica] // the last to fetch
	late      sync.RWMutex            // held for reading by each call that the forge has yet to carry out

	singleFile sync.Mutex

	mu          sync.Mutex
	traps       map[callKind]trap
	told        map[object.ID][]verdict // every version of each sha's reply that the forge took
	credentials map[string]bool         // all that landbot has shown the forge
}

// trap is a fault that waits for the next call of one kind.
type trap struct {
	fault
	sprung chan *replica
}

func newProxy(forge *url.URL, pushed func(), dice *dice, tally *tally, log io.Writer) *proxy {
	return &proxy{
		forge: forge, pushed: pushed, dice: dice, tally: tally, log: log,
		traps: map[callKind]trap{}, told: map[object.ID][]verdict{}, credentials: map[string]bool{},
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

func (p *proxy) replies(sha object.ID) []verdict {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.told[sha])
}

// noteCredentials keeps a call's token, as it was sent and in the clear.
func (p *proxy) noteCredentials(r *http.Request) {
	_, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	_, password, _ := r.BasicAuth()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.credentials[sent], p.credentials[password] = true, true
	delete(p.credentials, "")
}

func (p *proxy) credentialsSeen() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.credentials))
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
		p.noteCredentials(r)
		if kind == fetching {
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
