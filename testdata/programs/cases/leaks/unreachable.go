package leaks

import (
	"context"

	"example.com/cases/stage"
)

// standby stays reachable, so the runtime does not count its receivers as leaked.
var standby = make(chan int)

// Unreachable leaves receivers on channels that nothing else refers to.
func Unreachable() {
	for range 20 {
		go awaitWork(standby)
	}
	stage.Steady.Run(func(context.Context) {
		results := make(chan int)
		go collectResults(results)
		if !stage.Broken() {
			close(results)
		}
	})
}

func awaitWork(work <-chan int) {
	for range work {
	}
}

func collectResults(results <-chan int) {
	for range results {
	}
}
