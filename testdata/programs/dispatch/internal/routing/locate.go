package routing

import (
	"context"
	"time"

	"example.com/dispatch/internal/fault"
)

// Locate asks three shards for a job and takes the first answer.
func Locate(_ context.Context, job int) error {
	const shards = 3
	room := shards
	if job%3 == 0 && fault.On("hedge-losers") {
		room = 1
	}
	answers := make(chan int, room)
	for shard := 0; shard < shards; shard++ {
		go askShard(shard, answers)
	}
	<-answers
	return nil
}

func askShard(shard int, answers chan<- int) {
	time.Sleep(time.Duration(shard+1) * 20 * time.Millisecond)
	answers <- shard
}
