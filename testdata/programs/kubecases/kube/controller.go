package kube

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

type controller struct {
	informer cache.SharedInformer
	queue    workqueue.TypedRateLimitingInterface[int]
}

func newQueue() workqueue.TypedRateLimitingInterface[int] {
	return workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[int]())
}

func startController(informer cache.SharedInformer, workers int) *controller {
	c := &controller{informer, newQueue()}
	go c.Run(workers)
	return c
}

func (c *controller) Run(workers int) {
	defer c.queue.ShutDown()
	c.awaitCaches()
	for i := 0; i < workers; i++ {
		go wait.Until(c.runWorker, time.Second, stop)
	}
	<-stop
}

func (c *controller) awaitCaches() { cache.WaitForCacheSync(stop, c.informer.HasSynced) }

func (c *controller) runWorker() {
	for c.processNextWorkItem() {
	}
}

func (c *controller) processNextWorkItem() bool {
	key, closed := c.queue.Get()
	if closed {
		return false
	}
	defer c.queue.Done(key)
	c.reconcile()
	return true
}

func (c *controller) reconcile() { <-completion(5 * time.Second) }
