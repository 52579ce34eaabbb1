// Package refdata describes instruments and the trading phase.
package refdata

import (
	"context"
	"errors"
	"sync"
)

// Catalog holds tick sizes.
type Catalog struct {
	mu      sync.Mutex
	ticks   map[string]int64
	phase   chan struct{}
	phaseMu sync.Mutex
}

// New lists the symbols with a tick size of one.
func New(symbols []string) *Catalog {
	c := &Catalog{ticks: map[string]int64{}, phase: make(chan struct{})}
	for _, s := range symbols {
		c.ticks[s] = 1
	}
	return c
}

// TickSize returns zero for an unlisted symbol.
func (c *Catalog) TickSize(symbol string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ticks[symbol]
}

// Amend changes a tick size.
func (c *Catalog) Amend(symbol string, tick int64) error {
	c.mu.Lock()
	if _, ok := c.ticks[symbol]; !ok {
		return errors.New("not listed")
	}
	c.ticks[symbol] = tick
	c.mu.Unlock()
	return nil
}

// NextPhase announces a change of trading phase.
func (c *Catalog) NextPhase() {
	c.phaseMu.Lock()
	defer c.phaseMu.Unlock()
	close(c.phase)
	c.phase = make(chan struct{})
}

// AwaitPhase waits for the next change of trading phase.
func (c *Catalog) AwaitPhase(ctx context.Context) error {
	c.phaseMu.Lock()
	changed := c.phase
	c.phaseMu.Unlock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
