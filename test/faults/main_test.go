//go:build linux

package faults

import (
	"flag"
	"fmt"
	"hash/fnv"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

var seed = setting("LANDBOT_FAULT_SEED", rand.IntN(1_000_000))

func setting(variable string, fallback int) int {
	text := os.Getenv(variable)
	if text == "" {
		return fallback
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 {
		log.Fatalf("%s must be a whole number, not %q", variable, text)
	}
	return value
}

func TestMain(m *testing.M) {
	// Scenarios mostly wait, so more of them run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("LANDBOT_FAULT_SEED=%d\n", seed)
	m.Run()
	world.RemovePrograms()
}

// startGitea starts one that does not try each open pull request's merge again whenever main moves.
func startGitea(t *testing.T) *giteatest.Server {
	testkit.Program(t, "gitea", "install Gitea 1.25, for instance with `micromamba install -c conda-forge gitea`")
	server, err := giteatest.Start(t.TempDir(), "[repository.pull-request]\nDELAY_CHECK_FOR_INACTIVE_DAYS = 0\n")
	testkit.Must(t, err)
	t.Cleanup(server.Stop)
	return server
}

// dice is one seeded stream of choices, safe for concurrent use.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

// newDice gives each use in each scenario its own stream, so that a scenario run alone makes the same plan.
func newDice(t *testing.T, use string) *dice {
	name := fnv.New64()
	fmt.Fprint(name, t.Name(), use)
	return &dice{source: rand.New(rand.NewPCG(uint64(seed), name.Sum64()))}
}

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(n)
}

func (d *dice) percent(chance int) bool { return d.below(100) < chance }

func (d *dice) sleep(atMost time.Duration) {
	time.Sleep(time.Duration(d.below(int(atMost.Milliseconds()))) * time.Millisecond)
}

func pick[T any](d *dice, among ...T) T { return among[d.below(len(among))] }

func shuffle[T any](d *dice, items []T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.source.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// tally counts what happened, by kind.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func newTally() *tally { return &tally{counts: map[string]int{}} }

func (t *tally) add(kind string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[kind]++
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "%6d  %s\n", t.counts[kind], kind)
	}
	return text.String()
}
