package secrets

import (
	"runtime/debug"
	"sync"
	"time"
)

// keepRules is how long the rules outlast the start of a scan. Once used they take 10 MiB or
// more, which an idle server should not hold, and loading them again takes a few hundredths of
// a second.
const keepRules = 10 * time.Second

var cache struct {
	sync.Mutex
	load   func() (*ruleSet, error)
	expiry *time.Timer
}

// sharedRules gives a loader that does its work once for all the scans of a burst.
func sharedRules() func() (*ruleSet, error) {
	cache.Lock()
	defer cache.Unlock()
	if cache.load == nil {
		cache.load, cache.expiry = sync.OnceValues(loadRules), time.AfterFunc(keepRules, forgetRules)
	}
	cache.expiry.Reset(keepRules)
	return cache.load
}

func forgetRules() {
	cache.Lock()
	cache.load = nil
	cache.Unlock()
	debug.FreeOSMemory() // an idle process would take minutes to
}
