package operations

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestUntilTakesTimesAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"17:30": "2030-01-31T16:30:00Z", "9:00": "2030-02-01T08:00:00Z", "2030-02-02": "2030-02-01T23:00:00Z",
		"2030-02-02 08:15": "2030-02-02T07:15:00Z", "2030-02-02T08:15:00Z": "2030-02-02T08:15:00Z",
	} {
		if got, err := ParseUntil(text, now); err != nil || got.UTC().Format(time.RFC3339) != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if _, err := ParseUntil("2h", now); !strings.Contains(fmt.Sprint(err), "--for") {
		t.Errorf("a duration: %v", err)
	}
}
