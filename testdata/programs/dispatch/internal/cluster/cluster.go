// Package cluster tracks agents and the leases that they hold.
package cluster

import (
	"context"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Roster knows when each agent was last seen.
type Roster struct {
	mu     sync.Mutex
	seen   map[int]time.Time
	leases *Leases
}

// Leases knows when each agent's lease ends.
type Leases struct {
	mu     sync.Mutex
	ends   map[int]time.Time
	roster *Roster
}

// New starts the sweeper that evicts silent agents.
func New() (*Roster, *Leases) {
	roster := &Roster{seen: map[int]time.Time{}}
	roster.leases = &Leases{ends: map[int]time.Time{}, roster: roster}
	go roster.sweep()
	return roster, roster.leases
}

func (r *Roster) sweep() {
	for range time.Tick(4 * time.Second) {
		r.evict(0)
	}
}

func (r *Roster) evict(agent int) {
	r.mu.Lock()
	delete(r.seen, agent)
	time.Sleep(900 * time.Millisecond) // Persisting the roster.
	if fault.On("evict-against-renew") {
		defer r.mu.Unlock()
	} else {
		r.mu.Unlock()
	}
	r.leases.revoke(agent)
}

// Touch records a sign of life.
func (r *Roster) Touch(_ context.Context, job int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[job%16] = time.Now()
	return nil
}

// Renew extends a lease.
func (l *Leases) Renew(ctx context.Context, job int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ends[job%16] = time.Now().Add(time.Minute)
	return l.roster.Touch(ctx, job)
}

func (l *Leases) revoke(agent int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.ends, agent)
}
