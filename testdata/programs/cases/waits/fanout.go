package waits

import (
	"context"
	"sync"
	"time"

	"example.com/cases/stage"
)

// SkippedDone has handlers wait for a child that returned without calling Done.
func SkippedDone() { stage.Bursty.Run(gather) }

func gather(context.Context) {
	var pending sync.WaitGroup
	for shard := range 3 {
		pending.Add(1)
		go queryShard(shard, &pending)
	}
	pending.Wait()
}

func queryShard(shard int, pending *sync.WaitGroup) {
	if shard == 2 && stage.Broken() {
		return
	}
	time.Sleep(time.Duration(shard+1) * time.Second)
	pending.Done()
}
