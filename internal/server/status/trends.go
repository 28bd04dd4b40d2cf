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
	Waits    []Wait         // oldest first
	Days     []DayCount     // oldest first; the last is today, in UTC
	Refusals []Refusals     // over Days, the most frequent first
	Workers  []WorkerCounts // over Days, the most often caught first, then the busiest
	// ChangedTests lists the recent landings that edited or removed tests, newest first.
	ChangedTests []life.Request
}

// Wait is how long one epic took from READY to its branch.
type Wait struct {
	Epic protocol.EpicID
	Took time.Duration
}

// WorkerCounts is what became of one worker's work.
type WorkerCounts struct {
	Worker string
	store.Counts
}

// DayCount is one day's landings and reverts.
type DayCount struct {
	Day              time.Time
	Landed, Reverted int
}

// Refusals is how often one check refused a READY.
type Refusals struct {
	Check checks.ID
	Count int
}

// LoadTrends reads the repositories' recent history.
func LoadTrends(ctx context.Context, db store.Reader, repos []RepoStatus, now time.Time) (Trends, error) {
	served := make([]string, len(repos))
	for i, repo := range repos {
		served[i] = repo.Name
	}
	landed, err := db.LandedRequestsIn(ctx, served, recentLandings)
	if err != nil {
		return Trends{}, err
	}
	trends := Trends{Waits: waitsOf(landed)}
	trends.ChangedTests = slices.DeleteFunc(landed, func(r life.Request) bool { return r.Earlier || !r.Proof.ChangesTests() })
	tallies, err := store.Tallies.All(ctx, db)
	all, workers := store.Counts{}, map[string]store.Counts{}
	for back := store.TallyDays - 1; back >= 0; back-- {
		day, counts := now.UTC().AddDate(0, 0, -back), store.Counts{}
		for _, repo := range served {
			tally := tallies[repo][store.Day(day)]
			counts = counts.Plus(tally.Counts)
			for worker, own := range tally.Workers {
				workers[worker] = workers[worker].Plus(own)
			}
		}
		trends.Days, all = append(trends.Days, DayCount{day, counts.Landed, counts.Reverted}), all.Plus(counts)
	}
	trends.Refusals = Ranked(all.Refused)
	for worker, counts := range workers {
		trends.Workers = append(trends.Workers, WorkerCounts{worker, counts})
	}
	// The page shows only the first few, and a worker who was caught is the one to look at.
	slices.SortFunc(trends.Workers, func(a, b WorkerCounts) int {
		return cmp.Or(b.Caught-a.Caught, b.Landed-a.Landed, cmp.Compare(a.Worker, b.Worker))
	})
	return trends, err
}

// Ranked lists refusals by check, the most frequent first.
func Ranked(refused map[checks.ID]int) (ranked []Refusals) {
	for check, count := range refused {
		ranked = append(ranked, Refusals{check, count})
	}
	slices.SortFunc(ranked, func(a, b Refusals) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Check, b.Check)) })
	return ranked
}

// waitsOf takes landed requests, newest first.
func waitsOf(landed []life.Request) (waits []Wait) {
	for _, request := range slices.Backward(landed) {
		if !request.Earlier && !request.Recovered {
			waits = append(waits, Wait{request.Epic, max(0, request.Decided.Sub(request.Heard))})
		}
	}
	return waits
}

// Median is the middle wait, or zero if there is none.
func (t Trends) Median() time.Duration { return median(t.Waits) }

func median(waits []Wait) time.Duration {
	if len(waits) == 0 {
		return 0
	}
	sorted := slices.SortedFunc(slices.Values(waits), func(a, b Wait) int { return cmp.Compare(a.Took, b.Took) })
	return (sorted[(len(sorted)-1)/2].Took + sorted[len(sorted)/2].Took) / 2
}
