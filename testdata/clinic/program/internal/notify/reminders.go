// Package notify sends reminders to patients and events to partner systems.
package notify

import (
	"context"
	"sync"

	"example.com/clinic/internal/platform"
	"go.uber.org/zap"
)

type resize struct {
	senders int
	done    chan struct{}
}

// Reminders sends text messages through a resizable pool.
type Reminders struct {
	sms      *platform.Gateway
	queue    chan string
	receipts chan error
	changes  chan resize
	active   sync.WaitGroup
}

// NewReminders starts the pool.
func NewReminders(ctx context.Context, sms *platform.Gateway) *Reminders {
	r := &Reminders{sms: sms, queue: make(chan string, 256), receipts: make(chan error), changes: make(chan resize)}
	go r.supervise(ctx)
	return r
}

// Queue adds a reminder and reports whether there was room.
func (r *Reminders) Queue(to string) bool {
	select {
	case r.queue <- to:
		return true
	default:
		return false
	}
}

// Configure replaces the pool with one of the given size.
func (r *Reminders) Configure(senders int) {
	c := resize{senders, make(chan struct{})}
	r.changes <- c
	<-c.done
}

func (r *Reminders) supervise(ctx context.Context) {
	quit := r.launch(ctx, 6)
	for {
		select {
		case err := <-r.receipts:
			if err != nil {
				zap.L().Warn("reminder failed", zap.Error(err))
			}
		case c := <-r.changes:
			r.retire(quit)
			quit = r.launch(ctx, c.senders)
			close(c.done)
		case <-ctx.Done():
			close(quit)
			return
		}
	}
}

func (r *Reminders) launch(ctx context.Context, n int) chan struct{} {
	quit := make(chan struct{})
	for range n {
		r.active.Go(func() { r.sender(ctx, quit) })
	}
	return quit
}

func (r *Reminders) retire(quit chan struct{}) {
	close(quit)
	r.active.Wait()
}

func (r *Reminders) sender(ctx context.Context, quit <-chan struct{}) {
	for {
		select {
		case to := <-r.queue:
			_, err := r.sms.Call(ctx, "/sms?to="+to)
			r.receipts <- err
		case <-quit:
			return
		}
	}
}
