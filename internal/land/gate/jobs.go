package gate

import (
	"context"
	"sync"

	"landbot/internal/logging"
)

// Jobs runs commands in the background, one for each key, so that no pass waits for them. The zero
// value is ready. Like the pass that owns it, it is not safe for concurrent use.
type Jobs[K comparable, V any] struct {
	jobs  map[K]*Job[V]
	alive sync.WaitGroup
}

// Job is one piece of work in the background.
type Job[V any] struct {
	stop  context.CancelFunc
	done  chan struct{}
	value V
	err   error
}

// Start returns the key's job, and starts it if there is none. The job outlives ctx. It calls ended,
// if that is set, once its result can be read, unless it was stopped.
func (j *Jobs[K, V]) Start(ctx context.Context, key K, work func(context.Context) (V, error), ended func()) *Job[V] {
	if job := j.jobs[key]; job != nil {
		return job
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	job := &Job[V]{stop: stop, done: make(chan struct{})}
	if j.jobs == nil {
		j.jobs = map[K]*Job[V]{}
	}
	j.jobs[key] = job
	j.alive.Go(func() {
		job.do(ctx, work)
		if ctx.Err() == nil && ended != nil {
			ended()
		}
	})
	return job
}

// Find returns the key's job, or nil.
func (j *Jobs[K, V]) Find(key K) *Job[V] { return j.jobs[key] }

// Drop stops and forgets jobs. It does not wait for them.
func (j *Jobs[K, V]) Drop(unwanted func(K) bool) {
	for key, job := range j.jobs {
		if unwanted(key) {
			job.stop()
			delete(j.jobs, key)
		}
	}
}

// Close stops every job, and waits until each has cleared up.
func (j *Jobs[K, V]) Close() {
	j.Drop(func(K) bool { return true })
	j.alive.Wait()
}

func (j *Job[V]) do(ctx context.Context, work func(context.Context) (V, error)) {
	defer close(j.done)
	defer logging.Recover(&j.err)
	j.value, j.err = work(ctx)
}

// Ended reports whether Result would return at once.
func (j *Job[V]) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Result is what the work returned. A panic is an error.
func (j *Job[V]) Result() (V, error) {
	<-j.done
	return j.value, j.err
}
