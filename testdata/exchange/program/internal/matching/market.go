// Package matching runs one order book for each market.
package matching

import (
	"context"
	"slices"
	"time"

	"example.com/exchange/internal/journal"
	"example.com/exchange/internal/wire"
)

type command struct {
	order wire.Order
	done  chan error
}

// Market owns a book. Only Run touches it.
type Market struct {
	inbox       chan command
	log         *journal.Journal
	book, stops []wire.Order
}

// New returns an empty market.
func New(log *journal.Journal) *Market { return &Market{inbox: make(chan command, 32), log: log} }

// Submit enters an order. Once it is queued, the caller always learns the outcome.
func (m *Market) Submit(ctx context.Context, o wire.Order) error {
	c := command{o, make(chan error, 1)}
	select {
	case m.inbox <- c:
	case <-ctx.Done():
		return ctx.Err()
	}
	return <-c.done
}

// Run matches orders until ctx ends. Resting orders expire with each hourly session.
func (m *Market) Run(ctx context.Context) {
	session := time.NewTicker(time.Hour)
	defer session.Stop()
	for {
		select {
		case c := <-m.inbox:
			c.done <- m.apply(c.order)
		case <-session.C:
			m.book, m.stops = nil, nil
		case <-ctx.Done():
			return
		}
	}
}

func (m *Market) apply(o wire.Order) error {
	if err := m.log.Append("accepted", o); err != nil {
		return err
	}
	if o.Stop != 0 {
		m.stops = append(m.stops, o)
		return nil
	}
	for o.Qty != 0 {
		i := m.best(o)
		if i < 0 {
			m.book = append(m.book, o)
			break
		}
		rest, fill := &m.book[i], o
		fill.Price = rest.Price
		if o.Qty > 0 {
			fill.Qty = min(o.Qty, -rest.Qty)
		} else {
			fill.Qty = max(o.Qty, -rest.Qty)
		}
		o.Qty -= fill.Qty
		if rest.Qty += fill.Qty; rest.Qty == 0 {
			m.book = slices.Delete(m.book, i, i+1)
		}
		if err := m.log.Append("trade", fill); err != nil {
			return err
		}
		m.elect(fill.Price)
	}
	return nil
}

func (m *Market) best(o wire.Order) int {
	at := -1
	for i, r := range m.book {
		if r.Qty*o.Qty > 0 || (o.Price-r.Price)*o.Qty < 0 {
			continue
		}
		if at < 0 || (m.book[at].Price-r.Price)*o.Qty > 0 {
			at = i
		}
	}
	return at
}

// elect turns the stops that a trade has reached into limit orders, behind those already queued.
func (m *Market) elect(price int64) {
	var waiting []wire.Order
	for _, o := range m.stops {
		if (price-o.Stop)*o.Qty < 0 {
			waiting = append(waiting, o)
			continue
		}
		o.Stop = 0
		m.inbox <- command{o, make(chan error, 1)}
	}
	m.stops = waiting
}
