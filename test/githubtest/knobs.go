package githubtest

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// knobs is how one repository misbehaves.
type knobs struct {
	faults    []*Fault
	markDelay time.Duration
	mail      mailbox
}

// Fault answers calls about a repository with an error.
type Fault struct {
	Method      string // default: any
	Path        string // a part of the path; default: any
	Times       int    // default: once
	Status      int
	Message     string        // default: for 403 and 429, that of a secondary rate limit
	RetryAfter  time.Duration // sent as retry-after
	ResetAfter  time.Duration // sent as x-ratelimit-reset, with no quota remaining
	AfterEffect bool          // the call takes effect all the same
}

// Fail queues a fault.
func (r *Repo) Fail(fault Fault) {
	defer r.server.lock()()
	r.faults = append(r.faults, &fault)
}

// Heal drops the faults that are left, and returns how many those were.
func (r *Repo) Heal() int {
	defer r.server.lock()()
	left := len(r.faults)
	r.faults = nil
	return left
}

func (r *Repo) takeFault(request *http.Request) *Fault {
	for at, fault := range r.faults {
		if cmp.Or(fault.Method, request.Method) == request.Method && strings.Contains(request.URL.Path, fault.Path) {
			fault.Times--
			if fault.Times < 1 {
				r.faults = slices.Delete(r.faults, at, at+1)
			}
			return fault
		}
	}
	return nil
}

func (f *Fault) reply(header http.Header) reply {
	message := http.StatusText(f.Status)
	if f.Status == http.StatusForbidden || f.Status == http.StatusTooManyRequests {
		message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
	}
	if f.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
	}
	if f.ResetAfter > 0 {
		message = "API rate limit exceeded for installation."
		header.Set("X-Ratelimit-Remaining", "0")
		header.Set("X-Ratelimit-Reset", strconv.FormatInt(time.Now().Add(f.ResetAfter).Unix(), 10))
	}
	return refuse(f.Status, cmp.Or(f.Message, message))
}

// Never is a delay without end.
const Never time.Duration = -1

// MarkMergedAfter sets how long after a push a merged pull request is shown as such.
func (r *Repo) MarkMergedAfter(delay time.Duration) {
	defer r.server.lock()()
	r.markDelay = delay
}

// Delivery is how a repository's webhooks travel. The zero value is: at once, once, and in order.
type Delivery struct {
	Late      time.Duration
	Doubled   bool // with the same delivery id
	Reordered bool // every other one is held back, so that the next overtakes it
	Dropped   bool
	Form      bool // as payload=…, not as JSON
}

// Deliver applies to later events.
func (r *Repo) Deliver(delivery Delivery) {
	defer r.server.lock()()
	r.mail.Delivery = delivery
}

// DropWebhooks sets Delivery.Dropped alone.
func (r *Repo) DropWebhooks(_ testing.TB, dropped bool) {
	defer r.server.lock()()
	r.mail.Dropped = dropped
}
