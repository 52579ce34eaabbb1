package insurer

import (
	"context"
	"sync"

	"example.com/clinic/internal/platform"
	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

// Claims submits claims at the rate that the clearing house allows.
type Claims struct {
	gateway *platform.Gateway
	limit   *rate.Limiter
	ready   *sync.Cond
	pending []string
}

// NewClaims starts the submitters.
func NewClaims(ctx context.Context, g *platform.Gateway) *Claims {
	c := &Claims{gateway: g, limit: rate.NewLimiter(0.3, 1), ready: sync.NewCond(new(sync.Mutex))}
	for range 8 {
		go c.submitter(ctx)
	}
	return c
}

// Add queues a claim.
func (c *Claims) Add(id string) {
	c.ready.L.Lock()
	defer c.ready.L.Unlock()
	c.pending = append(c.pending, id)
	c.ready.Signal()
}

func (c *Claims) take() (id string) {
	c.ready.L.Lock()
	defer c.ready.L.Unlock()
	for len(c.pending) == 0 {
		c.ready.Wait()
	}
	id, c.pending = c.pending[0], c.pending[1:]
	return id
}

func (c *Claims) submitter(ctx context.Context) {
	for {
		id := c.take()
		if c.limit.Wait(ctx) != nil {
			return
		}
		if _, err := c.gateway.Call(ctx, "/claims?id="+id); err != nil {
			zap.L().Warn("claim refused", zap.Error(err))
		}
	}
}
