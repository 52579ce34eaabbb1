// Package formulary checks prescriptions for drug interactions.
package formulary

import (
	"context"
	"sync"
	"time"

	"example.com/clinic/internal/platform"
)

// Checker asks the national database and falls back on its last answer.
type Checker struct {
	Gateway *platform.Gateway
	cache   sync.Map
}

// Interactions returns the advice for a drug.
func (c *Checker) Interactions(drug string) any {
	answer := make(chan string)
	go func() {
		advice, err := c.Gateway.Call(context.Background(), "/interactions?drug="+drug)
		if err != nil {
			advice = "unavailable"
		}
		answer <- advice
	}()
	select {
	case advice := <-answer:
		c.cache.Store(drug, advice)
		return advice
	case <-time.After(2 * time.Second):
		advice, _ := c.cache.Load(drug)
		return advice
	}
}

// Expire forgets the cached answers.
func (c *Checker) Expire(context.Context) error { c.cache.Clear(); return nil }
