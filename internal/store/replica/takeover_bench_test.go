//go:build bench

package replica

import (
	"testing"
	"time"

	"landbot/test/postgres"
)

// BenchmarkTakeover times how long half of 1,000 repositories go unowned, against the 5 s allowed.
func BenchmarkTakeover(b *testing.B) {
	const allowed = 5 * time.Second
	for _, death := range []string{"closed", "silent"} {
		b.Run(death, func(b *testing.B) {
			var worst time.Duration
			for range 3 {
				url, all := postgres.URL(b), repos(1000)
				via, cut := cuttable(b, url)
				if death == "closed" {
					via = url
				}
				dying, heir := join(b, via, all), join(b, url, all)
				wantShares(b, []*Peers{dying, heir}, 500, 500)
				began := time.Now()
				cut()
				if death == "closed" {
					dying.Leave()
				}
				wantShares(b, []*Peers{heir}, 1000)
				worst = max(worst, time.Since(began))
				heir.Leave()
			}
			b.ReportMetric(worst.Seconds(), "worst-s")
			b.ReportMetric(float64(worst)/float64(allowed), "of-allowed")
			b.Logf("%s: %.1f s at worst; at most %s wanted", death, worst.Seconds(), allowed)
		})
	}
}
