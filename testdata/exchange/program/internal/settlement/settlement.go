// Package settlement closes trading periods and reconciles with the bank.
package settlement

import (
	"context"
	"sync"
	"time"

	"example.com/exchange/internal/partner"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// Service settles every account once a period.
type Service struct {
	Partners     *partner.Client
	Log          *zap.Logger
	Accounts     []string
	period, bank sync.Mutex
}

// Run closes a period every 97 seconds.
func (s *Service) Run(ctx context.Context) {
	t := time.NewTicker(97 * time.Second)
	defer t.Stop()
	for {
		select {
		case <-t.C:
			if err := s.ClosePeriod(ctx); err != nil {
				s.Log.Warn("settlement", zap.Error(err))
			}
		case <-ctx.Done():
			return
		}
	}
}

// ClosePeriod sends each account's instruction to the clearing house.
func (s *Service) ClosePeriod(ctx context.Context) error {
	s.period.Lock()
	defer s.period.Unlock()
	g, ctx := errgroup.WithContext(ctx)
	work := make(chan string)
	g.Go(func() error { s.enumerate(work); return nil })
	for i := 0; i < 3; i++ {
		g.Go(func() error { return s.instruct(ctx, work) })
	}
	return g.Wait()
}

func (s *Service) enumerate(work chan<- string) {
	defer close(work)
	for _, a := range s.Accounts {
		work <- a
	}
}

func (s *Service) instruct(ctx context.Context, work <-chan string) error {
	for a := range work {
		if err := s.Partners.Post(ctx, "/clearing/"+a); err != nil {
			return err
		}
	}
	return nil
}

// Reconcile keeps one currency in step with the bank.
func (s *Service) Reconcile(ctx context.Context, currency string) {
	for ctx.Err() == nil {
		if err := s.statement(ctx, currency); err != nil {
			s.Log.Warn("reconcile", zap.Error(err))
		}
		time.Sleep(time.Second)
	}
}

// The bank allows one request at a time.
func (s *Service) statement(ctx context.Context, currency string) error {
	s.bank.Lock()
	defer s.bank.Unlock()
	return s.Partners.Post(ctx, "/bank/"+currency)
}
