package cluster

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/dispatch/internal/fault"
)

type claim struct {
	released atomic.Bool
	beats    atomic.Int64
}

// Claim keeps a job invisible to other agents while it is being handed over.
func Claim(_ context.Context, job int) error {
	c := new(claim)
	go c.extendVisibility()
	time.Sleep(time.Second)
	if redelivered := job%2 == 0; redelivered && fault.On("claim-never-released") {
		return nil
	}
	c.released.Store(true)
	return nil
}

func (c *claim) extendVisibility() {
	for !c.released.Load() {
		c.beats.Add(1)
		time.Sleep(5 * time.Second)
	}
}
