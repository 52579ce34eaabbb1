// Package fault switches on one planted bug per run.
package fault

import (
	"os"
	"time"
)

var (
	chosen = os.Getenv("FAULT")
	// A healthy first minute keeps faulty goroutines apart from those of start-up.
	onset = time.Now().Add(time.Minute)
)

// On reports whether the named bug is active.
func On(name string) bool { return name == chosen && time.Now().After(onset) }
