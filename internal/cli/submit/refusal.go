package submit

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
)

var (
	requiredResult = regexp.MustCompile(`the required result (.+) did not pass`)
	skeletonRun    = regexp.MustCompile(`(?m)^(.+)/run-[^/\n]+\.json:$`)
)

// namedLayout is where a refusal says that landbot looked for the evidence. A folder that it does
// not name is empty.
func (s *submission) namedLayout(answer life.Answer) (named checks.Layout) {
	if answer.State != life.Refused || !answer.Epic.Is(s.epic) {
		return named
	}
	for _, finding := range answer.Findings {
		folder := path.Dir(finding.Path)
		isHandoff := checks.Layout{HandoffDir: folder}.IsHandoff(finding.Path, s.epic)
		switch {
		case finding.Check == checks.Handoff && isHandoff:
			named = filled(named, checks.Layout{HandoffDir: folder})
			run := skeletonRun.FindStringSubmatch(finding.Fix)
			if run != nil {
				named = filled(named, checks.Layout{RunsDir: run[1]})
			}
		case finding.Check == checks.Run && !isHandoff && strings.HasPrefix(path.Base(finding.Path), "run-"):
			named = filled(named, checks.Layout{RunsDir: folder})
		}
	}
	return named
}

// corrected is the layout once a refusal has had its say. Only a flag outranks it.
func (s *submission) corrected(answer life.Answer) checks.Layout {
	return filled(filled(checks.Layout{HandoffDir: s.HandoffDir, RunsDir: s.RunsDir}, s.namedLayout(answer)), s.layout)
}

// learnLayout takes over the folders that a refusal names, and remembers them for later runs.
func (s *submission) learnLayout(answer life.Answer) error {
	layout := s.corrected(answer)
	if layout == s.layout {
		return nil
	}
	s.layout, s.notes.HandoffDir, s.notes.RunsDir = layout, layout.HandoffDir, layout.RunsDir
	return s.notes.save()
}

// correct reports whether a refusal has shown that the evidence belongs elsewhere, and the checkout
// is still as submit left it, so that it can be moved.
func (s *submission) correct(ctx context.Context, answer life.Answer) (bool, error) {
	if s.corrected(answer) == s.layout || answer.SHA != s.head {
		return false, nil
	}
	if err := s.notes.hold(); err != nil {
		return false, err
	}
	if err := s.learnLayout(answer); err != nil {
		return false, err
	}
	branch, head := s.branch, s.head
	if err := s.findBranch(ctx, s.Epic); err != nil || s.branch != branch || s.head != head {
		return false, stop{"landbot keeps evidence in other folders, and this checkout has moved on since READY was said.",
			fmt.Sprintf("Run `git switch %s`, and submit again.", quote.Shell(branch))}
	}
	s.tell("landbot looks for evidence in another folder; putting that right.")
	return true, s.requireClean(ctx)
}

// hints name the flags that settle what a refusal found.
func (s *submission) hints(answer life.Answer) (hints []string) {
	var results []string
	for _, finding := range answer.Findings {
		required := requiredResult.FindStringSubmatch(finding.Message)
		switch {
		case finding.Check == checks.Run && required != nil:
			results = append(results, "--result "+quote.Shell(required[1]))
		case finding.Check == checks.Scope && s.layout.IsHandoff(finding.Path, s.epic):
			hints = append(hints, "This repository keeps handoffs in another folder. Submit again with `--handoff-dir FOLDER --runs-dir FOLDER`, as its config has them.")
		}
	}
	if len(results) == 0 {
		return hints
	}
	// The refusal does not say whether those that passed are asked for too.
	for _, id := range s.Results {
		results = append(results, "--result "+quote.Shell(id))
	}
	return append(hints, fmt.Sprintf("This repository asks for results by name. If your command runs those checks, submit again with `%s`.", strings.Join(results, " ")))
}
