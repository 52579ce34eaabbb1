package locks

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

type templates struct {
	mu      sync.RWMutex
	version int
}

// RecursiveRead takes a read lock twice while a writer queues.
func RecursiveRead() {
	t := new(templates)
	stage.Bursty.Run(t.render, t.reload)
	stage.Bursty.Run(t.list)
}

func (t *templates) render(context.Context) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	time.Sleep(work)
	if stage.Broken() {
		t.lookup()
	}
}

func (t *templates) lookup() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.version
}

func (t *templates) list(context.Context) {
	time.Sleep(6 * work) // So that a burst's readers arrive behind its writers.
	t.mu.RLock()
	defer t.mu.RUnlock()
	time.Sleep(work)
}

func (t *templates) reload(context.Context) {
	time.Sleep(work / 2)
	t.mu.Lock()
	defer t.mu.Unlock()
	time.Sleep(5 * work)
	t.version++
}
