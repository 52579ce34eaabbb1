// Package notify tells clients what happened to their jobs.
package notify

import (
	"context"
	"time"

	"example.com/dispatch/internal/fault"
)

// Feed hands out subscriptions to a quiet topic.
type Feed struct {
	events chan int
}

// NewFeed makes a feed with no subscribers.
func NewFeed() *Feed { return &Feed{make(chan int)} }

// Subscribe follows the feed for as long as the session lasts.
func (f *Feed) Subscribe(ctx context.Context, _ int) error {
	go f.follow(ctx)
	return nil
}

func (f *Feed) follow(ctx context.Context) {
	for {
		select {
		case <-f.events:
		case <-ctx.Done():
			return
		}
	}
}

// Await waits briefly for one job's result.
func (f *Feed) Await(ctx context.Context, job int) error {
	result := make(chan int, 1)
	wait, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	scope := wait
	if job%2 == 0 && fault.On("relay-outlives-request") {
		scope = ctx
	}
	go f.relay(scope, result)
	select {
	case <-result:
		return nil
	case <-wait.Done():
		return wait.Err()
	}
}

func (f *Feed) relay(ctx context.Context, result chan<- int) {
	select {
	case event := <-f.events:
		result <- event
	case <-ctx.Done():
	}
}
