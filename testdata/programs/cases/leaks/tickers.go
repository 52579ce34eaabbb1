package leaks

import (
	"context"
	"time"

	"example.com/cases/stage"
)

// Tickers starts a heartbeat per session, and in the fault never stops it.
func Tickers() { stage.Sessions(3 * time.Second).Run(serveWithHeartbeat) }

func serveWithHeartbeat(ctx context.Context) {
	s := &session{ended: make(chan struct{})}
	go s.heartbeat()
	s.last(ctx)
}

func (s *session) heartbeat() {
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-s.ended:
			return
		}
	}
}
