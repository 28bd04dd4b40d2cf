package githubtest

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"testing"
	"time"
)

const heldBack = 300 * time.Millisecond

// mailbox orders the webhooks of one repository.
type mailbox struct {
	Delivery
	url      string
	sent     int
	previous chan struct{} // closed once the last webhook in line has been delivered
}

// SendWebhooks sets the App's own webhook URL. It gets the events of installations, and of every
// repository without a URL of its own.
func (s *Server) SendWebhooks(url string) {
	defer s.lock()()
	s.webhookURL = url
}

// SendWebhooks sends this repository's events elsewhere than the App's, so tests can share a Server.
func (r *Repo) SendWebhooks(_ testing.TB, url string) {
	defer r.server.lock()()
	r.mail.url = url
}

// Sign makes the headers with which the App's webhook would carry a body.
func (s *Server) Sign(event string, body []byte) http.Header {
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write(body)
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	header.Set("X-GitHub-Event", event)
	header.Set("X-GitHub-Delivery", rand.Text())
	header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	return header
}

func (r *Repo) emit(event, sender string, payload func() fields) {
	if installed := r.installation(); installed != nil && !installed.suspended {
		r.server.post(&r.mail, event, func() fields {
			return payload().with(fields{"repository": r.json(), "sender": r.server.userJSON(sender), "installation": fields{"id": installed.id}})
		})
	}
}

func (r *Repo) announceCoverage(action string) {
	s := r.server
	if installed := s.installationOn(path.Dir(r.name)); installed != nil {
		s.post(&r.mail, "installation_repositories", func() fields {
			return fields{
				"action": action, "installation": s.installationJSON(installed), "sender": s.userJSON(Admin),
				"repositories_" + action: []fields{{"id": r.id, "name": path.Base(r.name), "full_name": r.name}},
			}
		})
	}
}

func (s *Server) announce(installed *installation, action string) {
	s.post(&mailbox{}, "installation", func() fields {
		return fields{"action": action, "installation": s.installationJSON(installed), "sender": s.userJSON(Admin)}
	})
}

// post renders the payload now, and delivers it later. Like GitHub, it never tries again.
func (s *Server) post(box *mailbox, event string, payload func() fields) {
	target, how := cmp.Or(box.url, s.webhookURL), box.Delivery
	if target == "" || how.Dropped {
		return
	}
	body, err := json.Marshal(payload())
	if err != nil {
		panic(err)
	}
	if how.Form {
		body = []byte(url.Values{"payload": {string(body)}}.Encode())
	}
	header := s.Sign(event, body)
	if how.Form {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	deliver := func() {
		s.deliver(target, header, body)
		if how.Doubled {
			s.deliver(target, header, body)
		}
	}
	if how.Reordered {
		box.sent++
		if box.sent%2 == 1 {
			s.after(how.Late+heldBack, deliver)
			return
		}
	}
	previous, done := box.previous, make(chan struct{})
	box.previous = done
	s.after(how.Late, func() {
		defer close(done)
		if previous != nil {
			select {
			case <-previous:
			case <-s.stopped.Done():
			}
		}
		deliver()
	})
}

func (s *Server) deliver(target string, header http.Header, body []byte) {
	request, err := http.NewRequestWithContext(s.stopped, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return
	}
	request.Header = header.Clone()
	status := 0
	if reply, err := s.courier.Do(request); err == nil {
		status = reply.StatusCode
		_ = reply.Body.Close()
	}
	defer s.lock()()
	s.lastDelivery = status
}
