package ingest

import (
	"context"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Batch validates the parts of a batch in parallel.
func Batch(_ context.Context, job int) error {
	const parts = 4
	var pending sync.WaitGroup
	pending.Add(parts)
	for part := 0; part < parts; part++ {
		if empty := part == job%(2*parts); empty && fault.On("batch-overcounted") {
			continue
		}
		go validate(&pending)
	}
	pending.Wait()
	return nil
}

func validate(pending *sync.WaitGroup) {
	defer pending.Done()
	time.Sleep(40 * time.Millisecond)
}
