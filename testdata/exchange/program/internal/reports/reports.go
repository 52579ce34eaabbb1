// Package reports renders exports and files regulatory reports.
package reports

import (
	"context"
	"sync"

	"example.com/exchange/internal/partner"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// Service bounds the load that reports put on partners.
type Service struct {
	partners *partner.Client
	slots    *semaphore.Weighted
	pace     *rate.Limiter
	ready    *sync.Cond
	filings  []string
	closed   bool
	mail     chan string
}

// New returns a service whose workers the caller starts.
func New(p *partner.Client) *Service {
	return &Service{partners: p, slots: semaphore.NewWeighted(2), pace: rate.NewLimiter(0.5, 1), ready: sync.NewCond(new(sync.Mutex)), mail: make(chan string)}
}

// Export renders one statement.
func (s *Service) Export(ctx context.Context) error {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.slots.Release(1)
	return s.partners.Post(ctx, "/render")
}

// Mail hands a contract note to a mailer.
func (s *Service) Mail(account string) { s.mail <- account }

// Mailer sends contract notes at the provider's pace.
func (s *Service) Mailer(ctx context.Context) {
	for account := range s.mail {
		if s.pace.Wait(ctx) == nil {
			s.partners.Post(ctx, "/mail/"+account)
		}
	}
}

// File queues a large-trader report.
func (s *Service) File(account string) {
	s.ready.L.Lock()
	defer s.ready.L.Unlock()
	s.filings = append(s.filings, account)
	s.ready.Signal()
}

// Filer submits queued reports until Close.
func (s *Service) Filer(ctx context.Context) {
	for {
		account, ok := s.next()
		if !ok {
			return
		}
		s.partners.Post(ctx, "/filing/"+account)
	}
}

func (s *Service) next() (string, bool) {
	s.ready.L.Lock()
	defer s.ready.L.Unlock()
	for len(s.filings) == 0 {
		if s.closed {
			return "", false
		}
		s.ready.Wait()
	}
	account := s.filings[0]
	s.filings = s.filings[1:]
	return account, true
}

// Close ends the workers. No request may be in flight.
func (s *Service) Close() {
	close(s.mail)
	s.ready.L.Lock()
	defer s.ready.L.Unlock()
	s.closed = true
	s.ready.Broadcast()
}
