package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/internal/store"
)

const (
	// A wait is far beyond the usual once it is slowFactor times that, and at least leastSlow.
	slowFactor = 4
	leastSlow  = 10 * time.Minute
	// With fewer than usualLandings there is no usual, and slowUnknown takes the place of that.
	usualLandings = 5
	slowUnknown   = time.Hour
)

func (s snapshot) readUsual(ctx context.Context, db store.Reader) error {
	for repo, requests := range s.requests {
		if !slices.ContainsFunc(requests, func(request life.Request) bool { return s.now.Sub(request.Heard) >= leastSlow }) {
			continue
		}
		landed, err := db.LandedRequestsIn(ctx, []string{repo}, recentLandings)
		if err != nil {
			return err
		}
		if waits := waitsOf(landed); len(waits) >= usualLandings {
			s.usual[repo] = median(waits)
		}
	}
	return nil
}

func (s snapshot) isSlow(request life.Request) bool {
	limit := slowUnknown
	if usual, known := s.usual[request.Repo]; known {
		limit = max(leastSlow, slowFactor*usual)
	}
	return request.State.Open() && s.now.Sub(request.Heard) >= limit
}

func (s snapshot) slowness(request life.Request) string {
	text := fmt.Sprintf("It has waited %s since its READY.", report.Span(s.now.Sub(request.Heard)))
	if usual, known := s.usual[request.Repo]; known {
		text += fmt.Sprintf(" The usual is %s.", report.Span(usual))
	}
	return text
}

// slowNeeds has an entry for each branch on which requests have waited far longer than usual, for
// a reason that the other needs do not give. It names the oldest.
func (s snapshot) slowNeeds(repo RepoStatus, others []Need) (needs []Need) {
	slow := map[string][]life.Request{}
	for _, request := range s.requests[repo.Name] {
		if s.isSlow(request) && !slices.ContainsFunc(others, func(need Need) bool { return need.holds(request.Epic, request.Base) }) {
			slow[request.Base] = append(slow[request.Base], request)
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(slow)) {
		oldest := slow[branch][0]
		need := Need{
			Kind: NeedSlow, Repo: repo.Name, Branch: branch, Epic: oldest.Epic, Since: oldest.Heard, URL: oldest.PullURL, Message: s.slowness(oldest),
			Fix: "Its page says what for, as does:", Command: repo.command(fmt.Sprintf("why %s --repo %s", oldest.Epic, repo.Name)),
		}
		if more := len(slow[branch]) - 1; more > 0 {
			need.Message += fmt.Sprintf(" %s on this branch waited too long as well.", report.Count(more, "more request"))
		}
		needs = append(needs, need)
	}
	return needs
}
