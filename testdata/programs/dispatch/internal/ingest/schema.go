package ingest

import (
	"context"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Schemas compiles each generation of the job schema once.
type Schemas struct {
	mu       sync.Mutex
	compiled *sync.Once
	uses     int
}

// Check validates a job against the current schema.
func (s *Schemas) Check(context.Context, int) error {
	s.ensure(s.generation())
	return nil
}

func (s *Schemas) generation() *sync.Once {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.compiled == nil {
		s.compiled = new(sync.Once)
	}
	return s.compiled
}

func (s *Schemas) ensure(compiled *sync.Once) {
	compiled.Do(func() { s.compile(compiled) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uses++; s.uses%10 == 0 {
		s.compiled = nil
	}
}

func (s *Schemas) compile(compiled *sync.Once) {
	time.Sleep(50 * time.Millisecond)
	if fault.On("once-reentered") {
		s.ensure(compiled) // The schema refers to itself.
	}
}
