// Package journal sequences events, stores them and passes them to taps.
package journal

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"example.com/exchange/internal/wire"
)

const retained = 500

type entry struct {
	event wire.Event
	done  chan error
}

// Journal is the single ordered log of the exchange.
type Journal struct {
	in     chan entry
	out    *json.Encoder
	taps   []func(wire.Event)
	mu     sync.Mutex
	recent []wire.Event
}

// New returns a journal that writes to w and then calls each tap.
func New(w io.Writer, taps ...func(wire.Event)) *Journal {
	return &Journal{in: make(chan entry, 64), out: json.NewEncoder(w), taps: taps}
}

// Append returns once the event is written.
func (j *Journal) Append(kind string, o wire.Order) error {
	e := entry{wire.Event{Kind: kind, Order: o}, make(chan error, 1)}
	j.in <- e
	return <-e.done
}

// Run writes events until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	for seq := int64(1); ; seq++ {
		select {
		case e := <-j.in:
			e.event.Seq, e.event.Time = seq, time.Now().Format(time.RFC3339Nano)
			e.done <- j.commit(e.event)
		case <-ctx.Done():
			return
		}
	}
}

func (j *Journal) commit(e wire.Event) error {
	if err := j.out.Encode(e); err != nil {
		return err
	}
	j.mu.Lock()
	j.recent = append(j.recent[max(0, len(j.recent)-retained):], e)
	j.mu.Unlock()
	for _, tap := range j.taps {
		tap(e)
	}
	return nil
}

// Scan yields the retained events, oldest first.
func (j *Journal) Scan() <-chan wire.Event {
	j.mu.Lock()
	events := j.recent
	j.mu.Unlock()
	out := make(chan wire.Event)
	go func() {
		defer close(out)
		for _, e := range events {
			out <- e
		}
	}()
	return out
}

// IDs yields order identifiers until ctx ends.
func IDs(ctx context.Context) <-chan int64 {
	out := make(chan int64)
	go func() {
		defer close(out)
		for id := int64(1); ; id++ {
			select {
			case out <- id:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}
