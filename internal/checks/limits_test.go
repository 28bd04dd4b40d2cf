package checks

import "testing"

func TestWorkPastALimitIsRefusedWithTheLimit(t *testing.T) {
	answers{
		"paths":    {ManyPaths.Finding(), refuses(Merge, "", "too large", "more than 200000 paths", "Split it")},
		"names":    {LongPaths.Finding(), refuses(Merge, "", "more than 32 MiB")},
		"files":    {LargeFiles.Finding(), refuses(Merge, "", "more than 4 GiB")},
		"failures": {ManyFailures.Finding(), refuses(Run, "", "more than 50000 failed results", "only the newest run")},
		"runs":     {LargeRuns.Finding(), refuses(Run, "", "more than 16 MiB", "only the newest run")},
	}.match(t)
}
