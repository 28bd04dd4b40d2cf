package nobuild

import "testing"

func TestNeverRuns(t *testing.T) { Broken() }
