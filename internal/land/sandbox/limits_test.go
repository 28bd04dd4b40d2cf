package sandbox_test

import (
	"strings"
	"testing"

	"landbot/internal/config"
)

func TestMemoryLimitHolds(t *testing.T) {
	const take = "dd if=/dev/zero of=/dev/null count=1 bs="
	box := open(t, config.Sandbox{Memory: 32 << 20})
	wantPass(t, box, t.TempDir(), take+"4M")
	got, limit := run(t, box, t.TempDir(), "ulimit -d unlimited; "+take+"64M"), box.Limits()[0]
	t.Log(limit.Detail)
	if got.Passed || !limit.Set || limit.Holds != strings.Contains(got.Reached, "32 MiB") || !limit.Holds && !strings.Contains(limit.Detail, ", since ") {
		t.Errorf("got %+v under %+v", got, limit)
	}
}

// Whether it can hold depends on the machine and the user; what the sandbox says must be so.
func TestProcessLimitHoldsOrSaysWhyNot(t *testing.T) {
	// Each process waits for the next, so all twelve are there at once.
	twelveDeep := strings.Repeat("timeout 60 ", 12) + "true"
	box := open(t, config.Sandbox{Processes: 8})
	wantPass(t, box, t.TempDir(), "true | cat")
	got, limit := run(t, box, t.TempDir(), twelveDeep), box.Limits()[1]
	t.Log(limit.Detail)
	if got.Passed == limit.Holds || !limit.Holds && !strings.Contains(limit.Detail, ", since ") {
		t.Errorf("got %+v under %+v", got, limit)
	}
}

func TestNothingIsLimitedUnasked(t *testing.T) {
	box := open(t, config.Sandbox{})
	wantPass(t, box, t.TempDir(), "dd if=/dev/zero of=/dev/null count=1 bs=64M")
	for _, limit := range box.Limits() {
		if limit.Set || limit.Holds || !strings.Contains(limit.Detail, "gate."+limit.Key) {
			t.Errorf("got %+v", limit)
		}
	}
}
