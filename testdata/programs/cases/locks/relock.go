package locks

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

type registry struct {
	mu      sync.Mutex
	members []int
}

// Relock calls a locking method with the lock held.
func Relock() { stage.Bursty.Run(new(registry).add) }

func (r *registry) add(context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	time.Sleep(work)
	id := len(r.members)
	if stage.Broken() {
		id = r.size()
	}
	r.members = append(r.members, id)
}

func (r *registry) size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.members)
}
