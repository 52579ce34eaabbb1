package stage

import (
	"math/rand/v2"
	"time"
)

const (
	// Onset is when faults begin.
	Onset = time.Minute
	// Never is a delay longer than any run.
	Never = time.Hour

	finale = 1500 * time.Millisecond
)

var (
	begin = time.Now()
	end   time.Time
)

// Broken reports whether the fault has begun.
func Broken() bool { return Faulty && time.Since(begin) > Onset }

// Ending reports whether the dump is imminent.
func Ending() bool { return time.Until(end) <= finale }

// AtEnd runs f just before the dump, so that healthy work is caught in flight.
func AtEnd(f func()) { time.AfterFunc(time.Until(end)-finale, f) }

// Delay is how long a dependency takes: usual until the fault begins, then for ever.
func Delay(usual time.Duration) time.Duration {
	if Broken() {
		return Never
	}
	return usual
}

// Every runs f about once per period, with no goroutine in between.
func Every(period time.Duration, f func()) {
	time.AfterFunc(period*4/5+rand.N(period*2/5), func() {
		f()
		Every(period, f)
	})
}
