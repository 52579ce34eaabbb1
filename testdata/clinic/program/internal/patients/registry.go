// Package patients holds demographics and chart history.
package patients

import (
	"context"
	"sync"

	"example.com/clinic/internal/platform"
)

type chart struct {
	mu      sync.Mutex
	name    string
	aliases []int
}

// Registry indexes charts by number and by name.
type Registry struct {
	mpi    *platform.Gateway
	mu     sync.Mutex
	charts map[int]*chart
	byName map[string]int
}

// NewRegistry returns a registry backed by the master patient index.
func NewRegistry(mpi *platform.Gateway) *Registry {
	return &Registry{mpi: mpi, charts: map[int]*chart{}, byName: map[string]int{}}
}

func (r *Registry) chart(id int) *chart {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.charts[id] == nil {
		r.charts[id] = &chart{}
	}
	return r.charts[id]
}

// Find returns the chart number for a name.
func (r *Registry) Find(name string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byName[name]
}

// Rename changes a patient's name here and in the master index.
func (r *Registry) Rename(ctx context.Context, id int, name string) error {
	c := r.chart(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := r.mpi.Call(ctx, "/mpi/update"); err != nil {
		return err
	}
	r.reindex(id, c.name, name)
	c.name = name
	return nil
}

func (r *Registry) reindex(id int, old, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byName, old)
	r.byName[name] = id
}

// Merge folds a duplicate chart into the chart id.
func (r *Registry) Merge(ctx context.Context, id, duplicate int) error {
	c := r.chart(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := r.mpi.Call(ctx, "/mpi/link"); err != nil {
		return err
	}
	c.addAlias(duplicate)
	r.charts[duplicate] = c
	return nil
}

func (c *chart) addAlias(id int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.aliases = append(c.aliases, id)
}
