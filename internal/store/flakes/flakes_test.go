package flakes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func TestSumAddsUpByBranchAndForgetsTheOld(t *testing.T) {
	morning := noon.Add(-time.Hour)
	got := Sum(noon,
		[]Flake{Seen("main", "a", time.Minute, noon), Seen("main", "b", time.Hour, noon.Add(-Lifetime-time.Second))},
		[]Flake{Seen("next", "a", time.Second, noon), Seen("main", "a", time.Minute, morning), Seen("main", "b", 3*time.Minute, noon)})
	want := []Flake{{"main", "b", 1, 180, noon, noon}, {"main", "a", 2, 120, morning, noon}, {"next", "a", 1, 1, noon, noon}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOutagePushesOutNoCostlyFlake(t *testing.T) {
	var outage []Flake
	for n := range 3 * Most {
		outage = append(outage, Seen("main", fmt.Sprint(n), time.Second, noon))
	}
	got := Sum(noon, outage, []Flake{Seen("main", "costly", time.Minute, noon.Add(-time.Hour))})
	if len(got) != Most || got[0].Test != "costly" {
		t.Errorf("kept %d, and first %v", len(got), got[0])
	}
}

func TestANameShowsSafelyAndMeansTheSameInTheConfig(t *testing.T) {
	for test, want := range map[string]string{
		"toy.TestFlaky":           "toy.TestFlaky",
		"a.test.js.adds > ünï":    "a.test.js.adds > ünï",
		"a\tb\n\x1b[2J\u202e\x00": `"a\tb\n\x1b[2J\u202e\x00"`,
		"ends in a space ":        `"ends in a space "`,
		`"quoted"`:                `"\"quoted\""`,
	} {
		name := Seen("main", test, 0, noon).Name()
		var read string
		if err := yaml.Unmarshal([]byte(name), &read); err != nil || name != want || read != test {
			t.Errorf("%q shows as %s, which reads as %q (%v)", test, name, read, err)
		}
	}
	if long := Seen("main", strings.Repeat("x", 1<<20), 0, noon).Test; long != strings.Repeat("x", MaxName-1)+"…" {
		t.Errorf("a long name kept %d bytes", len(long))
	}
}
