//go:build linux

package faults

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

// dice is one seeded stream of choices, safe for concurrent use.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

// newDice gives each use in each scenario its own stream, so that a scenario run alone makes the same plan.
func (u *suite) newDice(t *testing.T, use string) *dice {
	name := fnv.New64()
	fmt.Fprint(name, t.Name(), use)
	return &dice{source: rand.New(rand.NewPCG(uint64(u.seed), name.Sum64()))}
}

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(n)
}

func (d *dice) percent(chance int) bool { return d.below(100) < chance }

func (d *dice) duration(atMost time.Duration) time.Duration {
	return time.Duration(d.below(int(atMost.Milliseconds()))) * time.Millisecond
}

func (d *dice) sleep(atMost time.Duration) { time.Sleep(d.duration(atMost)) }

func pick[T any](d *dice, among ...T) T { return among[d.below(len(among))] }

func shuffle[T any](d *dice, items []T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.source.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
