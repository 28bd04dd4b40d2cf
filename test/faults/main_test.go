//go:build linux

package faults

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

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
	if err := flag.Set("test.parallel", "12"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	world.RemovePrograms()
}

// suite is what the scenarios of one test share.
type suite struct {
	seed       int
	tally      *tally
	startGitea func() (*giteatest.Server, error) // once, for the first scenario that needs it
}

func newSuite(t *testing.T, defaultSeed int) *suite {
	u := &suite{seed: setting("LANDBOT_FAULT_SEED", defaultSeed), tally: &tally{counts: map[string]int{}}}
	fmt.Printf("LANDBOT_FAULT_SEED=%d\n", u.seed)
	dir := t.TempDir()
	u.startGitea = sync.OnceValues(func() (*giteatest.Server, error) {
		// This one does not try each open pull request's merge again whenever main moves.
		server, err := giteatest.Start(dir, "[repository.pull-request]\nDELAY_CHECK_FOR_INACTIVE_DAYS = 0\n")
		if err == nil {
			t.Cleanup(server.Stop)
		}
		return server, err
	})
	return u
}

// forgeFor gives a scenario a GitHub fake of its own, or the suite's one Gitea.
func (u *suite) forgeFor(t *testing.T, sc scenario) forgetest.Host {
	if sc.onGitHub {
		return githubtest.New(t, githubtest.Options{})
	}
	testkit.Program(t, "gitea", "install Gitea 1.25, for instance with `micromamba install -c conda-forge gitea`")
	server, err := u.startGitea()
	testkit.Must(t, err)
	return server
}

// tally counts what happened, by kind.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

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
