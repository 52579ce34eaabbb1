// Package quota accounts for the addresses that the project uses.
package quota

import (
	"errors"
	"sync"
)

// ErrExceeded means that the limit has been reached.
var ErrExceeded = errors.New("quota exceeded")

// Ledger tracks use against a limit.
type Ledger struct {
	// OnShrink is told of a lowered limit before it takes effect.
	OnShrink func(limit int)

	mu          sync.Mutex
	used, limit int
}

// Charge takes one unit.
func (l *Ledger) Charge() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.used >= l.limit {
		return ErrExceeded
	}
	l.used++
	return nil
}

// Refund returns one unit.
func (l *Ledger) Refund() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used--
}

// Usage returns the units in use and the limit.
func (l *Ledger) Usage() (used, limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.used, l.limit
}

// SetLimit changes the limit.
func (l *Ledger) SetLimit(limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if limit < l.limit && l.OnShrink != nil {
		l.OnShrink(limit)
	}
	l.limit = limit
}
