package kube

import (
	"context"
	"time"

	"k8s.io/client-go/tools/cache"

	"example.com/cases/stage"
)

// BlockedHandler has an event handler wait for a reload that stops completing.
func BlockedHandler() {
	stage.Must(newCluster().inform(busy).AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: onUpdate}))
}

func onUpdate(_, _ any) { <-completion(2950 * time.Millisecond) }

// completion is closed when some outside operation ends.
func completion(usual time.Duration) <-chan struct{} {
	done := make(chan struct{})
	time.AfterFunc(stage.Delay(usual), func() { close(done) })
	return done
}

// Handlers adds an event handler per request and never removes it. The look-alike removes
// them, and has a dozen from start-up.
func Handlers() {
	informer := newCluster().inform(quiet)
	for i := 0; i < 12 && !stage.Faulty; i++ {
		stage.Must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{}))
	}
	stage.Steady.Run(func(context.Context) {
		registration := stage.Must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{}))
		time.Sleep(time.Second)
		if !stage.Broken() {
			stage.Check(informer.RemoveEventHandler(registration))
		}
	})
}
