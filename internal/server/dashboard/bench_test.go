//go:build bench

package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

// seeded is two repositories with so many landings between them, and 500 open epics.
func seeded(b *testing.B, landings int) *board {
	board := newBoard(b)
	board.served = append(board.served, status.Repo{Name: "acme/site"})
	board.Do(func(tx *store.Tx) error {
		for i := range landings + 500 {
			board.Repo = board.served[i%2].Name
			board.Pass(time.Minute)
			request, state := board.Ready(fmt.Sprint("wc-", i)), life.Landed
			tx.Now = board.Clock
			if i >= landings {
				state = life.Queued
			}
			testkit.Must(b, statustest.Move(b.Context(), tx, request, state))
		}
		return nil
	})
	for _, repo := range board.served {
		board.Repo = repo.Name
		board.Show(life.Queue{Tip: "abc"})
	}
	return board
}

// BenchmarkLongHistory holds reads with 100,000 stored landings to twice their time with 1,000.
func BenchmarkLongHistory(b *testing.B) {
	short, long := seeded(b, 1_000), seeded(b, 100_000)
	b.Run("search", func(b *testing.B) { timeSearch(b, long) })
	page := func(path string) func(*board) { return func(on *board) { on.want(path, http.StatusOK) } }
	load := func(query status.Query) func(*board) {
		return func(on *board) {
			_, err := status.Load(b.Context(), on.Reader, on.served, query, on.Clock)
			testkit.Must(b, err)
		}
	}
	var worst float64
	for name, read := range map[string]func(*board){
		"search-common": load(status.Query{Search: "WORK", State: "landed"}),
		"overview":      page("/"), "repository": page("/repos/acme/site?state=landed"), "epic": page(epics + "wc-0"),
		"status": load(status.Query{}), "status-page-11": load(status.Query{Page: 11}), "status-cancelled": load(status.Query{State: "cancelled"}),
	} {
		b.Run(name, func(b *testing.B) {
			const rounds = 41
			var times [2][]time.Duration
			for range rounds {
				for i, on := range []*board{short, long} {
					began := time.Now()
					read(on)
					times[i] = append(times[i], time.Since(began))
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2].Seconds() * 1000 }
			b.ReportMetric(median(0), "ms/1k")
			b.ReportMetric(median(1), "ms/100k")
			b.ReportMetric(median(1)/median(0), "ratio")
			worst = max(worst, median(1)/median(0))
			if median(1) > 2*median(0) {
				b.Errorf("%.1f ms with 100,000 landings is over twice the %.1f ms with 1,000", median(1), median(0))
			}
		})
	}
	b.Logf("%.2f times as long at worst; at most 2 wanted", worst)
}

// timeSearch times the worst search, which finds next to nothing and so looks at every epic.
func timeSearch(b *testing.B, board *board) {
	var times []time.Duration
	for range 11 {
		began := time.Now()
		board.want("/?q=WC-70001", http.StatusOK, "wc-70001")
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.Logf("the page of a search among 100,000 epics takes %.0f ms", times[5].Seconds()*1000)
}
