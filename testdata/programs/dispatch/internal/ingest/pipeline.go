// Package ingest takes jobs in through a staged pipeline.
package ingest

import (
	"context"
	"time"

	"example.com/dispatch/internal/fault"
)

// Pipeline decodes, enriches and indexes jobs.
type Pipeline struct {
	raw, decoded, enriched chan int
}

// Start runs the stages.
func Start() *Pipeline {
	p := &Pipeline{make(chan int, 4), make(chan int, 2), make(chan int, 2)}
	for i := 0; i < 3; i++ {
		go p.decode()
		go p.enrich()
	}
	go p.index()
	return p
}

// Submit queues a job.
func (p *Pipeline) Submit(_ context.Context, job int) error {
	p.raw <- job
	return nil
}

func (p *Pipeline) decode() {
	for job := range p.raw {
		p.decoded <- job
	}
}

func (p *Pipeline) enrich() {
	for job := range p.decoded {
		time.Sleep(10 * time.Millisecond)
		p.enriched <- job
	}
}

func (p *Pipeline) index() {
	for job := range p.enriched {
		if malformed := job%7 == 0; malformed && fault.On("last-stage-exited") {
			return
		}
	}
}
