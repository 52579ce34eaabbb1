// Package waits holds scenarios in which goroutines wait for each other.
package waits

import (
	"sync"
	"time"

	"example.com/cases/stage"
)

type exporter struct {
	samples  chan int
	stop     chan struct{}
	children sync.WaitGroup
}

// Shutdown closes an exporter whose child ignores the stop. The look-alike is caught
// closing one whose child is still flushing, while another is waited for since start-up.
func Shutdown() {
	go newExporter(false).Wait()
	if stage.Faulty {
		time.AfterFunc(stage.Onset-5*time.Second, func() { go rotate(5 * time.Second) })
	} else {
		stage.AtEnd(func() { go rotate(0) })
	}
}

func rotate(after time.Duration) {
	e := newExporter(stage.Faulty)
	time.Sleep(after)
	e.Close()
}

func newExporter(deaf bool) *exporter {
	e := &exporter{samples: make(chan int), stop: make(chan struct{})}
	e.children.Add(3)
	go e.batch()
	go e.batch()
	if deaf {
		go e.drain()
	} else {
		go e.batch()
	}
	return e
}

func (e *exporter) Wait() { e.children.Wait() }

func (e *exporter) Close() {
	close(e.stop)
	e.children.Wait()
}

func (e *exporter) batch() {
	defer e.children.Done()
	for {
		select {
		case <-e.samples:
		case <-e.stop:
			<-time.After(4 * time.Second) // The last flush.
			return
		}
	}
}

func (e *exporter) drain() {
	defer e.children.Done()
	for range e.samples {
	}
}
