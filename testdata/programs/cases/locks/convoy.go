package locks

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/cases/stage"
)

type tokenSource struct {
	mu     sync.Mutex
	issuer net.Conn
}

// Convoy holds a lock across a network read.
func Convoy() { stage.Bursty.Run((&tokenSource{issuer: stage.Dial(stage.Spawn("line"))}).token) }

func (s *tokenSource) token(context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.renew()
}

func (s *tokenSource) renew() {
	fmt.Fprintln(s.issuer, stage.Delay(2*work+30*time.Millisecond))
	stage.Must(s.issuer.Read(make([]byte, 1)))
}
