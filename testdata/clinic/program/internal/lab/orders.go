package lab

import (
	"context"
	"fmt"
	"iter"
	"sync"
)

// Accessions issues gapless specimen numbers.
type Accessions struct {
	mu   sync.Mutex
	last map[string]int
}

// NewAccessions returns counters for the supported specimen types.
func NewAccessions() *Accessions {
	return &Accessions{last: map[string]int{"blood": 0, "urine": 0, "swab": 0}}
}

// Next issues the next number for a specimen type.
func (a *Accessions) Next(specimen string) (string, error) {
	a.mu.Lock()
	n, ok := a.last[specimen]
	if !ok {
		return "", fmt.Errorf("unknown specimen type %q", specimen)
	}
	a.last[specimen] = n + 1
	a.mu.Unlock()
	return fmt.Sprintf("%s-%06d", specimen, n+1), nil
}

func rackPositions(yield func(string) bool) {
	for n := 0; yield(fmt.Sprintf("%c%d", 'A'+n/12%8, n%12+1)); n++ {
	}
}

// Rack assigns storage positions to specimens.
type Rack struct{ requests chan chan string }

// NewRack starts a rack that runs until ctx ends.
func NewRack(ctx context.Context) *Rack {
	r := &Rack{make(chan chan string)}
	go r.run(ctx)
	return r
}

func (r *Rack) run(ctx context.Context) {
	next, stop := iter.Pull(rackPositions)
	defer stop()
	for {
		position, _ := next()
		select {
		case reply := <-r.requests:
			reply <- position
		case <-ctx.Done():
			return
		}
	}
}

// Place returns the next position.
func (r *Rack) Place() string {
	reply := make(chan string, 1)
	r.requests <- reply
	return <-reply
}
