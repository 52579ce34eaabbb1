// Package roster knows which clinician works when.
package roster

import (
	"context"
	"sync"

	"example.com/clinic/internal/platform"
)

// Roster is the in-memory duty plan.
type Roster struct {
	agency *platform.Gateway
	mu     sync.RWMutex
	shifts map[int]string
}

// New returns an empty roster.
func New(agency *platform.Gateway) *Roster { return &Roster{agency: agency, shifts: map[int]string{}} }

// Assign puts a clinician on duty for a day.
func (r *Roster) Assign(day int, clinician string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shifts[day] = clinician
}

// OnDuty names the clinician for a day.
func (r *Roster) OnDuty(day int) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.shifts[day]
}

// Cover lists who could take a day: its clinician, a locum and the next day's clinician.
func (r *Roster) Cover(ctx context.Context, day int) ([]string, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	locum, err := r.agency.Call(ctx, "/locums")
	if err != nil {
		return nil, err
	}
	return append([]string{r.shifts[day], locum}, r.adjacent(day)...), nil
}

func (r *Roster) adjacent(day int) []string { return []string{r.OnDuty(day + 1)} }
