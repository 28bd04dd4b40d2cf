package resolve

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// maker draws lines, of which many are alike, as in code.
type maker struct {
	*rand.Rand
	unique int
}

func (m *maker) lines(most int) (made []string) {
	for range m.IntN(most + 1) {
		m.unique++
		made = append(made, []string{"}\n", "\n", "return\n", fmt.Sprintln(m.unique), fmt.Sprintln(m.unique)}[m.IntN(5)])
	}
	return made
}

func (m *maker) edited(text []string, removes bool) []string {
	text = slices.Clone(text)
	for range 1 + m.IntN(3) {
		at, removed := m.IntN(len(text)+1), 0
		if removes {
			removed = m.IntN(min(2, len(text)-at) + 1)
		}
		m.unique++
		text = slices.Replace(text, at, at+removed, slices.Concat(m.lines(2), []string{fmt.Sprintln(m.unique + 1e6)}, m.lines(2))...)
	}
	return text
}

func mergeLines(base, ours, theirs []string) ([]string, bool) {
	file := func(text []string) []byte { return []byte(strings.Join(text, "")) }
	merged, settled := Merge("f", file(base), file(ours), file(theirs))
	return slices.Collect(strings.Lines(string(merged))), settled
}

func holdsInOrder(text, some []string) bool {
	for _, line := range text {
		if len(some) > 0 && some[0] == line {
			some = some[1:]
		}
	}
	return len(some) == 0
}

func count(text []string, line string) int {
	return len(slices.DeleteFunc(slices.Clone(text), func(other string) bool { return other != line }))
}

func TestInsertionsAreAlwaysSettledWithEveryLineInOrder(t *testing.T) {
	m := &maker{Rand: rand.New(rand.NewPCG(3, 4))}
	for range 2000 {
		base := m.lines(8)
		ours, theirs := m.edited(base, false), m.edited(base, false)
		merged, settled := mergeLines(base, ours, theirs)
		// Both may have added one common line at one place, which then stands once, as in git.
		if !settled || !holdsInOrder(merged, ours) || !holdsInOrder(merged, theirs) || len(merged) > len(ours)+len(theirs)-len(base) {
			t.Fatalf("%q, %q and %q gave %q", base, ours, theirs, merged)
		}
	}
}

func TestNoResolutionDropsAnAddedLineOrBringsOneBack(t *testing.T) {
	m, resolutions := &maker{Rand: rand.New(rand.NewPCG(5, 6))}, 0
	for range 2000 {
		base := m.lines(10)
		ours, theirs := m.edited(base, true), m.edited(base, true)
		merged, settled := mergeLines(base, ours, theirs)
		if !settled {
			continue
		}
		resolutions++
		for _, side := range [][]string{ours, theirs} {
			added := slices.DeleteFunc(slices.Clone(side), func(line string) bool { return slices.Contains(base, line) })
			dropped := slices.ContainsFunc(side, func(line string) bool { return count(merged, line) < count(side, line)-count(base, line) })
			back := slices.ContainsFunc(base, func(line string) bool {
				return line[0] >= '0' && line[0] <= '9' && !slices.Contains(side, line) && slices.Contains(merged, line)
			})
			if !holdsInOrder(merged, added) || dropped || back {
				t.Fatalf("%q, %q and %q gave %q", base, ours, theirs, merged)
			}
		}
	}
	if resolutions < 400 {
		t.Errorf("only %d were settled", resolutions)
	}
}

func TestEveryAddedDependencyArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	with := func(dependencies map[string]string, most int) map[string]string {
		more := maps.Clone(dependencies)
		for range random.IntN(most + 1) {
			more[string(rune('a'+random.IntN(8)))] = "1"
		}
		return more
	}
	file := func(dependencies map[string]string) []byte {
		content, _ := json.MarshalIndent(map[string]map[string]string{"dependencies": dependencies, "scripts": {"a": "1"}}, "", "  ")
		return content
	}
	for range 300 {
		base := with(map[string]string{}, 3)
		ours, theirs := with(base, 3), with(base, 3)
		merged, settled := Merge("package.json", file(base), file(ours), file(theirs))
		want := maps.Clone(ours)
		maps.Copy(want, theirs)
		var got map[string]map[string]string
		if !settled || json.Unmarshal(merged, &got) != nil || !maps.Equal(got["dependencies"], want) || len(got["scripts"]) != 1 {
			t.Fatalf("%v, %v and %v gave %s", base, ours, theirs, merged)
		}
	}
}
