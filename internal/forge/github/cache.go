package github

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	pageCacheBytes = 16 << 20
	pageOverhead   = 250 // bytes of map and list for each page
	memoEntries    = 4096
	forever        = time.Duration(math.MaxInt64)
)

// cachedPage is what landbot kept of a reply: not GitHub's JSON, which runs to many kilobytes for
// each pull request, but the few values taken from it.
type cachedPage struct {
	etag  string
	next  string // the query of the next page
	value []byte // JSON, so that callers share nothing and its size is known
}

func (p cachedPage) size(key string) int {
	return pageOverhead + len(key) + len(p.etag) + len(p.next) + len(p.value)
}

// pageCache holds pages for conditional requests. A page is only ever used after GitHub has said
// 304, so max-age plays no part. An ETag holds for one token, and a new one reads each page afresh.
type pageCache struct {
	mu          sync.Mutex
	pages       *simplelru.LRU[string, cachedPage]
	bytes, room int
}

func newPageCache(room int) *pageCache {
	c := &pageCache{room: room}
	// The only error is for a size below one.
	c.pages, _ = simplelru.NewLRU(math.MaxInt, func(key string, p cachedPage) { c.bytes -= p.size(key) })
	return c
}

func (c *pageCache) get(key string) (cachedPage, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pages.Get(key)
}

func (c *pageCache) put(key string, page cachedPage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages.Remove(key)
	// One huge page must not push out the polls of a thousand repositories.
	if page.etag == "" || page.size(key) > c.room/16 {
		return
	}
	c.pages.Add(key, page)
	c.bytes += page.size(key)
	for c.bytes > c.room {
		c.pages.RemoveOldest()
	}
}

// memo keeps answers for a while without asking again.
type memo[T any] struct {
	life    time.Duration
	mu      sync.Mutex
	answers *simplelru.LRU[string, answer[T]]
}

type answer[T any] struct {
	value T
	asked time.Time
}

func newMemo[T any](life time.Duration) *memo[T] {
	answers, _ := simplelru.NewLRU[string, answer[T]](memoEntries, nil)
	return &memo[T]{life: life, answers: answers}
}

func (m *memo[T]) get(key string, ask func() (T, error)) (T, error) {
	m.mu.Lock()
	known, found := m.answers.Get(key)
	m.mu.Unlock()
	if found && time.Since(known.asked) < m.life {
		return known.value, nil
	}
	asked := time.Now()
	value, err := ask()
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.answers.Add(key, answer[T]{value, asked})
	}
	return value, err
}
