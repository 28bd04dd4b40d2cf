package world

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// CI answers one check for each new tip under some refs, as Bob.
type CI struct {
	Name     string // default: ci/test
	Refs     string // default: refs/heads/landbot
	Duration time.Duration
	// Judge gives the result for a commit's paths. The empty state is no answer at all.
	Judge func(paths []string) forge.CheckState

	mu     sync.Mutex
	tested []object.ID
}

// FailsWith judges a tree red if it has all of the paths.
func FailsWith(bad ...string) func([]string) forge.CheckState {
	return func(paths []string) forge.CheckState {
		if slices.ContainsFunc(bad, func(path string) bool { return !slices.Contains(paths, path) }) {
			return forge.Success
		}
		return forge.Failure
	}
}

// Tested lists the commits that it has begun to test.
func (ci *CI) Tested() []object.ID {
	ci.mu.Lock()
	defer ci.mu.Unlock()
	return slices.Clone(ci.tested)
}

// RunCI runs it until the test ends.
func (w *World) RunCI(ci *CI) *CI {
	var runs sync.WaitGroup
	stop := make(chan struct{})
	w.tb.Cleanup(func() { close(stop); runs.Wait() })
	wait := func(duration time.Duration) bool {
		select {
		case <-stop:
			return false
		case <-time.After(duration):
			return true
		}
	}
	runs.Go(func() {
		for wait(150 * time.Millisecond) {
			tips, err := w.Server.Try("for-each-ref", "--format=%(objectname)", cmp.Or(ci.Refs, "refs/heads/landbot"))
			for tip := range strings.FieldsSeq(tips) {
				if commit := object.ID(tip); err == nil && ci.begin(commit) {
					state := ci.Judge(w.Files(commit))
					runs.Go(func() {
						if wait(ci.Duration) && state != "" {
							w.SetCheck(w.tb, Bob, commit, cmp.Or(ci.Name, "ci/test"), state)
						}
					})
				}
			}
		}
	})
	return ci
}

func (ci *CI) begin(commit object.ID) bool {
	ci.mu.Lock()
	defer ci.mu.Unlock()
	if slices.Contains(ci.tested, commit) {
		return false
	}
	ci.tested = append(ci.tested, commit)
	return true
}
