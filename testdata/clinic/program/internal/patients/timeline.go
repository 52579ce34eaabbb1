package patients

import (
	"iter"
	"time"
)

func visits(from time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for i := range 12 {
			if !yield(from.AddDate(0, -i, 0)) {
				return
			}
		}
	}
}

// Timeline interleaves a year of monthly visits with events, newest first. A limit of 0 means all.
func Timeline(now time.Time, events []time.Time, limit int) []time.Time {
	next, stop := iter.Pull(visits(now))
	var out []time.Time
	for v, ok := next(); ok; v, ok = next() {
		for len(events) > 0 && events[0].After(v) {
			out, events = append(out, events[0]), events[1:]
		}
		out = append(out, v)
		if limit > 0 && len(out) >= limit {
			return out[:limit]
		}
	}
	stop()
	return append(out, events...)
}
