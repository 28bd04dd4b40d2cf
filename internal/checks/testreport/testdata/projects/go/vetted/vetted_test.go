package vetted

import "testing"

func TestNeverRuns(t *testing.T) { t.Logf("%d", "text") }
