// Package quota limits what tenants may use.
package quota

import (
	"context"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Meter counts usage per tenant.
type Meter struct {
	mu   sync.Mutex
	used [10]int
}

// Charge bills a job to its tenant.
func (m *Meter) Charge(_ context.Context, job int) error {
	tenant := job % len(m.used)
	if fault.On("panic-skips-unlock") {
		tenant++ // Out of range for the last tenant; the session recovers.
	}
	m.mu.Lock()
	m.used[tenant]++
	m.mu.Unlock()
	return nil
}

// Stats is a lock that is nearly always contended, but never held for long.
type Stats struct {
	mu      sync.Mutex
	samples int
}

// Sample folds in readings for ever.
func (s *Stats) Sample() {
	for {
		s.mu.Lock()
		s.samples++
		time.Sleep(150 * time.Millisecond)
		s.mu.Unlock()
		time.Sleep(200 * time.Millisecond)
	}
}
