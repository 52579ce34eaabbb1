// Package limit holds the x/sync scenario.
package limit

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/cases/stage"
)

type resizer struct{ slots *semaphore.Weighted }

// Semaphore loses its four slots to a path that does not release them.
func Semaphore() { stage.Bursty.Run((&resizer{semaphore.NewWeighted(4)}).resize) }

func (r *resizer) resize(ctx context.Context) {
	stage.Check(r.slots.Acquire(ctx, 1))
	time.Sleep(2 * time.Second)
	if stage.Broken() {
		return
	}
	r.slots.Release(1)
}
