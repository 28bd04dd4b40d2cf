package land

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/merging"
)

// reproducedAtOnce is how many of a branch's conflicts in generated files are looked into side by
// side. A long queue must not start a command for each request, nor one that hangs hold up the rest.
const reproducedAtOnce = 2

// errPending means that a verdict waits for a command which is still running.
var errPending = errors.New("a command is still running")

// handmade remembers which generated files hold more than their commands put there, and runs those
// commands to find out.
type handmade struct {
	known   memo[handmadeKey, []string]
	jobs    gate.Jobs[handmadeKey, []string]
	awaited map[handmadeKey]bool // since the last sweep
	slots   *semaphore.Weighted  // bounds the jobs whose command is running
}

// sweep also stops the commands that no request waits for any more.
func (h *handmade) sweep() {
	h.known.sweep()
	h.jobs.Drop(func(key handmadeKey) bool { return !h.awaited[key] })
	clear(h.awaited)
}

// handmadeKey leaves out the commit that the work is merged onto, so the answer outlives the chain.
type handmadeKey struct {
	sha, base object.ID
	paths     string
}

// judgeWhole is judge, and then makes sure that the merge loses nothing in generated files. That
// runs a command on the worker's code, so it comes only after every check has passed.
func (l *Lander) judgeWhole(ctx context.Context, onto *chain, request Request, known bool, heads map[object.ID]int) (judgement, error) {
	judged, err := l.judge(ctx, onto, request, known, heads)
	if err != nil || len(judged.findings) > 0 {
		return judged, err
	}
	result, merge := judged.merged.result, &judged.facts.Merge
	merge.Conflicts, err = l.lostInRebuild(ctx, onto.end().Commit, request.SHA, result)
	if err != nil || len(merge.Conflicts) == 0 {
		return judged, err
	}
	merge.Clashes, err = l.clashesOf(ctx, onto, request.SHA, result, merge.Conflicts)
	judged.findings = checks.Judge(judged.facts)
	return judged, err
}

func (l *Lander) generated(path string) bool { return merging.Generated(l.Policy, path) }

// lostInRebuild lists the generated files that conflict, and whose side in the sha holds work that
// would not land, such as a version that was raised by hand.
func (l *Lander) lostInRebuild(ctx context.Context, onto, sha object.ID, result merging.Result) ([]string, error) {
	// A file that has the lines of both sides needs only a command that leaves the sha's own copy alone.
	resolved := slices.DeleteFunc(slices.Clone(result.Resolved), func(path string) bool { return !l.generated(path) })
	lost, err := l.unreproduced(ctx, sha, []object.ID{sha}, resolved)
	if err != nil || len(lost) > 0 || len(result.Replaced) == 0 {
		return lost, err
	}
	bases, err := l.Mirror.Git().MergeBases(ctx, sha, onto)
	if err != nil {
		return nil, err
	}
	return l.unreproduced(ctx, sha, bases, result.Replaced)
}

// unreproduced lists those of the paths whose side in the sha is not what the regenerate commands
// make of each base's copy.
func (l *Lander) unreproduced(ctx context.Context, sha object.ID, bases []object.ID, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	for _, base := range bases {
		key := handmadeKey{sha, base, fmt.Sprintf("%q", paths)}
		handmade, err := l.handmade.known.get(key, func() ([]string, error) { return l.reproduce(ctx, key, paths) })
		if err != nil || len(handmade) > 0 {
			return handmade, err
		}
	}
	return nil, nil
}

// reproduce runs the commands on one sha. With Wake it returns errPending until they have ended.
func (l *Lander) reproduce(ctx context.Context, key handmadeKey, paths []string) ([]string, error) {
	shell, err := l.Shell()
	if err != nil {
		return nil, err
	}
	h, repo := &l.handmade, l.Mirror.Git()
	generator := gate.Generator{Shell: shell.For(l.Policy, l.Mirror), Steps: l.Policy.Regenerate, Main: l.Mirror.Tip(l.Branch)}
	if l.Wake == nil {
		return generator.Unreproduced(ctx, repo, key.sha, key.base, paths)
	}
	if h.slots == nil {
		h.slots, h.awaited = semaphore.NewWeighted(reproducedAtOnce), map[handmadeKey]bool{}
	}
	job := h.jobs.Start(ctx, key, func(ctx context.Context) ([]string, error) {
		if err := h.slots.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer h.slots.Release(1)
		return generator.Unreproduced(ctx, repo, key.sha, key.base, paths)
	}, l.Wake)
	if !job.Ended() {
		h.awaited[key] = true
		return nil, errPending
	}
	// An answer is remembered from here on, and an error is worth another try.
	h.jobs.Drop(func(other handmadeKey) bool { return other == key })
	return job.Result()
}

// Close ends the commands of the lander and of its gate, and waits until their checkouts are gone.
func (l *Lander) Close() {
	l.handmade.jobs.Close()
	l.Gate.Close()
}
