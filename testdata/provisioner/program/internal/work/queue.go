// Package work has the queues and pools that reconcilers run on.
package work

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Queue is a deduplicating queue that gives a key to one worker at a time.
type Queue struct {
	cond          *sync.Cond
	keys          []string
	dirty, active map[string]bool
	closed        bool
}

// NewQueue returns an empty queue.
func NewQueue() *Queue {
	return &Queue{cond: sync.NewCond(new(sync.Mutex)), dirty: map[string]bool{}, active: map[string]bool{}}
}

// Add marks key for processing.
func (q *Queue) Add(key string) {
	q.cond.L.Lock()
	defer q.cond.L.Unlock()
	if q.dirty[key] {
		return
	}
	q.dirty[key] = true
	if !q.active[key] {
		q.keys = append(q.keys, key)
		q.cond.Signal()
	}
}

func (q *Queue) get() (string, bool) {
	q.cond.L.Lock()
	defer q.cond.L.Unlock()
	for len(q.keys) == 0 && !q.closed {
		q.cond.Wait()
	}
	if q.closed {
		return "", false
	}
	key := q.keys[0]
	q.keys = q.keys[1:]
	delete(q.dirty, key)
	q.active[key] = true
	return key, true
}

func (q *Queue) done(key string) {
	q.cond.L.Lock()
	defer q.cond.L.Unlock()
	delete(q.active, key)
	if q.dirty[key] {
		q.keys = append(q.keys, key)
		q.cond.Signal()
	}
}

// Run processes keys on n workers until ctx ends. Failed keys are retried.
func (q *Queue) Run(ctx context.Context, n int, fn func(context.Context, string) error) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() { q.worker(ctx, fn) })
	}
	<-ctx.Done()
	q.cond.L.Lock()
	q.closed = true
	q.cond.Broadcast()
	q.cond.L.Unlock()
	wg.Wait()
}

func (q *Queue) worker(ctx context.Context, fn func(context.Context, string) error) {
	for {
		key, ok := q.get()
		if !ok {
			return
		}
		if err := fn(ctx, key); err != nil {
			slog.Warn("reconcile failed", "key", key, "err", err)
			time.AfterFunc(5*time.Second, func() { q.Add(key) })
		}
		q.done(key)
	}
}
