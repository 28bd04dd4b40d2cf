package local

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/store/flakes"
	"landbot/internal/store/runlog"
	"landbot/test/testkit"
)

func TestParallelLandsLoseNoFlakeAndLeaveACheckoutClean(t *testing.T) {
	checkout, now := testkit.NewGit(t), time.Now()
	var lands sync.WaitGroup
	for range 8 {
		lands.Go(func() {
			if err := In(checkout.Dir).AddFlakes("Acme/Toy", []flakes.Flake{flakes.Seen("main", "a", time.Second, now)}, now); err != nil {
				t.Error(err)
			}
		})
	}
	lands.Wait()
	recorded, err := In(checkout.Dir).Flakes()
	if toy := recorded["acme/toy"]; err != nil || len(toy) != 1 || toy[0].Times != 8 {
		t.Errorf("recorded %v, %v", recorded, err)
	}
	if status := checkout.Run("status", "--porcelain"); status != "" {
		t.Error(status)
	}
}

func TestADamagedListIsNamed(t *testing.T) {
	folder := In(t.TempDir())
	testkit.Must(t, folder.write(func() error { return os.WriteFile(folder.flakesPath(), []byte("{"), 0o600) }))
	if _, err := folder.Flakes(); err == nil || !strings.Contains(err.Error(), "flakes.json is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestLogsGoByAgeAndForRoom(t *testing.T) {
	folder, now := In(t.TempDir()), time.Now()
	var paths []string
	keep := func(text string, wantLeft ...string) string {
		t.Helper()
		now = now.Add(time.Second)
		path, err := folder.KeepLog(text, now)
		testkit.Must(t, err)
		paths = append(paths, path)
		var left []string
		for _, path := range paths {
			if file, err := os.Open(path); err == nil {
				start := make([]byte, 1)
				_, _ = file.Read(start)
				left = append(left, string(start))
				testkit.Must(t, file.Close())
			}
		}
		if !slices.Equal(left, wantLeft) {
			t.Fatalf("after %s, %q are left, want %q", text, left, wantLeft)
		}
		return path
	}
	testkit.Must(t, os.Truncate(keep("a", "a"), runlog.Room/2))
	testkit.Must(t, os.Truncate(keep("b", "a", "b"), runlog.Room/2))
	keep("c", "b", "c")
	now = now.Add(runlog.Lifetime)
	keep("d", "d")
}
