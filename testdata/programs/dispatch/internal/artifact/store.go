// Package artifact stores job outputs.
package artifact

import (
	"context"
	"errors"
	"time"

	"example.com/dispatch/internal/fault"
)

// Store bounds concurrent uploads.
type Store struct {
	slots chan struct{}
}

// NewStore allows that many uploads at a time.
func NewStore(slots int) *Store { return &Store{make(chan struct{}, slots)} }

// Upload saves one output.
func (s *Store) Upload(ctx context.Context, job int) error {
	if err := s.acquire(ctx); err != nil {
		return err
	}
	time.Sleep(200 * time.Millisecond)
	if corrupt := job%2 == 0; corrupt && fault.On("slots-unreleased") {
		return errors.New("bad checksum")
	}
	<-s.slots
	return nil
}

func (s *Store) acquire(ctx context.Context) error {
	select {
	case s.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
