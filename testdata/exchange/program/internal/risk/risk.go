// Package risk applies pre-trade limits.
package risk

import (
	"context"
	"errors"
	"sync"

	"example.com/exchange/internal/partner"
	"example.com/exchange/internal/wire"
)

const defaultLimit = 1_000_000

// Engine holds the notional limit of each account.
type Engine struct {
	mu       sync.RWMutex
	limits   map[string]int64
	partners *partner.Client
}

// New returns an engine in which every account has the default limit.
func New(p *partner.Client) *Engine { return &Engine{limits: map[string]int64{}, partners: p} }

// Check rejects an order above its account's limit.
func (e *Engine) Check(o wire.Order) error {
	if o.Price*max(o.Qty, -o.Qty) > e.Limit(o.Account) {
		return errors.New("over limit")
	}
	return nil
}

// Limit returns an account's limit.
func (e *Engine) Limit(account string) int64 {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if n, ok := e.limits[account]; ok {
		return n
	}
	return defaultLimit
}

// SetLimit replaces an account's limit.
func (e *Engine) SetLimit(account string, n int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.limits[account] = n
}

// Headroom revalues a group of accounts against one consistent set of limits.
func (e *Engine) Headroom(ctx context.Context, accounts []string) (int64, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if err := e.partners.Post(ctx, "/marks"); err != nil {
		return 0, err
	}
	var total int64
	for _, a := range accounts {
		total += e.Limit(a)
	}
	return total, nil
}
