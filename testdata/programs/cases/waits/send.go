package waits

import (
	"context"
	"time"

	"example.com/cases/stage"
)

// BlockedSend leaves children sending to callers that timed out. Both runs also have a
// generator, which waits in a send for just as long.
func BlockedSend() {
	serials := make(chan int)
	go generateSerials(serials)
	<-serials
	stage.Steady.Run(search)
}

func generateSerials(serials chan<- int) {
	for n := 0; ; n++ {
		serials <- n
	}
}

func search(context.Context) {
	room := 1
	if stage.Broken() {
		room = 0
	}
	hits := make(chan int, room)
	go scan(hits)
	select {
	case <-hits:
	case <-time.After(time.Second):
	}
}

func scan(hits chan<- int) {
	time.Sleep(2 * time.Second)
	hits <- 1
}
