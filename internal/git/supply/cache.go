package supply

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// keptFor is how long an entry outlasts its last use.
const keptFor = 14 * 24 * time.Hour

// entry is where a commit or an LFS object is kept. Each repository has its own, so that naming
// another's hash gets a worker nothing.
func (s *Supplier) entry(from address, id string) string {
	return filepath.Join(s.Dir, fmt.Sprintf("%.12x-%s", sha256.Sum256([]byte(from.key())), id))
}

// cache makes entries. One that has its name is whole, and never changes.
type cache struct {
	mu     sync.Mutex
	making map[string]chan struct{}
	swept  time.Time
}

// cached reports whether an entry is there, and counts that as a use.
func cached(entry string) bool {
	now := time.Now()
	return os.Chtimes(entry, now, now) == nil
}

// fill makes an entry, unless it is there. write gets an empty folder, and says what is to become the entry.
func (c *cache) fill(ctx context.Context, entry string, write func(dir string) (string, error)) error {
	release, err := c.claim(ctx, entry)
	if err != nil {
		return err
	}
	defer release()
	if cached(entry) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(entry), 0o700); err != nil {
		return err
	}
	c.sweep(filepath.Dir(entry))
	dir, err := os.MkdirTemp(filepath.Dir(entry), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	made, err := write(dir)
	if err != nil {
		return err
	}
	// The gate of another branch may have been quicker.
	if err := os.Rename(made, entry); err != nil && !cached(entry) {
		return err
	}
	return nil
}

// claim has the runs that begin together wait for one download.
func (c *cache) claim(ctx context.Context, entry string) (release func(), err error) {
	for {
		c.mu.Lock()
		done, taken := c.making[entry]
		if !taken {
			done = make(chan struct{})
			if c.making == nil {
				c.making = map[string]chan struct{}{}
			}
			c.making[entry] = done
		}
		c.mu.Unlock()
		if !taken {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.making, entry)
				close(done)
			}, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// sweep drops the entries that are out of use, at most once a day.
func (c *cache) sweep(dir string) {
	c.mu.Lock()
	due := time.Since(c.swept) > 24*time.Hour
	if due {
		c.swept = time.Now()
	}
	c.mu.Unlock()
	if !due {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			discard(filepath.Join(dir, entry.Name()))
		}
	}
}

// discard takes an entry's name first, so that nobody meets half of it.
func discard(entry string) {
	_ = os.Rename(entry, entry+".old")
	_ = os.RemoveAll(entry + ".old")
}
