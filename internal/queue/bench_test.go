//go:build bench

package queue_test

import (
	"strconv"
	"testing"
	"time"

	"landbot/internal/queue"
	"landbot/test/testkit"
)

// The plan is the dearest kind: every slot is free, and nothing is known.
func BenchmarkPlanFor1000AgainstOnePush(b *testing.B) {
	remote, work := testkit.NewGit(b, "--bare"), testkit.NewGit(b)
	snapshot := queue.Snapshot{Chain: make([]queue.Trial, 1000), Slots: 16}
	var planning, pushing time.Duration
	for round := range 20 {
		work.Commit("change", testkit.Files{"file": strconv.Itoa(round)})
		start := time.Now()
		work.Run("push", "-q", remote.Dir, "main")
		pushing += time.Since(start)

		start = time.Now()
		plan := queue.Next(snapshot)
		planning += time.Since(start)
		if len(plan.Start) != snapshot.Slots {
			b.Fatalf("got %+v", plan)
		}
	}
	b.ReportMetric(float64(planning)/float64(pushing), "plan/push")
	b.Logf("%.3f of one push; under 0.1 wanted", float64(planning)/float64(pushing))
}
