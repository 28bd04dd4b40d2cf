package notify

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"landbot/internal/lazy"
	"landbot/internal/life"
	"landbot/internal/logging"
)

// message is all that a sink is told: identifiers and links, and a sentence made of them.
type message struct {
	Text    string         `json:"text"`
	ID      int64          `json:"id"`
	At      time.Time      `json:"at"`
	Kind    life.EventKind `json:"kind"`
	Repo    string         `json:"repo,omitempty"`
	Branch  string         `json:"branch,omitempty"`
	Epic    string         `json:"epic,omitempty"`
	Session string         `json:"session,omitempty"`
	Number  int            `json:"number,omitempty"`
	By      string         `json:"by,omitempty"`
	SHA     string         `json:"sha,omitempty"`
	Commit  string         `json:"commit,omitempty"`
	Checks  []string       `json:"checks,omitempty"`
	URL     string         `json:"url,omitempty"`
}

// Neither admits a space, < or @, so neither can carry prose or ping anyone in a chat.
var (
	identifier = form{lazy.Regexp(`^([\pL\pN_.:/+-]+)(?:\[bot\])?$`), 200}
	link       = form{lazy.Regexp(`^https?://[\w.:\[\]-]+(/[\w.~%+:/?&=#,-]*)?$`), 1001}
)

// form is a pattern, and the most characters in its group. Counted in the pattern, they would cost
// megabytes at every start.
type form struct {
	pattern func() *regexp.Regexp
	longest int
}

func (f form) fits(text string) bool {
	match := f.pattern().FindStringSubmatch(text)
	return match != nil && utf8.RuneCountInString(match[1]) <= f.longest
}

// What each kind of event says of its epic, or else of its repository.
var phrases = map[life.EventKind]string{
	life.EventReady: "is ready", life.EventQueued: "is queued", life.EventWaiting: "is waiting",
	life.EventRefused: "was refused", life.EventWithdrawn: "was withdrawn", life.EventLanded: "landed",
	life.EventReverted: "was reverted", life.EventPassed: "passes every check",
	life.EventDropped: "is no longer on the branch", life.EventNameTaken: "a name in the config has passed to another account",
	life.EventBriefed: "was briefed", life.EventGranted: "got a grant", life.EventApproved: "was approved",
	life.EventBlocked: "is blocked", life.EventAnswered: "was answered", life.EventPaused: "is paused", life.EventCancelled: "was cancelled",
	life.EventStopped: "was returned too often, and is stopped",
	life.EventMainRed: "is red", life.EventMainSilent: "got no verdict from CI",
	life.EventUnrecorded: "has a change without a landing record", life.EventRevertBlocked: "needs a person to revert",
	life.EventRepoPaused: "landings are paused", life.EventRepoResumed: "landings are resumed",
}

// messageOf leaves out whatever is not of its field's form: a worker wrote some of them.
func messageOf(event life.Event, redactor *logging.Redactor) message {
	keep := func(f form, text string) string {
		if !f.fits(text) || redactor.Redact(text) != text {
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
