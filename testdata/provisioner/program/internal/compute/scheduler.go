package compute

import (
	"context"
	"fmt"
	"strings"
)

type (
	placeRequest struct {
		name  string
		reply chan string
	}
	forgetRequest struct{ name string }
	drainRequest  struct{ prefix string }
)

// Scheduler assigns machines to hosts. Its state belongs to Run.
type Scheduler struct {
	inbox chan any
	hosts map[string]string
	next  int
}

// Place returns the host of the named machine.
func (s *Scheduler) Place(name string) string {
	reply := make(chan string, 1)
	s.submit(placeRequest{name, reply})
	return <-reply
}

// Forget drops a machine's placement.
func (s *Scheduler) Forget(name string) { s.submit(forgetRequest{name}) }

// Drain moves machines off the hosts whose names start with prefix.
func (s *Scheduler) Drain(prefix string) { s.submit(drainRequest{prefix}) }

func (s *Scheduler) submit(req any) { s.inbox <- req }

// Run serves requests until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case req := <-s.inbox:
			switch req := req.(type) {
			case placeRequest:
				s.next++
				s.hosts[req.name] = fmt.Sprintf("host-%02d", s.next%32)
				req.reply <- s.hosts[req.name]
			case forgetRequest:
				delete(s.hosts, req.name)
			case drainRequest:
				s.evacuate(req.prefix)
			}
		}
	}
}

func (s *Scheduler) evacuate(prefix string) {
	for name, host := range s.hosts {
		if strings.HasPrefix(host, prefix) {
			s.submit(placeRequest{name, make(chan string, 1)})
		}
	}
}
