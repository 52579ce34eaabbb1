package kube

import (
	"context"
	"math/rand"
	"time"

	"example.com/cases/stage"
)

// NoFreeWorker blocks all four workers in a receive: for good, or in the look-alike for
// seconds at a time.
func NoFreeWorker() {
	c := startController(newCluster().inform(quiet), 4)
	stage.Every(time.Second, func() { c.queue.Add(rand.Int()) })
}

// Queues makes a workqueue per request and never shuts it down. The look-alike shuts them
// down, and has a dozen controllers from start-up instead of two.
func Queues() {
	informer := newCluster().inform(quiet)
	controllers := 12
	if stage.Faulty {
		controllers = 2
	}
	for i := 0; i < controllers; i++ {
		startController(informer, 2)
	}
	stage.Steady.Run(func(context.Context) {
		retries := newQueue()
		if !stage.Broken() {
			retries.ShutDown()
		}
	})
}
