// Package runlog says how much is kept of runs' output, and for how long.
package runlog

import (
	"time"
)

const (
	// Lifetime is how long a log is kept.
	Lifetime = 30 * 24 * time.Hour
	// Room is how many bytes the logs in one place may take. The oldest go first.
	Room = 128 << 20
	// LeastSize is what even the smallest log counts as, so that Room bounds their number too.
	LeastSize = 32 << 10
)
