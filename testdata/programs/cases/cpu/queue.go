// Package cpu holds scenarios that never block. They are dumped at once.
package cpu

import (
	"runtime"
	"sync"

	"example.com/cases/stage"
)

// RunQueue has hundreds of goroutines, or a handful, compete for one processor.
func RunQueue() {
	runtime.GOMAXPROCS(1)
	count := 4
	if stage.Faulty {
		count = 300
	}
	var started sync.WaitGroup
	started.Add(count)
	for range count {
		go crunch(started.Done)
	}
	started.Wait()
}

func crunch(started func()) {
	started()
	for state := uint64(1); state != 0; {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
	}
}
