package git

import (
	"sync"

	"landbot/internal/git/object"
)

// cacheBytes is about half of what an objectCache may hold.
const cacheBytes = 12 << 20

// cached is a commit or a tree.
type cached struct {
	id        object.ID
	kind, raw string
	tree      func() (object.Tree, error) // parses it, once
}

func newCached(id object.ID, kind, raw string) *cached {
	return &cached{id, kind, raw, sync.OnceValues(func() (object.Tree, error) { return object.ParseTree(id, raw) })}
}

// objectCache holds the commits and trees that were used last. An id names one content for good, so
// nothing in it can go stale. The zero value is ready, and safe for concurrent use.
type objectCache struct {
	mu           sync.Mutex
	newer, older map[object.ID]*cached
	bytes        int // in newer
}

func (c *objectCache) get(id object.ID) *cached {
	c.mu.Lock()
	found, old := c.newer[id], c.older[id]
	c.mu.Unlock()
	if found == nil && old != nil {
		c.put(id, old)
		return old
	}
	return found
}

func (c *objectCache) put(id object.ID, found *cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.bytes > cacheBytes {
		c.older, c.newer, c.bytes = c.newer, map[object.ID]*cached{}, 0
	}
	// A parsed tree takes twice its raw size again.
	c.newer[id], c.bytes = found, c.bytes+3*len(found.raw)+200
}
