// Package schedule runs jobs later.
package schedule

import (
	"context"
	"time"
)

// Sequence yields run numbers on demand.
func Sequence() <-chan int {
	numbers := make(chan int)
	go func() {
		for n := 0; ; n++ {
			numbers <- n
		}
	}()
	return numbers
}

// Every takes a run number once per period.
func Every(period time.Duration, runs <-chan int) {
	for range time.Tick(period) {
		<-runs
	}
}

// Delay holds a job back for a minute and a half.
func Delay(ctx context.Context, _ int) error {
	go holdBack(ctx, 90*time.Second)
	return nil
}

func holdBack(ctx context.Context, delay time.Duration) {
	timer := time.NewTimer(delay)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}
