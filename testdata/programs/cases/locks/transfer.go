package locks

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

type account struct {
	id      int
	mu      sync.Mutex
	balance int
}

// Transfers runs transfer(a, b) against transfer(b, a).
func Transfers() {
	a, b := &account{id: 1}, &account{id: 2}
	stage.Bursty.Run(
		func(context.Context) { transfer(a, b, 5) },
		func(context.Context) { transfer(b, a, 5) },
	)
}

func transfer(from, to *account, amount int) {
	if from.id > to.id && !stage.Broken() {
		from, to, amount = to, from, -amount
	}
	from.mu.Lock()
	defer from.mu.Unlock()
	time.Sleep(work)
	from.balance -= amount
	to.deposit(amount)
}

func (a *account) deposit(amount int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.balance += amount
}
