package locks

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

type counter struct {
	mu    sync.Mutex
	total int
}

// Abandoned returns early with the lock held, after which the holder exits.
func Abandoned() { stage.Bursty.Run(new(counter).increment) }

func (c *counter) increment(context.Context) {
	c.mu.Lock()
	time.Sleep(work)
	if stage.Broken() {
		return
	}
	c.total++
	c.mu.Unlock()
}
