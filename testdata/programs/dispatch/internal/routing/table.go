// Package routing maps jobs to queues.
package routing

import (
	"context"
	"sync"

	"example.com/dispatch/internal/fault"
)

// Table caches routes.
type Table struct {
	mu     sync.RWMutex
	routes [8]int
}

// Resolve finds a job's queue, learning the route if it is stale.
func (t *Table) Resolve(_ context.Context, job int) error {
	t.mu.RLock()
	stale := t.routes[job%len(t.routes)] < job-20
	if fault.On("read-lock-upgrade") {
		defer t.mu.RUnlock()
	} else {
		t.mu.RUnlock()
	}
	if stale {
		t.learn(job)
	}
	return nil
}

func (t *Table) learn(job int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.routes[job%len(t.routes)] = job
}
