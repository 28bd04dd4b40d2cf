package status

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// recentLandings is how many landings the trends look at.
const recentLandings = 40

// Trends is what the plots show.
type Trends struct {
	Waits    []Wait     // oldest first
	Days     []DayCount // oldest first; the last is today, in UTC
	Refusals []Refusals // over Days, the most frequent first
	// ChangedTests lists the recent landings that edited or removed tests, newest first.
	ChangedTests []life.Request
}

// Wait is how long one epic took from READY to its branch.
type Wait struct {
	Epic protocol.EpicID
	Took time.Duration
}

// DayCount is one day's landings.
type DayCount struct {
	Day    time.Time
	Landed int
}

// Refusals is how often one check refused a READY.
type Refusals struct {
	Check checks.ID
	Count int
}

// LoadTrends reads the repositories' recent history.
func LoadTrends(ctx context.Context, db store.Reader, repos []RepoStatus, now time.Time) (Trends, error) {
	var trends Trends
	served := make([]string, len(repos))
	for i, repo := range repos {
		served[i] = repo.Name
	}
	landed, err := db.LandedRequestsIn(ctx, served, recentLandings)
	if err != nil {
		return trends, err
	}
	for _, request := range slices.Backward(landed) {
		if !request.Earlier && !request.Recovered {
			trends.Waits = append(trends.Waits, Wait{request.Epic, max(0, request.Decided.Sub(request.Heard))})
		}
	}
	trends.ChangedTests = slices.DeleteFunc(landed, func(r life.Request) bool { return r.Earlier || !r.Proof.ChangesTests() })
	tallies, err := store.Tallies.All(ctx, db)
	refused := map[checks.ID]int{}
	for back := store.TallyDays - 1; back >= 0; back-- {
		count := DayCount{Day: now.UTC().AddDate(0, 0, -back)}
		day := store.Day(count.Day)
		for _, repo := range served {
			tally := tallies[repo][day]
			count.Landed += tally.Landed
			for check, n := range tally.Refused {
				refused[check] += n
			}
		}
		trends.Days = append(trends.Days, count)
	}
	for check, count := range refused {
		trends.Refusals = append(trends.Refusals, Refusals{check, count})
	}
	slices.SortFunc(trends.Refusals, func(a, b Refusals) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Check, b.Check)) })
	return trends, err
}

// Median is the middle wait, or zero if there is none.
func (t Trends) Median() time.Duration {
	if len(t.Waits) == 0 {
		return 0
	}
	sorted := slices.SortedFunc(slices.Values(t.Waits), func(a, b Wait) int { return cmp.Compare(a.Took, b.Took) })
	return (sorted[(len(sorted)-1)/2].Took + sorted[len(sorted)/2].Took) / 2
}
