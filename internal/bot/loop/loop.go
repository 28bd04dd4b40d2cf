// Package loop runs a level-triggered pass for each of many keys: never two at once for one key,
// again if it was woken meanwhile, and with no key holding up another.
package loop

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"landbot/internal/forge"
	"landbot/internal/logging"
)

const (
	// seats bounds the passes that run at once, so that a thousand repositories start no thousand gits.
	seats = 8
	// patience is how long a pass keeps its seat. A slower one goes on standing, and lets the next in.
	patience = 2 * time.Second
)

// Never, as a pass's delay, asks for no further pass.
const Never = time.Duration(1<<63 - 1)

// Pass brings one key up to date, and says how soon to come back.
type Pass func(ctx context.Context, key string) (again time.Duration, err error)

// Loop schedules passes.
type Loop struct {
	queue   workqueue.TypedDelayingInterface[string]
	backoff workqueue.TypedRateLimiter[string]
}

// New makes a loop that retries a failed pass ever more slowly, up to the given delay.
func New(slowest time.Duration) *Loop {
	return &Loop{
		queue:   workqueue.NewTypedDelayingQueue[string](),
		backoff: workqueue.NewTypedItemExponentialFailureRateLimiter[string](250*time.Millisecond, slowest),
	}
}

// Wake asks for a pass soon.
func (l *Loop) Wake(key string) { l.queue.Add(key) }

// WakeIn asks for a pass after a delay, unless one is due sooner.
func (l *Loop) WakeIn(key string, delay time.Duration) { l.queue.AddAfter(key, delay) }

// Run runs passes until ctx ends and the last one has returned. It tells failed of each error.
func (l *Loop) Run(ctx context.Context, pass Pass, failed func(key string, err error)) {
	defer context.AfterFunc(ctx, l.queue.ShutDown)()
	var running sync.WaitGroup
	defer running.Wait()
	seated := make(chan struct{}, seats)
	for {
		seated <- struct{}{}
		key, stopped := l.queue.Get()
		if stopped || ctx.Err() != nil {
			l.queue.ShutDown()
			return
		}
		running.Go(func() {
			leave := sync.OnceFunc(func() { <-seated })
			defer leave()
			defer time.AfterFunc(patience, leave).Stop()
			defer l.queue.Done(key)
			again, err := guarded(ctx, pass, key)
			if err != nil && ctx.Err() == nil {
				failed(key, err)
			}
			again = l.delay(key, again, err)
			if again != Never {
				l.queue.AddAfter(key, again)
			}
		})
	}
}

func (l *Loop) delay(key string, again time.Duration, err error) time.Duration {
	if err == nil {
		l.backoff.Forget(key)
		return again
	}
	retry := l.backoff.When(key)
	if limited, is := errors.AsType[*forge.RateLimitError](err); is {
		retry = max(retry, time.Until(limited.Until))
	}
	if again > 0 {
		return min(again, retry)
	}
	return retry
}

func guarded(ctx context.Context, pass Pass, key string) (again time.Duration, err error) {
	defer logging.Recover(&err)
	return pass(ctx, key)
}

// Backoff is the delay before the next try after so many failures in a row: 1 s, doubling.
func Backoff(failures int, slowest time.Duration) time.Duration {
	return min(time.Second<<min(max(failures-1, 0), 20), slowest)
}
