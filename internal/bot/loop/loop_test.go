package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"landbot/internal/forge"
)

// play runs a loop for a minute of fake time, and returns when each key's passes began.
func play(t *testing.T, wake func(*Loop), pass func(ctx context.Context, key string, nth int) error) map[string][]time.Duration {
	began := map[string][]time.Duration{}
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		l, start := New(time.Second), time.Now()
		go wake(l)
		l.Run(ctx, func(ctx context.Context, key string) (time.Duration, error) {
			mu.Lock()
			began[key] = append(began[key], time.Since(start))
			nth := len(began[key])
			mu.Unlock()
			return Never, pass(ctx, key, nth)
		}, func(string, error) {})
	})
	return began
}

func TestHangingKeysHoldUpNoOther(t *testing.T) {
	began := play(t, func(l *Loop) {
		for i := range seats {
			l.Wake(fmt.Sprint("hangs", i))
		}
		l.Wake("quick")
	}, func(ctx context.Context, key string, _ int) error {
		if key != "quick" {
			<-ctx.Done()
		}
		return nil
	})
	if quick := began["quick"]; len(quick) != 1 || quick[0] > patience {
		t.Errorf("the quick key ran at %v", quick)
	}
}

func TestWakeDuringAPassIsNeitherLostNorConcurrent(t *testing.T) {
	began := play(t, func(l *Loop) {
		for range 3 {
			l.Wake("repo")
			time.Sleep(time.Second)
		}
	}, func(context.Context, string, int) error { time.Sleep(10 * time.Second); return nil })
	if got := began["repo"]; len(got) != 2 || got[1] != 10*time.Second {
		t.Errorf("passes began at %v", got)
	}
}

func TestFailuresAreRetriedAndRateLimitsAwaited(t *testing.T) {
	began := play(t, func(l *Loop) { l.Wake("repo") }, func(_ context.Context, _ string, nth int) error {
		switch nth {
		case 1:
			panic("a bug")
		case 2:
			return errors.New("an outage")
		case 3:
			return &forge.RateLimitError{Until: time.Now().Add(30 * time.Second)}
		}
		return nil
	})
	if got := began["repo"]; len(got) != 4 || got[3]-got[2] != 30*time.Second {
		t.Errorf("passes began at %v", got)
	}
}
