package oneshot

import (
	"context"
	"slices"
	"strings"

	"landbot/internal/forge"
	"landbot/internal/land"
	"landbot/internal/land/after"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// SplitAfter takes the AFTER lines out of the arguments, also from beside a READY line, as submit
// prints them.
func SplitAfter(args []string) (rest []string, afters []protocol.Line) {
	for _, arg := range args {
		var kept strings.Builder
		for text := range strings.Lines(arg) {
			line, _ := protocol.ParseLine(text)
			if line.Verb == protocol.After && line.Epic != "" {
				afters = append(afters, line)
			} else {
				kept.WriteString(text)
			}
		}
		if kept.String() == arg || strings.TrimSpace(kept.String()) != "" {
			rest = append(rest, kept.String())
		}
	}
	return rest, afters
}

// givenEpics is after.Epics for the command line, which knows only its own lines.
type givenEpics struct {
	directives []protocol.Line
	results    []Result
	numbers    map[string]int // of the epics' pull requests
}

func (g givenEpics) Epic(_ context.Context, id protocol.EpicID) (life.Epic, error) {
	if !slices.ContainsFunc(g.results, func(result Result) bool { return result.Epic.Is(id) }) {
		return life.Epic{}, nil
	}
	return life.Epic{ID: id, State: life.EpicWorking, Number: g.numbers[id.Key()]}, nil
}

func (g givenEpics) Lines(_ context.Context, id protocol.EpicID) (lines []life.Line, _ error) {
	for _, line := range g.directives {
		if line.Epic.Is(id) {
			lines = append(lines, life.Line{Line: line})
		}
	}
	return lines, nil
}

func (g givenEpics) On(_ context.Context, number int) (protocol.EpicID, error) {
	for _, result := range g.results {
		if g.numbers[result.Epic.Key()] == number {
			return result.Epic, nil
		}
	}
	return "", nil
}

// addNeeds gives each request what it is to land after. Only the server retargets a stack, so here
// every base counts as one to land on.
func (r *run) addNeeds(ctx context.Context, requests []land.Request) error {
	history, err := r.lander.Ledger(ctx)
	if err != nil {
		return err
	}
	given := givenEpics{directives: r.Directives, results: r.results, numbers: map[string]int{}}
	graph := after.Graph{Branch: r.Base, Governs: func(string) bool { return true }, History: history, Epics: given}
	pulls := make([]forge.Pull, len(requests))
	for i, request := range requests {
		if r.forge != nil && r.forge.named[request.Pull.Number] {
			graph.Pulls, given.numbers[request.Epic.Key()] = r.forge, request.Pull.Number
			pulls[i], _ = r.forge.Known(request.Pull.Number)
		}
	}
	for i, request := range requests {
		if requests[i].Needs, err = graph.Needs(ctx, request.Epic, pulls[i]); err != nil {
			return err
		}
	}
	return nil
}
