package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"landbot/internal/forge"
)

func waitOf(now time.Time, err error) time.Duration {
	if limit, ok := errors.AsType[*forge.RateLimitError](err); ok {
		return limit.Until.Sub(now)
	}
	return 0
}

func TestBackOffDoublesOncePerWaitAndResets(t *testing.T) {
	var l limits
	now := time.Now()
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 32, 32} {
		for range 3 { // requests that were in flight together
			if wait := waitOf(now, l.observe(now, http.StatusTooManyRequests, nil, nil)); wait != minutes*time.Minute {
				t.Fatalf("waits %v, want %d minutes", wait, minutes)
			}
		}
		now = l.until
	}
	_ = l.observe(now, http.StatusOK, nil, nil)
	if wait := waitOf(now, l.observe(now, http.StatusTooManyRequests, nil, nil)); wait != time.Minute {
		t.Errorf("after a success, waits %v", wait)
	}
}

func TestResetIsReadOnGitHubsClock(t *testing.T) {
	now := time.Now()
	theirs := now.Add(-time.Hour)
	header := http.Header{
		"Date": {theirs.UTC().Format(http.TimeFormat)}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(theirs.Unix() + 90)},
	}
	if wait := waitOf(now, new(limits).observe(now, http.StatusForbidden, header, nil)); wait != 90*time.Second {
		t.Errorf("waits %v", wait)
	}
}

func TestEagerWriterStaysWithinBothCreationLimits(t *testing.T) {
	var l limits
	var sent []time.Time
	for now := time.Now(); len(sent) < 1200; now = now.Add(time.Millisecond) {
		if wait := waitOf(now, l.admit(now, true)); wait > 0 {
			if l.blocked(now) != nil {
				t.Fatal("reads must wait too")
			}
			now = now.Add(wait)
			if err := l.admit(now, true); err != nil {
				t.Fatalf("refused at the time that it was told: %v", err)
			}
		}
		sent = append(sent, now)
	}
	for items, window := range map[int]time.Duration{80: time.Minute, 500: time.Hour} {
		for i := range len(sent) - items {
			if sent[i+items].Sub(sent[i]) < window {
				t.Fatalf("more than %d within %v", items, window)
			}
		}
	}
}

type slowServer struct{ active atomic.Int32 }

func (s *slowServer) RoundTrip(request *http.Request) (*http.Response, error) {
	s.active.Add(1)
	defer s.active.Add(-1)
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestHungServerGetsFewRequestsAndEachEnds(t *testing.T) {
	for method, want := range map[string]int32{http.MethodGet: maxInFlight, http.MethodPatch: 1} {
		synctest.Test(t, func(t *testing.T) {
			server := &slowServer{}
			l := newThrottle(server)
			var calls sync.WaitGroup
			for range 50 {
				calls.Go(func() {
					request, _ := http.NewRequest(method, "/", nil)
					if _, err := l.RoundTrip(request); err == nil { //nolint:bodyclose // there is no reply
						t.Error("no time-out")
					}
				})
			}
			synctest.Wait()
			if got := server.active.Load(); got != want {
				t.Errorf("%d of %s in flight, want %d", got, method, want)
			}
			calls.Wait()
		})
	}
}

func TestPageCacheKeepsWhatIsInUseWithinItsRoom(t *testing.T) {
	cache := newPageCache(64 << 10)
	cache.put("poll", cachedPage{etag: "1"})
	for i := range 1000 {
		cache.put(fmt.Sprint(i%300), cachedPage{etag: "1", value: make([]byte, i*7)})
		if _, kept := cache.get("poll"); !kept || cache.bytes > cache.room {
			t.Fatalf("after %d pages: %d bytes, poll kept: %t", i, cache.bytes, kept)
		}
	}
}

func TestNextPageMayBeACursor(t *testing.T) {
	links := []string{`<https://api.github.com/r/issues?before=a>; rel="prev"`, `<https://api.github.com/r/issues?labels=a,b&after=Y3%3D>; rel="next"`}
	if got := nextQuery(http.Header{"Link": {strings.Join(links, ", ")}}); got != "labels=a,b&after=Y3%3D" {
		t.Errorf("next page: %q", got)
	}
}
