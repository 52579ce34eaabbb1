package compute

import (
	"context"
	"sync"

	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/quota"
)

// AddressPool assigns public addresses to machines.
type AddressPool struct {
	cloud  *cloud.Client
	ledger *quota.Ledger

	mu       sync.Mutex
	assigned map[string]bool
	spare    int
}

// Allocate gives the machine an address if it has none.
func (p *AddressPool) Allocate(ctx context.Context, name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.assigned[name] {
		return nil
	}
	if err := p.cloud.Call(ctx, "/addresses/"+name); err != nil {
		return err
	}
	if err := p.ledger.Charge(); err != nil {
		return err
	}
	p.assigned[name] = true
	p.spare = max(0, p.spare-1)
	return nil
}

// Free keeps the machine's address as a spare.
func (p *AddressPool) Free(name string) {
	p.mu.Lock()
	had := p.assigned[name]
	if had {
		delete(p.assigned, name)
		p.spare++
	}
	p.mu.Unlock()
	if had {
		p.ledger.Refund()
	}
}

// Trim drops the spares that do not fit under limit.
func (p *AddressPool) Trim(limit int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = max(0, min(p.spare, limit-len(p.assigned)))
}
