package github

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"landbot/internal/forge"
)

// creationLimits are GitHub's secondary limits on created content. Keeping under them delays only
// writes; running into them would stop reads too.
var creationLimits = []struct {
	items  int
	window time.Duration
}{{80, time.Minute}, {500, time.Hour}}

const (
	firstBackOff = time.Minute
	maxDoublings = 5
)

// A 403 is also how a missing permission reads, and a 422 how bad input does.
var saysSlowDown = regexp.MustCompile(`(?i)rate limit|abuse detection|submitted too quickly`)

// limits is what is known of one installation's rate limits.
type limits struct {
	mu         sync.Mutex
	until      time.Time
	strikes    int         // limits in a row that named no time
	created    []time.Time // within the last hour, oldest first
	remaining  int
	knowsQuota bool
}

func createsContent(request *http.Request) bool {
	return request.Method == http.MethodPost && !strings.HasSuffix(request.URL.Path, "/access_tokens")
}

func (l *limits) blocked(now time.Time) error { return l.admit(now, false) }

// admit returns a forge.RateLimitError, or else counts the request as sent.
func (l *limits) admit(now time.Time, creates bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	until := l.until
	for _, limit := range creationLimits {
		if oldest := len(l.created) - limit.items; creates && oldest >= 0 {
			until = later(until, l.created[oldest].Add(limit.window))
		}
	}
	if until.After(now) {
		return &forge.RateLimitError{Until: until}
	}
	if creates {
		l.created = append(slices.DeleteFunc(l.created, func(t time.Time) bool { return now.Sub(t) > time.Hour }), now)
	}
	return nil
}

// observe learns from a reply, and returns a forge.RateLimitError if the reply is one.
func (l *limits) observe(now time.Time, status int, header http.Header, body []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining")); err == nil {
		l.remaining, l.knowsQuota = remaining, true
	}
	wait, told := toldToWait(now, header)
	refused := status == http.StatusForbidden || status == http.StatusUnprocessableEntity
	limited := status == http.StatusTooManyRequests || (status == http.StatusForbidden && told) || (refused && saysSlowDown.Match(body))
	switch {
	case told:
		l.until = later(l.until, now.Add(max(wait, time.Second)))
	case now.Before(l.until): // this request set out before the present wait began
	case limited:
		l.until = now.Add(firstBackOff << min(l.strikes, maxDoublings))
		l.strikes++
	default:
		l.strikes = 0
	}
	if limited {
		return &forge.RateLimitError{Until: l.until}
	}
	return nil
}

func toldToWait(now time.Time, header http.Header) (time.Duration, bool) {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil || header.Get("X-Ratelimit-Remaining") != "0" {
		return 0, false
	}
	// The reset is on GitHub's clock, which need not agree with ours.
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return time.Unix(reset, 0).Sub(now), true
}

func (l *limits) quota() (remaining int, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.remaining, l.knowsQuota
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
