package intake

import (
	"testing"
	"time"
)

func TestStrangersGetABoundedNumberOfReplies(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	var strangers allowance
	allowed := 0
	for number := range 100 {
		for range 3 {
			if strangers.allows(noon, number, "mallory") {
				allowed++
			}
		}
	}
	if allowed != StrangerReplies || !strangers.allows(noon.Add(2*time.Hour), 0, "mallory") {
		t.Errorf("%d replies were allowed, or none an hour later", allowed)
	}
}
