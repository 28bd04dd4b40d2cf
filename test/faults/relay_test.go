//go:build linux

package faults

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// relay passes the forge's webhooks on to any replica. Like the forges, it never tries one again.
type relay struct {
	replicas []*replica
	dice     *dice
	tally    *tally
	faulty   atomic.Bool
	deaf     atomic.Bool  // it drops every webhook about a comment
	sending  sync.RWMutex // held for reading by each webhook on its way
}

func (r *relay) ServeHTTP(_ http.ResponseWriter, delivery *http.Request) {
	body, err := io.ReadAll(delivery.Body)
	if err != nil {
		return
	}
	header := delivery.Header.Clone()
	sendLate := func() {
		r.sending.RLock()
		go func() {
			defer r.sending.RUnlock()
			r.dice.sleep(3 * time.Second)
			r.send(header, body)
		}()
	}
	switch roll := r.dice.below(100); {
	case r.deaf.Load() && header.Get("X-GitHub-Event") == "issue_comment": // Gitea sends this header too
		r.tally.add("webhook: dropped")
	case !r.faulty.Load() || roll >= 60:
		r.send(header, body)
	case roll < 15:
		r.tally.add("webhook: dropped")
	case roll < 35:
		r.tally.add("webhook: doubled")
		r.send(header, body)
		sendLate()
	default:
		r.tally.add("webhook: held back")
		sendLate()
	}
}

func (r *relay) send(header http.Header, body []byte) {
	request, _ := http.NewRequest(http.MethodPost, "http://"+pick(r.dice, r.replicas...).listen+"/webhooks/hub", bytes.NewReader(body))
	request.Header = header
	response, err := client.Do(request)
	if err == nil {
		_ = response.Body.Close()
	}
	if err != nil || response.StatusCode >= 500 {
		r.tally.add("webhook: lost to an outage")
	}
}

// calm ends the faults, and waits for the webhooks that were held back.
func (r *relay) calm() {
	r.faulty.Store(false)
	r.sending.Lock()
	defer r.sending.Unlock()
}

var client = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
