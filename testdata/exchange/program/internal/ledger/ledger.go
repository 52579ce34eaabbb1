// Package ledger keeps cash balances.
package ledger

import (
	"context"
	"errors"
	"sync"

	"example.com/exchange/internal/partner"
)

type account struct {
	mu   sync.Mutex
	cash int64
}

// Ledger locks each account separately.
type Ledger struct {
	accounts sync.Map
	Partners *partner.Client
}

func (l *Ledger) account(id string) *account {
	a, _ := l.accounts.LoadOrStore(id, &account{cash: 1_000_000})
	return a.(*account)
}

// Balance returns an account's cash.
func (l *Ledger) Balance(id string) int64 {
	a := l.account(id)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.cash
}

// Transfer moves cash once compliance has screened the payment.
func (l *Ledger) Transfer(ctx context.Context, from, to string, amount int64) error {
	if from == to {
		return errors.New("same account")
	}
	src, dst := l.account(from), l.account(to)
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.cash < amount {
		return errors.New("insufficient funds")
	}
	if err := l.Partners.Post(ctx, "/screen"); err != nil {
		return err
	}
	dst.credit(amount)
	src.cash -= amount
	return nil
}

func (a *account) credit(amount int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cash += amount
}
