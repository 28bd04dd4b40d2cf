package notify

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"landbot/internal/logging"
	"landbot/internal/store"
)

// message is all that a sink is told: identifiers and links, and a sentence made of them.
type message struct {
	Text    string          `json:"text"`
	ID      int64           `json:"id"`
	At      time.Time       `json:"at"`
	Kind    store.EventKind `json:"kind"`
	Repo    string          `json:"repo,omitempty"`
	Branch  string          `json:"branch,omitempty"`
	Epic    string          `json:"epic,omitempty"`
	Session string          `json:"session,omitempty"`
	Number  int             `json:"number,omitempty"`
	By      string          `json:"by,omitempty"`
	SHA     string          `json:"sha,omitempty"`
	Commit  string          `json:"commit,omitempty"`
	Checks  []string        `json:"checks,omitempty"`
	URL     string          `json:"url,omitempty"`
}

// Neither admits a space, < or @, so neither can carry prose or ping anyone in a chat.
var (
	identifier = regexp.MustCompile(`^[\pL\pN_.:/+-]{1,200}(\[bot\])?$`)
	link       = regexp.MustCompile(`^https?://[\w.:\[\]-]+(/[\w.~%+:/?&=#,-]{0,1000})?$`)
)

// What each kind of event says of its epic, or else of its repository.
var phrases = map[store.EventKind]string{
	store.EventReady: "is ready", store.EventQueued: "is queued", store.EventWaiting: "is waiting",
	store.EventRefused: "was refused", store.EventWithdrawn: "was withdrawn", store.EventLanded: "landed",
	store.EventReverted: "was reverted", store.EventPassed: "passes every check",
	store.EventBriefed: "was briefed", store.EventGranted: "got a grant", store.EventApproved: "was approved",
	store.EventBlocked: "is blocked", store.EventPaused: "is paused", store.EventCancelled: "was cancelled",
	store.EventStopped: "was returned too often, and is stopped",
	store.EventMainRed: "is red", store.EventMainSilent: "got no verdict from CI",
	store.EventUnrecorded: "has a change without a landing record", store.EventRevertBlocked: "needs a person to revert",
	store.EventRepoPaused: "landings are paused", store.EventRepoResumed: "landings are resumed",
}

// messageOf leaves out whatever is not of its field's form: a worker wrote some of them.
func messageOf(event store.Event, redactor *logging.Redactor) message {
	keep := func(form *regexp.Regexp, text string) string {
		if !form.MatchString(text) || redactor.Redact(text) != text {
			return ""
		}
		return text
	}
	m := message{
		ID: event.ID, At: event.At, Kind: event.Kind, Number: event.Number, URL: keep(link, event.URL),
		Repo: keep(identifier, event.Repo), Branch: keep(identifier, event.Branch), Epic: keep(identifier, string(event.Epic)),
		Session: keep(identifier, event.Session), By: keep(identifier, event.By),
		SHA: keep(identifier, string(event.SHA)), Commit: keep(identifier, string(event.Commit)),
	}
	for _, check := range event.Checks {
		if name := keep(identifier, string(check)); name != "" {
			m.Checks = append(m.Checks, name)
		}
	}
	words := []string{m.Repo + ":", cmp.Or(m.Epic, m.Branch), cmp.Or(phrases[m.Kind], string(m.Kind))}
	if len(m.Checks) > 0 {
		words = append(words, "("+strings.Join(m.Checks, ", ")+")")
	}
	m.Text = strings.Join(strings.Fields(strings.Join(append(words, m.URL), " ")), " ")
	return m
}
