// Package locks holds scenarios in which goroutines queue for a mutex.
package locks

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

// work is how long a critical section takes: enough for a burst to queue.
const work = 200 * time.Millisecond

type cache struct {
	mu    sync.Mutex
	stale bool
	store *store
}

type store struct {
	mu      sync.Mutex
	version int
	cache   *cache
}

// Cycle has a cache and a store call each other with their own locks held.
func Cycle() {
	s := new(store)
	s.cache = &cache{store: s}
	stage.Bursty.Run(s.put, s.cache.refresh)
}

func (c *cache) refresh(context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	time.Sleep(work)
	c.stale = c.store.read() == 0
}

func (c *cache) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stale = true
}

func (s *store) put(context.Context) {
	s.mu.Lock()
	time.Sleep(work)
	s.version++
	if stage.Broken() {
		defer s.mu.Unlock()
	} else {
		s.mu.Unlock()
	}
	s.cache.invalidate()
}

func (s *store) read() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version
}
