package land

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
)

// errPending means that a verdict waits for a command which is still running.
var errPending = errors.New("a command is still running")

// handmade remembers which generated files hold more than their commands put there.
type handmade struct{ memo[handmadeKey, []string] }

// handmadeKey leaves out the commit that the work is merged onto, so the answer outlives the chain.
type handmadeKey struct {
	sha, base object.ID
	paths     string
}

// judgeWhole is judge, and then makes sure that the merge loses nothing in generated files. That
// runs a command on the worker's code, so it comes only after every check has passed.
func (l *Lander) judgeWhole(ctx context.Context, onto *chain, request Request, known bool, heads map[object.ID]int) (judgement, error) {
	judged, err := l.judge(ctx, onto, request, known, heads)
	if err != nil || len(judged.findings) > 0 || len(judged.merged.replaced) == 0 {
		return judged, err
	}
	conflicts, err := l.unreproduced(ctx, onto.end().Commit, request.SHA, judged.merged.replaced)
	if len(conflicts) > 0 {
		judged.facts.Merge.Conflicts = conflicts
		judged.findings = checks.Judge(judged.facts)
	}
	return judged, err
}

func (l *Lander) generated(path string) bool {
	return slices.ContainsFunc(l.Policy.Regenerate, func(step config.Regenerate) bool { return step.Paths.Match(path) })
}

// replaced lists the generated files in which a clean merge kept our side over the sha's.
func (l *Lander) replaced(ctx context.Context, ours, sha object.ID, m merged) ([]string, error) {
	if !m.resolved || len(l.Policy.Regenerate) == 0 {
		return nil, nil
	}
	unaided, err := l.Mirror.Git().Merge(ctx, ours, sha, nil)
	return slices.DeleteFunc(unaided.Conflicts, func(path string) bool { return !l.generated(path) }), err
}

// unreproduced lists those of the paths whose side in the sha holds more than the regenerate
// commands put there, such as a version that was raised by hand.
func (l *Lander) unreproduced(ctx context.Context, onto, sha object.ID, paths []string) ([]string, error) {
	bases, err := l.Mirror.Git().MergeBases(ctx, sha, onto)
	if err != nil {
		return nil, err
	}
	for _, base := range bases {
		handmade, err := l.handmade.get(handmadeKey{sha, base, fmt.Sprintf("%q", paths)}, func() ([]string, error) {
			shell, err := l.Shell()
			if err != nil {
				return nil, err
			}
			generator := gate.Generator{Shell: shell, Steps: l.Policy.Regenerate}
			return generator.Unreproduced(ctx, l.Mirror.Git(), sha, base, paths)
		})
		if err != nil || len(handmade) > 0 {
			return handmade, err
		}
	}
	return nil, nil
}
